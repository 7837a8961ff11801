package link

import (
	"iter"
	"slices"
	"strings"

	"github.com/govlint/govlint/internal/base/source"
	"github.com/govlint/govlint/internal/sql/resolver"
)

// Most scripts store nothing. A look at their words, those in strings and comments too, tells so without parsing them.

// words yields each word of a text in lower case. It is valid only until the next.
func words(text string) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		word := make([]byte, 0, 64)
		for i := 0; i < len(text); i++ {
			word = word[:0]
			for ; i < len(text) && lowerWordBytes[text[i]] != 0; i++ {
				word = append(word, lowerWordBytes[text[i]])
			}
			if len(word) > 0 && !yield(word) {
				return
			}
			if i+1 < len(text) && text[i] == '\\' && strings.IndexByte("nrt", text[i+1]) >= 0 { // white space, in a host's string
				i++
			}
		}
	}
}

// lowerWordBytes has each byte of a word in lower case, and 0 for any other.
var lowerWordBytes = func() (lower [256]byte) {
	for i := range lower {
		switch c := byte(i); {
		case 'A' <= c && c <= 'Z':
			lower[c] = c + 'a' - 'A'
		case source.IsWordByte(c):
			lower[c] = c
		}
	}
	return lower
}()

// writingWords are the ends of all words that give a hint more than reads.
var writingWords = source.NewStems("create", "alter", "replace", "rename", "exchange", "insert", "into", "upsert", "copy", "load", "update", "merge")

// IsIdle is a quick test that SQL creates and stores nothing, unless by calling a routine. It may say no when in doubt.
func IsIdle(sql string) bool {
	return !writingWords.Match(sql, func(word source.Span) bool { return word.End == len(sql) || !source.IsWordByte(sql[word.End]) })
}

// A hint says which kinds of word a script has.
type hint struct {
	// defines is set if it creates or alters anything but a routine.
	defines, definesRoutine, stores, reads, updates bool
}

func hintOf(sql string) hint {
	var h hint
	if IsIdle(sql) {
		return h
	}
	// creating is set from CREATE or ALTER to the word that says what.
	var creating, creates, namesRoutine bool
	for word := range words(sql) {
		switch string(word) {
		case "create", "alter":
			creating = true
			creates = true
			continue
		case "or", "temp", "temporary", "secure":
			continue
		case "replace":
			h.stores = h.stores || !creating
			continue
		case "function", "procedure", "proc", "macro":
			namesRoutine = true
			creating = false
		case "rename", "exchange", "sp_rename":
			h.defines = true
		case "insert", "into", "upsert", "copy", "load":
			h.stores = true
		case "select", "from", "table", "exec", "execute", "call":
			h.reads = true
		case "update", "merge":
			h.updates = true
		}
		h.defines = h.defines || creating
		creating = false
	}
	h.definesRoutine = creates && namesRoutine
	return h
}

// mayCopy is false for a dump, which inserts only constants.
func (h hint) mayCopy() bool { return h.updates || h.stores && h.reads }

// mayStore also counts what a routine does with its arguments.
func (h hint) mayStore() bool { return h.defines || h.updates || h.stores }

// MayWrite reports whether SQL may, by itself, create something or put the values of one table in another.
func MayWrite(sql string) bool {
	h := hintOf(sql)
	return h.defines || h.definesRoutine || h.mayCopy()
}

// storingRoutines returns the names of the routines that may store something, themselves or by calling another.
func storingRoutines(routines []*resolver.Routine) Names {
	var names Names
	callers := map[string][]*resolver.Routine{}
	var all Names
	for _, routine := range routines {
		all.Add(routine.Name)
	}
	var queue []*resolver.Routine
	for _, routine := range routines {
		if all.anywhere || hintOf(routine.SQL).mayStore() {
			queue = append(queue, routine)
			continue
		}
		for word := range words(routine.SQL) {
			if all.longest[string(word)] {
				callers[string(word)] = append(callers[string(word)], routine)
			}
		}
	}
	for ; len(queue) > 0; queue = queue[1:] {
		word := names.Add(queue[0].Name)
		queue = append(queue, callers[word]...)
		delete(callers, word)
	}
	return names
}

// Names is a set of the names of tables or routines, to look for in SQL. Its zero value is empty.
type Names struct {
	// longest holds the longest word of each name, since a quoted one may have several.
	longest map[string]bool
	// anywhere is set once a name has no word that could be searched for.
	anywhere bool
}

// Add puts a name in the set, and returns the word by which it is found.
func (n *Names) Add(name string) string {
	longest := longestWord(name)
	// Only ASCII letters are found in either case.
	if len(longest) == 0 || strings.ToUpper(name) != strings.ToLower(name) && slices.Max([]byte(longest)) >= 0x80 {
		n.anywhere = true
	}
	if n.longest == nil {
		n.longest = map[string]bool{}
	}
	n.longest[longest] = true
	return longest
}

func longestWord(name string) string {
	longest := ""
	for word := range words(name) {
		if string(word) == name {
			return name
		}
		if len(word) > len(longest) {
			longest = string(word)
		}
	}
	return longest
}

// FoundIn yields the words of a text by which names are found.
func (n *Names) FoundIn(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for word := range words(text) {
			if n.longest[string(word)] && !yield(string(word)) {
				return
			}
		}
	}
}

// In reports whether a text may have any of the names.
func (n *Names) In(text string) bool {
	if n.anywhere || len(n.longest) == 0 {
		return n.anywhere
	}
	for word := range words(text) {
		if n.longest[string(word)] {
			return true
		}
	}
	return false
}
