package resolver

import (
	"strings"
	"unicode"
)

// A FieldPath leads into a struct, an array or a JSON value. It is steps joined by dots: keys
// in lower case, AnyElement and AnyMember. The empty path is the whole value.
type FieldPath string

// The steps that name no key.
const (
	// AnyElement is some element of an array.
	AnyElement = "[]"
	// AnyMember is some element of an array, or the value of some key.
	AnyMember = "*"
	// noMember stands for none of the fields of a value, which is then only counted among the elements of its array.
	noMember = "#"
	// butMark comes after AnyMember, before each key that it is not.
	butMark = "!"
)

// maxPathSteps bounds a path, which a recursive query would lengthen for ever.
const maxPathSteps = 8

// cut returns the first step and the rest.
func (p FieldPath) cut() (string, FieldPath) {
	step, rest, _ := strings.Cut(string(p), ".")
	return step, FieldPath(rest)
}

// join returns p and then more. If that would be too long it returns p alone, and false.
func (p FieldPath) join(more FieldPath) (FieldPath, bool) {
	switch {
	case p == "" || more == "":
		return p + more, true
	case strings.Count(string(p), ".")+strings.Count(string(more), ".")+2 > maxPathSteps:
		return p, false
	}
	return p + "." + more, true
}

func isWildcard(step string) bool { return step == AnyElement || strings.HasPrefix(step, AnyMember) }

// anyMemberBut returns the step to the value of some key that is none of these, as in *!email!ip.
func anyMemberBut(keys []string) FieldPath {
	step := FieldPath(AnyMember)
	for _, key := range keys {
		if own, ok := keyStep(key); ok && own != AnyMember {
			step += butMark + own
		}
	}
	return step
}

// leavesOut reports whether a step is one that anyMemberBut made with a key.
func leavesOut(step, key string) bool { return strings.Contains(step+butMark, butMark+key+butMark) }

// Keys returns the steps that name a key.
func (p FieldPath) Keys() []string {
	var keys []string
	for step := range strings.SplitSeq(string(p), ".") {
		if step != "" && step != noMember && !isWildcard(step) {
			keys = append(keys, step)
		}
	}
	return keys
}

// keyStep returns the step for a key. There is none for one that could be taken for a path, a pattern or a template's placeholder.
func keyStep(key string) (FieldPath, bool) {
	key = strings.ToLower(key)
	isOdd := func(c rune) bool {
		return !unicode.IsLetter(c) && !unicode.IsDigit(c) && !strings.ContainsRune("_- ", c)
	}
	switch {
	case key == "" || strings.ContainsFunc(key, isOdd) || hasPlaceholder(key):
		return "", false
	case strings.Trim(key, "-0123456789") == "": // some functions take it for an index
		return AnyMember, true
	}
	return FieldPath(key), true
}

// ParseFieldPath reads a path as SQL or a person writes it: a.b, $.a[0]."b", :a:b or ->'a'->>'b'.
// If it holds more than keys and indexes, the result is the part before that, and false.
func ParseFieldPath(text string) (path FieldPath, whole bool) {
	text = strings.TrimPrefix(strings.TrimSpace(text), "$")
	for first := true; text != ""; first = false {
		var step FieldPath
		var ok bool
		step, text, ok = cutStep(text, first)
		if ok {
			path, ok = path.join(step)
		}
		if !ok {
			return path, false
		}
	}
	return path, true
}

func cutStep(text string, first bool) (step FieldPath, rest string, ok bool) {
	if inside, opens := strings.CutPrefix(text, "["); opens {
		inside, rest, closes := strings.Cut(inside, "]")
		if strings.Trim(inside, "0123456789") == "" || inside == "*" {
			return AnyElement, rest, closes
		}
		step, after, ok := cutKey(inside)
		return step, rest, ok && closes && after == "" && strings.ContainsAny(inside[:1], `'"`)
	}
	for _, separator := range [...]string{".", ":", "->>", "->"} {
		if after, found := strings.CutPrefix(text, separator); found {
			return cutKey(after)
		}
	}
	if first {
		return cutKey(text)
	}
	return "", "", false
}

func cutKey(text string) (step FieldPath, rest string, ok bool) {
	if text != "" && strings.ContainsAny(text[:1], "'\"`") {
		key, rest, closes := strings.Cut(text[1:], text[:1])
		step, ok = keyStep(key)
		return step, rest, ok && closes && !strings.HasPrefix(rest, text[:1])
	}
	end := strings.IndexAny(text, ".:[")
	if arrow := strings.Index(text, "->"); end < 0 || arrow >= 0 && arrow < end {
		end = arrow
	}
	if end < 0 {
		end = len(text)
	}
	step, ok = keyStep(text[:end])
	return step, text[end:], ok && !strings.Contains(text[:end], " ")
}

// Reads says how a read of p stands to a field that a rule names by its keys alone: whether it shows
// any of that field, and whether what it shows may be only a part of it.
func (p FieldPath) Reads(field FieldPath) (shows, onlyPart bool) {
	mayBeInside := false
	for field != "" && p != "" {
		step, rest := p.cut()
		key, more := field.cut()
		p = rest
		switch {
		case step == AnyElement:
		case isWildcard(step) && !leavesOut(step, key):
			mayBeInside = true
		case step == key:
			field = more
		default:
			return mayBeInside, true
		}
	}
	return true, p != ""
}

// A meeting is how the path that is taken out of a value stands to the place where something was put in it.
type meeting struct {
	// apart is set when the two do not overlap, and unsure when only the data can tell.
	apart, unsure bool
	// inside is what is left of the path once the place is reached, and around what is left of the place.
	inside, around FieldPath
}

func meet(place, taken FieldPath) meeting {
	for place != "" && taken != "" {
		put, deeper := place.cut()
		step, rest := taken.cut()
		switch {
		case put == AnyElement && !isWildcard(step): // some engines take a key of every element
			place = deeper
			continue
		case put != AnyElement && isWildcard(step):
			return meeting{unsure: true}
		case put != AnyElement && put != step:
			return meeting{apart: true}
		}
		place = deeper
		taken = rest
	}
	return meeting{inside: taken, around: place}
}
