package syntax

import "strings"

// engineKeywords are reserved by some engine, although the parser can tell them from names.
const engineKeywords = "add all alter analyze any asc both by check column constraint current database default delete desc do drop file " +
	"foreign function grant groups index insert key keys leading new of old only option over partition percent plan primary public rank " +
	"read references rows schema system to trailing trigger update user view"

// Quote returns name as a quoted identifier.
func (d *Dialect) Quote(name string) string {
	switch {
	case d.features[bracketNames]:
		return "[" + strings.ReplaceAll(name, "]", "]]") + "]"
	case d.features[dottedQuotes]:
		return "`" + strings.NewReplacer(`\`, `\\`, "`", "\\`").Replace(name) + "`"
	case d.features[doubleQuotedText]:
		return "`" + strings.ReplaceAll(name, "`", "``") + "`"
	}
	return `"` + strings.ReplaceAll(name, `"`, `""`) + `"`
}

// Spell writes a name from a catalog, which does not say whether it needs quotes.
// Where names are folded, one in mixed case can only have been made with them.
func (d *Dialect) Spell(name string) string {
	lower := strings.ToLower(name)
	upper := strings.ToUpper(name)
	plain := name != "" && (name[0] < '0' || name[0] > '9') && strings.Trim(lower, "abcdefghijklmnopqrstuvwxyz0123456789_") == ""
	switch {
	case !plain || (d.Folding != IgnoreCase && name != lower && name != upper):
		return d.Quote(name)
	case d.vocabulary().find(lower).class&^functionWord == 0 && !among(lower, engineKeywords):
		return name
	case d.Folding == FoldToUpper:
		return d.Quote(upper)
	case d.Folding == FoldToLower:
		return d.Quote(lower)
	}
	return d.Quote(name)
}

// StarWords returns the keywords with which a star leaves a column out and changes one, or "".
func (d *Dialect) StarWords() (exclude, replace string) {
	if d.features[starExclude] {
		exclude = "EXCLUDE"
	} else if d.features[starExcept] {
		exclude = "EXCEPT"
	}
	if d.features[starReplace] {
		replace = "REPLACE"
	}
	return exclude, replace
}
