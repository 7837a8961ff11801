// Package library has the functions of dbt's Jinja context that need no project: those for JSON,
// YAML, sets and regular expressions, and itertools. Each follows Python, or fails.
package library

import (
	"crypto/md5"
	"encoding/hex"
	"slices"
	"strings"
	"sync"

	"github.com/govlint/govlint/internal/frontend/dbt/reader"
	"github.com/govlint/govlint/internal/frontend/jinja"
)

type (
	state = jinja.State
	args  = jinja.Args
	value = jinja.Value
)

// A Library remembers what it has parsed. The zero Library is ready, and is safe for concurrent use.
type Library struct {
	json, yaml sync.Map // text to its frozen value
	patterns   sync.Map // a patternKey to its *pattern
}

// Function returns a member of dbt's context, or nil. Unless private is set, what it decodes is frozen.
func (l *Library) Function(name string, private bool) jinja.Func {
	switch name {
	case "fromjson":
		return decoder(&l.json, "string", parseJSON, private)
	case "fromyaml":
		return decoder(&l.yaml, "value", parseYAML, private)
	case "tojson":
		return func(s *state, a args) value { return s.ToJSON(a.Get(0, "value"), s.Truth(a.Get(2, "sort_keys"))) }
	case "toyaml":
		return toYAML
	case "set", "set_strict":
		return newSet
	case "zip", "zip_strict":
		return zip
	case "local_md5":
		return localMD5
	case "diff_of_two_dicts":
		return diffOfTwoDicts
	}
	return nil
}

// decoder reads each text once: projects keep large tables in macros that every model calls.
func decoder(cache *sync.Map, parameter string, parse func(*state, string) (value, bool), private bool) jinja.Func {
	return func(s *state, a args) value {
		decode := func() value {
			text := s.Text(a.Get(0, parameter))
			v, ok := cache.Load(text)
			if !ok {
				v, ok = parse(s, text)
				if !ok {
					return a.Or(1, "default", nil)
				}
				cache.Store(text, jinja.Freeze(v))
			}
			if private {
				return s.Copy(v)
			}
			return v
		}
		switch given := a.Get(0, parameter).(type) {
		case *jinja.Unknown:
			if text, ok := given.Guess.(string); !ok || strings.Contains(text, jinja.UnknownPrefix) {
				return given
			}
			return s.Given(given, "decoded", decode)
		case jinja.Undefined:
			s.Fail("cannot decode what is undefined")
		case string:
			if u := jinja.Veiled(strings.TrimSpace(given)); u != nil {
				return u
			}
		default:
			if _, ok := jinja.AsString(given); !ok {
				s.Fail("only a string can be decoded")
			}
		}
		return decode()
	}
}

func parseJSON(s *state, text string) (value, bool) {
	v, ok := jinja.FromJSON(text)
	pythonOnly := !ok && (strings.Contains(text, "NaN") || strings.Contains(text, "Infinity"))
	halfPair := ok && strings.Contains(strings.ToLower(text), `\ud`) && strings.Contains(jinja.Str(v), "\ufffd")
	if pythonOnly || halfPair {
		s.Fail("JSON with NaN, Infinity or half of a surrogate pair is not supported")
	}
	if !ok && strings.Contains(text, jinja.UnknownPrefix) {
		s.Fail("whether this is JSON depends on a value that only a real run has")
	}
	return v, ok
}

func parseYAML(s *state, text string) (value, bool) {
	v, err := reader.ParseValue(text)
	if reader.IsUnsupported(err) {
		s.Fail("%v", err)
	}
	return v, err == nil
}

func newSet(s *state, a args) value {
	given := a.Get(0, "value")
	if u, ok := given.(*jinja.Unknown); ok {
		return u
	}
	if set, ok := s.TrySet(given); ok {
		return set
	}
	return a.Or(1, "default", nil)
}

func localMD5(s *state, a args) value {
	given := a.Get(0, "value")
	text := s.Text(given)
	if _, unknown := given.(*jinja.Unknown); unknown || strings.Contains(strings.ToLower(text), "govlint_") || s.IsApproximate(text) {
		return &jinja.Unknown{Name: "local_md5" + a.String()}
	}
	sum := md5.Sum([]byte(text))
	return hex.EncodeToString(sum[:])
}

// diffOfTwoDicts returns what the lists of one dict have and those of another lack, in any letter case.
func diffOfTwoDicts(s *state, a args) value {
	first, firstOK := a.Get(0, "dict_a").(*jinja.Dict)
	second, secondOK := a.Get(1, "dict_b").(*jinja.Dict)
	if !firstOK || !secondOK {
		return &jinja.Unknown{Name: "diff_of_two_dicts" + a.String()}
	}
	theirs := map[string][]value{}
	for key, list := range second.All() {
		theirs[strings.ToLower(s.Text(key))] = s.Items(list)
	}
	diff := &jinja.Dict{}
	for key, list := range first.All() {
		others, shared := theirs[strings.ToLower(s.Text(key))]
		if !shared {
			diff.Set(key, list)
			continue
		}
		own := slices.DeleteFunc(slices.Clone(s.Items(list)), func(v value) bool {
			return slices.ContainsFunc(others, func(other value) bool { return strings.EqualFold(s.Text(v), s.Text(other)) })
		})
		if len(own) > 0 {
			diff.Set(key, jinja.NewList(own...))
		}
	}
	return diff
}

// module returns one of Python's modules, which dbt hands over as a dict of its members.
func module(name string, member func(string) value) *jinja.Object {
	return &jinja.Object{Mapping: true, Attr: func(s *state, attr string) value {
		v := member(attr)
		if v == nil {
			s.Fail("modules.%s.%s is not supported", name, attr)
		}
		return v
	}}
}

func function(f jinja.Func) value { return f }
