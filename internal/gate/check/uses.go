package check

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"github.com/govlint/govlint/internal/gate/baseline"
	"github.com/govlint/govlint/internal/gate/report"
	"github.com/govlint/govlint/internal/govern/evaluator"
	"github.com/govlint/govlint/internal/govern/rule"
	"github.com/govlint/govlint/internal/sql/redact"
	"github.com/govlint/govlint/internal/sql/resolver"
)

// A usages works out what a baseline records of the statements of one file. Findings come in order of statement.
type usages struct {
	*checker
	at *report.Locator
	// last is the statement that the other fields are about.
	last   *resolver.Statement
	words  []string
	digest string
	// does and names are worked out when they are first needed.
	does, names string
}

// of returns the usage of a finding of some rule in a statement.
func (u *usages) of(name rule.ID, s *resolver.Statement) report.Usage {
	if s != u.last {
		words := baseline.Words(u.at.Redacted(s.Span))
		*u = usages{checker: u.checker, at: u.at, last: s, words: words, digest: baseline.Digest(words)}
	}
	switch {
	case name == rule.UngovernedTable || name == rule.UnknownFunction: // it is reported once, at whichever statement comes first
		return report.Usage{Digest: u.digest}
	case name.Unchecked() && name != rule.UnresolvedName:
		if u.names == "" {
			u.names = "unread:" + baseline.Digest(u.governedNames(u.words))
		}
		return report.Usage{In: u.names, Digest: u.digest}
	}
	if u.does == "" {
		u.does = destination(s, u.words)
	}
	return report.Usage{In: u.does, Digest: u.digest}
}

// destination says where a statement puts what it reads: its kind, and the table or the place that it writes to.
func destination(s *resolver.Statement, words []string) string {
	var tables []string
	for _, access := range s.Tables {
		if access.Written {
			tables = append(tables, strings.ToLower(access.Table.Name))
		}
	}
	slices.Sort(tables)
	tables = slices.Compact(tables)
	kind := strings.Clone(cmp.Or(s.Kind, "sql"))
	places := exportPlaces(s.Kind, words)
	switch {
	case len(places) > 0:
		return kind + ":" + baseline.Digest(places)
	case len(tables) == 1:
		return kind + ":" + tables[0]
	case len(tables) > 1: // a routine, which an edit may well give one more table to write
		return kind + ":*"
	}
	return kind
}

// exportPlaces returns the words that say where a statement exports to: a path, a URL, a stage or a program.
func exportPlaces(kind string, words []string) []string {
	exports := slices.Contains([]string{"copy", "unload", "export"}, kind)
	var places []string
	for i := 1; i < len(words); i++ {
		before := words[i-1]
		if before == "=" && i > 1 {
			before = words[i-2]
		}
		toFile := slices.Contains([]string{"outfile", "dumpfile", "directory"}, before) && words[i][0] == '\''
		if toFile || exports && slices.Contains([]string{"to", "into", "program", "uri", "@"}, before) {
			places = append(places, words[i])
		}
		if exports && before == "uri" && words[i] == `"` { // such a string is not one word
			places = append(places, words[i:i+1+max(0, slices.Index(words[i+1:], `"`))]...)
		}
	}
	return places
}

// governedNames returns the governed tables and columns that some SQL names, in its strings too.
// Nothing else can be known of SQL that was not understood, so an edit that names more of them is a new use.
func (c *checker) governedNames(words []string) []string {
	named := map[string]bool{}
	for _, word := range words {
		for _, name := range strings.FieldsFunc(strings.ToLower(word), func(r rune) bool { return r < 0x80 && r != '*' && !baseline.IsWordByte(byte(r)) }) {
			named[name] = true
		}
	}
	var names []string
	for name := range named {
		for _, table := range c.project.Publication.Catalog().Find(resolver.Ref{Table: name}) {
			governed := c.governedColumns(table)
			if len(governed) > 0 {
				names = append(names, name)
			}
			for _, column := range governed {
				if named[column] {
					names = append(names, name+"."+column)
				}
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// governedColumns lists the columns of a table that some reader may not have, and a star if there are any.
func (c *checker) governedColumns(table *resolver.Table) []string {
	once, _ := c.governed.LoadOrStore(table, sync.OnceValue(func() []string {
		shown := evaluator.Columns{Table: table}
		var listed, names []string
		for _, column := range table.Columns {
			shown.Names = append(shown.Names, column.Name)
			listed = append(listed, resolver.Fold(column.Name))
		}
		result, err := c.project.Engine().JudgeColumns(shown, evaluator.Context{Now: c.opts.Context.Now})
		if err != nil {
			return nil // only a context can be at fault, and this one is empty
		}
		whole := result.Unchecked.Purpose || result.Unchecked.Role || result.Unchecked.Transfer
		for _, v := range result.Violations() {
			if v.Citation != nil {
				whole = whole || v.Ref.Column == ""
				names = append(names, resolver.Fold(v.Ref.Column))
			}
		}
		if whole {
			return append(listed, resolver.AnyColumn)
		}
		if len(names) == 0 {
			return nil
		}
		return append(names, resolver.AnyColumn)
	}))
	return once.(func() []string)()
}

// digestFile gives the findings that lie in no one statement, as a dbt model's do, the digest of their whole file.
func (c *checker) digestFile(file *report.File) {
	digest := sync.OnceValue(func() string {
		text, _ := c.read(file.Path) // a model that only a manifest has is known by its node alone
		return baseline.Digest(baseline.Words(redact.SQL(cmp.Or(text, file.Node))))
	})
	for _, f := range findingsOf(file) {
		if f.Usage.Digest == "" {
			f.Usage.Digest = digest()
		}
	}
}
