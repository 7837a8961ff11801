package jinja

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/language"
)

// Python changes case by Unicode's full rules, in which ß becomes SS.

func isASCII(text string) bool {
	for i := range len(text) {
		if text[i] >= utf8.RuneSelf {
			return false
		}
	}
	return true
}

func lower(text string) string {
	if isASCII(text) {
		return strings.ToLower(text)
	}
	return cases.Lower(language.Und).String(text)
}

func upper(text string) string {
	if isASCII(text) {
		return strings.ToUpper(text)
	}
	return cases.Upper(language.Und).String(text)
}

func casefold(text string) string {
	if isASCII(text) {
		return strings.ToLower(text)
	}
	return cases.Fold().String(text)
}

func titleRune(r rune) string {
	if r < utf8.RuneSelf {
		return string(unicode.ToUpper(r))
	}
	return cases.Title(language.Und).String(string(r))
}

func isLower(r rune) bool { return unicode.In(r, unicode.Lower, unicode.Other_Lowercase) }
func isUpper(r rune) bool { return unicode.In(r, unicode.Upper, unicode.Other_Uppercase) }
func isCased(r rune) bool { return isLower(r) || isUpper(r) || unicode.IsTitle(r) }

func isAlphanumeric(r rune) bool { return unicode.IsLetter(r) || unicode.IsNumber(r) }

// recase makes a method that changes each character by itself and by the one before it.
func recase(change func(r, previous rune) string) textMethod {
	return func(s *State, text string, _ Args) Value {
		if strings.Contains(text, "Σ") { // its lower case depends on the letters after it
			s.unsupported("changing the case of Greek")
		}
		s.Charge(len(text))
		var b strings.Builder
		previous := rune(-1)
		for _, r := range text {
			b.WriteString(change(r, previous))
			previous = r
		}
		return b.String()
	}
}

func titleCase(r, previous rune) string {
	if isCased(previous) {
		return lower(string(r))
	}
	return titleRune(r)
}

func capitalCase(r, previous rune) string {
	if previous >= 0 {
		return lower(string(r))
	}
	return titleRune(r)
}

func swappedCase(r, _ rune) string {
	switch {
	case isUpper(r):
		return lower(string(r))
	case isLower(r):
		return upper(string(r))
	}
	return string(r)
}

// textTest returns the method that tests a string's characters, or nil.
func textTest(name string) textMethod {
	switch name {
	case "isdecimal":
		return every(unicode.IsDigit, nil)
	case "isdigit":
		digit := func(r rune) bool { return unicode.IsDigit(r) || strings.ContainsRune("¹²³", r) }
		doubtful := func(r rune) bool { return r > unicode.MaxLatin1 && unicode.Is(unicode.No, r) }
		return every(digit, doubtful)
	case "isnumeric":
		return every(unicode.IsNumber, func(r rune) bool { return unicode.Is(unicode.Han, r) })
	case "isalpha":
		return every(unicode.IsLetter, nil)
	case "isalnum":
		return every(isAlphanumeric, nil)
	case "isspace":
		return every(isSpaceRune, nil)
	case "isascii":
		return textPredicate(isASCII)
	case "isprintable":
		return textPredicate(func(text string) bool { return strings.TrimLeftFunc(text, unicode.IsPrint) == "" })
	case "isidentifier":
		return isIdentifier
	case "islower":
		return textPredicate(func(text string) bool { return hasOnlyCase(text, isLower) })
	case "isupper":
		return textPredicate(func(text string) bool { return hasOnlyCase(text, isUpper) })
	case "istitle":
		return textPredicate(isTitle)
	}
	return nil
}

func textPredicate(test func(string) bool) textMethod {
	return func(_ *State, text string, _ Args) Value { return test(text) }
}

// every makes a test of each character. Unless doubtful is nil, it picks out those whose class Go's tables do not give.
func every(class, doubtful func(rune) bool) textMethod {
	return func(s *State, text string, _ Args) Value {
		if doubtful != nil && strings.ContainsFunc(text, doubtful) {
			s.unsupported("this test on such characters")
		}
		return text != "" && strings.TrimLeftFunc(text, class) == ""
	}
}

func isIdentifier(s *State, text string, a Args) Value {
	inName := func(r rune) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) }
	doubtful := func(r rune) bool { return r > unicode.MaxLatin1 || r == '·' }
	return every(inName, doubtful)(s, text, a) == true && !isDigit(text[0])
}

func hasOnlyCase(text string, inCase func(rune) bool) bool {
	return strings.ContainsFunc(text, inCase) &&
		!strings.ContainsFunc(text, func(r rune) bool { return isCased(r) && !inCase(r) })
}

func isTitle(text string) bool {
	inWord := false
	for _, r := range text {
		if isCased(r) && isLower(r) != inWord {
			return false
		}
		inWord = isCased(r)
	}
	return strings.ContainsFunc(text, isCased)
}
