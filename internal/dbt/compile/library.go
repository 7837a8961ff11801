package compile

import (
	"crypto/md5"
	"encoding/hex"
	"regexp"
	"slices"
	"strings"

	"github.com/govlint/govlint/internal/dbt/reader"
	"github.com/govlint/govlint/internal/jinja"
)

// library returns a member of dbt's context that is the same for every node, or nil.
func (r *run) library(name string) value {
	switch name {
	case "log", "print", "debug", "write", "store_result", "store_raw_result", "doc":
		return returning("")
	case "exceptions":
		return &jinja.Object{Text: name, Attr: func(_ *state, attr string) value {
			if strings.HasPrefix(attr, "warn") {
				return returning("")
			}
			return function(func(s *state, a args) value {
				s.Raise(strings.Join(strings.Fields(text(a.Get(0, "msg"))), " "))
				return nil
			})
		}}
	case "flags":
		return &jinja.Object{Text: name, Attr: flag}
	case "invocation_args_dict":
		given := &jinja.Dict{}
		for _, option := range []string{"which", "vars", "full_refresh", "target", "select", "exclude", "selector", "defer", "empty", "invocation_command"} {
			given.Set(option, flag(nil, option))
		}
		return given
	case "dbt_version":
		return "1.11.0"
	case "run_started_at", "invocation_id", "thread_id", "dbt_metadata_envs", "selected_resources", "metric", "validation":
		return harmless(name)
	case "function":
		return function(func(_ *state, a args) value { return r.schema() + "." + text(a.Get(len(a.Positional)-1, "")) })
	case "try_or_compiler_error":
		return function(func(s *state, a args) value {
			return s.Call(a.Get(1, "func"), args{Positional: a.Positional[min(2, len(a.Positional)):], Named: a.Named})
		})
	case "results", "schemas", "database_schemas":
		return jinja.NewList() // what a run did, which is no data of the warehouse
	case "modules":
		return object(name, "re", &jinja.Object{Text: "re", Attr: r.regexAttr}, "datetime", harmless("datetime"), "pytz", harmless("pytz"),
			"itertools", object("itertools", "product", function(product), "chain", function(chain)))
	case "tojson", "toyaml": // JSON is YAML too
		return function(func(s *state, a args) value { return s.ToJSON(a.Get(0, "value"), s.Truth(a.Get(2, "sort_keys"))) })
	case "set", "set_strict":
		return function(distinct)
	case "local_md5":
		return function(func(s *state, a args) value {
			sum := md5.Sum([]byte(s.Text(a.Get(0, "value"))))
			return hex.EncodeToString(sum[:])
		})
	}
	return nil
}

// flag returns one of the options that dbt is run with.
func flag(_ *state, name string) value {
	switch name = strings.ToUpper(name); name {
	case "WHICH": // one of the two commands that build models
		return &jinja.Unknown{Name: "flags.WHICH", Guess: "run", Among: []value{"run", "build"}}
	case "STORE_FAILURES", "EMPTY":
		return false
	case "VARS":
		return &jinja.Dict{}
	}
	return harmless("flags." + name)
}

// distinct makes a set, which here is a list that keeps its order.
func distinct(s *state, a args) value {
	seen := &jinja.Dict{}
	for _, item := range s.Items(a.Get(0, "value")) {
		seen.Set(item, true)
	}
	return jinja.NewList(s.Items(seen)...)
}

// decode reads JSON or YAML, once for each text: projects keep large tables in macros that every model calls.
func (r *run) decode(s *state, a args) value {
	given := a.Get(0, "value")
	if u, ok := given.(*jinja.Unknown); ok && (u.Guess == nil || strings.Contains(jinja.Str(u), jinja.UnknownPrefix)) {
		return u
	}
	source := s.Text(given)
	if v, ok := r.decoded.Load(source); ok {
		return r.shared(s, v)
	}
	v, ok := jinja.FromJSON(source)
	if !ok {
		var err error
		if v, err = reader.ParseValue(source); err != nil {
			return a.Or(1, "default", nil)
		}
	}
	r.decoded.Store(source, jinja.Freeze(v))
	return r.shared(s, v)
}

func chain(s *state, a args) value {
	all := jinja.NewList()
	for _, v := range a.Positional {
		all.Items = append(all.Items, s.Items(v)...)
	}
	return all
}

func product(s *state, a args) value {
	rows := []value{jinja.NewList()}
	for _, v := range a.Positional {
		var longer []value
		for _, row := range rows {
			for _, item := range s.Items(v) {
				longer = append(longer, jinja.NewList(append(slices.Clone(s.Items(row)), item)...))
			}
		}
		rows = longer
	}
	return jinja.NewList(rows...)
}

// The flags of Python's re.
const (
	ignoreCase = 2
	multiline  = 8
	dotAll     = 16
)

func (r *run) regexAttr(_ *state, name string) value {
	switch name {
	case "I", "IGNORECASE":
		return ignoreCase
	case "M", "MULTILINE":
		return multiline
	case "S", "DOTALL":
		return dotAll
	case "escape":
		return function(func(s *state, a args) value { return regexp.QuoteMeta(s.Text(a.Get(0, "pattern"))) })
	case "compile":
		return function(func(_ *state, compiled args) value {
			return &jinja.Object{Text: text(compiled.Get(0, "pattern")), Attr: func(_ *state, method string) value {
				return function(func(s *state, a args) value {
					a.Positional = append([]value{compiled.Get(0, "pattern")}, a.Positional...)
					a.Named = a.Named.Clone()
					a.Named.Set("flags", compiled.Get(1, "flags"))
					return r.regexCall(s, method, a)
				})
			}}
		})
	}
	return function(func(s *state, a args) value { return r.regexCall(s, name, a) })
}

func (r *run) regexCall(s *state, name string, a args) value {
	subjectAt, flagsAt := 1, 2
	if name == "sub" {
		subjectAt, flagsAt = 2, 4
	}
	u, unknown := a.Get(subjectAt, "string").(*jinja.Unknown)
	if subject, ok := a.Get(subjectAt, "string").(string); ok && name != "sub" {
		u = jinja.Veiled(subject)
		unknown = u != nil
	}
	if unknown && (name != "sub" || u.Guess == nil) {
		return &jinja.Unknown{Name: "re." + name + "(" + text(a.Get(0, "pattern")) + ", " + u.Name + ")", Text: u.Text}
	}
	flags, _ := a.Get(flagsAt, "flags").(int)
	re, subject := r.pattern(s, name, s.Text(a.Get(0, "pattern")), flags), s.Text(a.Get(subjectAt, "string"))
	if re == nil { // look-around and the like, which Go's expressions lack
		if name == "sub" {
			s.Fail("a regular expression uses look-around, back-references or other syntax that is not supported")
		}
		return &jinja.Unknown{Name: "a match of a regular expression"}
	}
	switch name {
	case "sub":
		result := jinja.Uncut(subject, substitute(s, re, subject, s.Text(a.Get(1, "repl"))))
		if unknown {
			return &jinja.Unknown{Name: "re.sub(" + u.Name + ")", Text: u.Text, Guess: result}
		}
		return result
	case "split":
		return jinja.Strings(re.Split(subject, -1))
	case "findall":
		all := jinja.NewList()
		for _, groups := range re.FindAllStringSubmatch(subject, -1) {
			if len(groups) > 2 {
				all.Items = append(all.Items, jinja.Strings(groups[1:]))
			} else {
				all.Items = append(all.Items, groups[len(groups)-1])
			}
		}
		return all
	case "match", "search", "fullmatch":
		return matchValue(re, re.FindStringSubmatch(subject))
	}
	s.Fail("modules.re.%s is not supported", name)
	return nil
}

func (r *run) pattern(s *state, function, source string, flags int) *regexp.Regexp {
	switch function {
	case "match":
		source = `\A(?:` + source + `)`
	case "fullmatch":
		source = `\A(?:` + source + `)\z`
	}
	for i, flag := range []int{ignoreCase, multiline, dotAll} {
		if flags&flag != 0 {
			source = "(?" + "ims"[i:i+1] + ")" + source
		}
	}
	s.Charge(25 * len(source)) // whether or not it is cached, so that the limit falls in the same place each time
	compiled, ok := r.patterns.Load(source)
	if !ok {
		re, _ := regexp.Compile(source) // nil says that it is not supported
		compiled, _ = r.patterns.LoadOrStore(source, re)
	}
	re, _ := compiled.(*regexp.Regexp)
	return re
}

func substitute(s *state, re *regexp.Regexp, subject, replacement string) string {
	template := strings.ReplaceAll(replacement, "$", "$$")
	for _, digit := range strings.Split("123456789", "") {
		template = strings.ReplaceAll(template, `\`+digit, "${"+digit+"}")
	}
	var out []byte
	done := 0
	for _, match := range re.FindAllStringSubmatchIndex(subject, -1) {
		if len(out)+strings.Count(template, "${")*(match[1]-match[0]) > jinja.MaxOutput {
			s.Fail("a substitution makes more than %d MiB of text", jinja.MaxOutput>>20)
		}
		out, done = re.ExpandString(append(out, subject[done:match[0]]...), template, subject, match), match[1]
	}
	return s.Text(string(out) + subject[done:])
}

func matchValue(re *regexp.Regexp, groups []string) value {
	if groups == nil {
		return nil
	}
	return object("<match>", "groups", returning(jinja.Strings(groups[1:])), "group", function(func(s *state, a args) value {
		i, numbered := a.Or(0, "", 0).(int)
		if !numbered {
			i = re.SubexpIndex(text(a.Get(0, "")))
		}
		if i < 0 || i >= len(groups) {
			s.Fail("the match has no such group")
		}
		return groups[i]
	}))
}
