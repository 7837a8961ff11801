package jinja

import (
	"fmt"
	"hash/crc32"
	"slices"
	"strings"
)

// An approximate macro stands in for one whose SQL reads the same columns in other words. Its text can be
// printed and passed on. What a template finds by looking into that text is unknown.

// approximated notes what an approximate macro gave, and returns the value that its caller gets.
func (s *State) approximated(m *Macro, result Value, returned bool) Value {
	switch v := result.(type) {
	case bool, int:
		return &Unknown{Name: m.Name + "()", Guess: v}
	case string:
		if !returned && strings.Contains(v, "(") { // without a call, it is only names and keywords
			s.approximations = append(s.approximations, strings.TrimSpace(v))
		}
	}
	return result
}

// IsApproximate reports whether a text holds SQL that the real macro may word differently.
func (s *State) IsApproximate(text string) bool {
	if len(s.approximations) == 0 || !strings.Contains(text, "(") {
		return false
	}
	s.Charge(len(s.approximations))
	return slices.ContainsFunc(s.approximations, func(sql string) bool { return strings.Contains(text, sql) })
}

// Approximately returns the answer to a question about an approximate text. The guess, unless nil, is that for our wording.
func Approximately(text, question string, guess Value) *Unknown {
	name := fmt.Sprintf("a test of a built-in macro's text (%08x)", crc32.ChecksumIEEE([]byte(text+question)))
	return &Unknown{Name: name, Guess: guess, Text: Placeholder(text)}
}

// approximateEquals decides whether two texts are equal, of which one is approximate.
func (s *State) approximateEquals(a, b string) bool {
	if a == "" || b == "" {
		return false
	}
	return s.Truth(Approximately(min(a, b), max(a, b), a == b))
}

// approximateContains decides whether an approximate text holds a part.
func (s *State) approximateContains(text, part string) bool {
	written := text
	for _, sql := range slices.Backward(s.approximations) { // an outer call ends after those inside it
		s.Charge(len(written) / 64)
		written = strings.ReplaceAll(written, sql, "\x00")
	}
	return strings.Contains(written, part) || s.Truth(Approximately(text, " holds "+part, strings.Contains(text, part)))
}

// onApproximate gives the result of a string method on an approximate text, from its result on our wording.
func (s *State) onApproximate(name, text string, a Args, ours Value) Value {
	question := name + a.String()
	first := Str(a.Or(0, "", a.Or(-1, "old", a.Or(-1, "sep", a.Get(-1, "chars")))))
	switch name {
	case "splitlines":
		return ours
	case "split", "rsplit", "partition", "rpartition":
		if first == "\n" || first == ";" {
			return ours
		}
		return Approximately(text, question, nil)
	case "replace", "strip", "lstrip", "rstrip", "removeprefix", "removesuffix":
		namesCall := func(sql string) bool { return isName(first) && strings.Contains(sql, first+"(") }
		if strings.ContainsAny(first, "()|") || slices.ContainsFunc(s.approximations, namesCall) {
			return Approximately(text, question, nil)
		}
	case "truncate", "translate", "encode":
		if ours != text {
			return Approximately(text, question, nil)
		}
	}
	changed, isText := ours.(string)
	if isText {
		s.approximations = append(s.approximations, strings.TrimSpace(changed))
		return changed
	}
	if firstUnknown(ours) != nil {
		return ours
	}
	answer := Approximately(text, question, ours)
	_, answer.isLength = ours.(int)
	return answer
}

// KeepsApproximations reports whether an edit left the calls in a text as they were. The result is then approximate too.
func (s *State) KeepsApproximations(text, edited string) bool {
	if strings.Count(text, "(") != strings.Count(edited, "(") {
		return false
	}
	s.approximations = append(s.approximations, strings.TrimSpace(edited))
	return true
}

// cutsApproximation reports whether a slice of a text takes only a part of some approximate SQL.
func (s *State) cutsApproximation(text, slice string) bool {
	return s.IsApproximate(text) && slices.ContainsFunc(s.approximations, func(sql string) bool {
		return strings.Count(text, sql) != strings.Count(slice, sql)
	})
}
