package reader

import (
	"path"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// An ignoreRule is one line of .dbtignore, whose patterns are those of .gitignore.
type ignoreRule struct {
	glob    string
	negated bool
	// onlyFolders is set by a slash at the end.
	onlyFolders bool
}

// ignoreList returns what tells the files that a package's .dbtignore leaves out.
func (r *reader) ignoreList(pkg *Package) func(name string) bool {
	file, _ := r.readFile(path.Join(pkg.Dir, ".dbtignore"), 1<<20) // most projects have none
	var rules []ignoreRule
	for line := range strings.FieldsFuncSeq(file.Text, func(r rune) bool { return r == '\r' || r == '\n' }) {
		if rule, ok := parseIgnoreRule(line); ok {
			rules = append(rules, rule)
		}
	}
	// The last rule that fits decides. Unlike git, dbt lets one bring back a file from a folder that is left out.
	return func(name string) (ignored bool) {
		for _, rule := range rules {
			if rule.matches(name) {
				ignored = !rule.negated
			}
		}
		return ignored
	}
}

func parseIgnoreRule(line string) (ignoreRule, bool) {
	if !strings.HasSuffix(line, `\ `) {
		line = strings.TrimRight(line, " \t")
	}
	if line == "" || line[0] == '#' {
		return ignoreRule{}, false
	}
	var rule ignoreRule
	line, rule.negated = strings.CutPrefix(line, "!")
	line, rule.onlyFolders = strings.CutSuffix(line, "/")
	if strings.HasSuffix(line, "/**") { // what is in the folder, and not a file of its name
		line += "/*"
	}
	if !strings.Contains(line, "/") {
		line = "**/" + line
	}
	rule.glob = strings.NewReplacer(`\{`, `\{`, `\}`, `\}`, "{", `\{`, "}", `\}`).Replace(strings.TrimPrefix(line, "/"))
	return rule, true
}

// matches reports whether the rule names a file or one of the folders above it.
func (rule ignoreRule) matches(name string) bool {
	if rule.onlyFolders {
		name = path.Dir(name)
	}
	for ; name != "." && name != "/"; name = path.Dir(name) {
		if doublestar.MatchUnvalidated(rule.glob, name) {
			return true
		}
	}
	return false
}
