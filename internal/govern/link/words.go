package link

import (
	"iter"
	"slices"
	"strings"

	"github.com/govlint/govlint/internal/base/source"
)

// Most scripts store nothing. A look at their words, those in strings and comments too, tells so without parsing them.

// words yields each word of a text in lower case. It is valid only until the next.
func words(text string) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		word := make([]byte, 0, 64)
		for i := range len(text) + 1 {
			switch {
			case i < len(text) && i > 0 && text[i-1] == '\\' && strings.IndexByte("nrt", text[i]) >= 0: // white space, in a host's string
			case i < len(text) && 'A' <= text[i] && text[i] <= 'Z':
				word = append(word, text[i]+'a'-'A')
			case i < len(text) && source.IsWordByte(text[i]):
				word = append(word, text[i])
			case len(word) > 0 && !yield(word):
				return
			default:
				word = word[:0]
			}
		}
	}
}

// A hint says which kinds of word a script has.
type hint struct {
	defines, routine, stores, reads, updates bool
}

func hintOf(sql string) (h hint) {
	for word := range words(sql) {
		switch string(word) {
		case "create", "alter", "rename", "exchange", "sp_rename":
			h.defines = true
		case "function", "procedure", "proc", "macro":
			h.routine = true
		case "insert", "into", "replace", "upsert", "copy", "load":
			h.stores = true
		case "select", "from", "table", "exec", "execute", "call":
			h.reads = true
		case "update", "merge":
			h.updates = true
		}
	}
	return h
}

func (h hint) mayDefine() bool        { return h.defines }
func (h hint) mayDefineRoutine() bool { return h.defines && h.routine }

// mayCopy is false for a dump, which inserts only constants.
func (h hint) mayCopy() bool { return h.updates || h.stores && h.reads }

// MayWrite reports whether SQL may, by itself, create a table or put the values of one in another.
func MayWrite(sql string) bool {
	h := hintOf(sql)
	return h.mayDefine() || h.mayCopy()
}

// Names is a set of the names of tables or routines, to look for in SQL. Its zero value is empty.
type Names struct {
	// longest holds the longest word of each name, since a quoted one may have several.
	longest map[string]bool
	// anywhere is set once a name has no word that could be searched for.
	anywhere bool
}

// Add puts a name in the set.
func (n *Names) Add(name string) {
	var longest []byte
	for word := range words(name) {
		if len(word) > len(longest) {
			longest = slices.Clone(word)
		}
	}
	// Only ASCII letters are found in either case.
	if len(longest) == 0 || strings.ToUpper(name) != strings.ToLower(name) && slices.Max(longest) >= 0x80 {
		n.anywhere = true
	}
	if n.longest == nil {
		n.longest = map[string]bool{}
	}
	n.longest[string(longest)] = true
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
