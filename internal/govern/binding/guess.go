package binding

import (
	"slices"
	"strings"
	"sync"

	"github.com/govlint/govlint/internal/govern/classify"
	"github.com/govlint/govlint/internal/govern/policy"
	"github.com/govlint/govlint/internal/sql/resolver"
)

func (x *Index) prepareGuesses() {
	if x.opts.StandIn != nil {
		all := x.opts.StandIn.Instructions()
		x.standIn = all[slices.IndexFunc(all, func(in *policy.Instruction) bool { return in.Kind == policy.KindMask })]
	}
	x.guesses = x.standIn != nil || slices.ContainsFunc(x.rules, func(r rule) bool {
		return r.Native() && len(r.Spec.Selector.TaxonomyTypes) > 0
	})
}

// Guesses reports whether the name of an unreviewed column can give it rows.
func (x *Index) Guesses() bool { return x.guesses }

func (c column) guessed() bool { return c.guess != "" }

// guessClasses holds each unreviewed column to its guessed class. A column
// is reviewed when it has a class, or a policy selects it by its name or its tag.
func (c *compiler) guessClasses(columns []resolver.Column) {
	if !c.guesses {
		return
	}
	guesser := classify.For(c.table)
	for i, col := range columns {
		if col.Class == "" && !c.selected(i) {
			c.columns[i].class, c.columns[i].guess = guesser.Unreviewed(col)
			c.hitClass(c.columns[i].class, i)
		}
	}
}

func (c *compiler) selected(column int) bool {
	for _, r := range c.reaches {
		if len(r.columns[column]) > 0 {
			return true
		}
	}
	return false
}

// addStandIn gives the stand-in's mask to the guessed columns that no policy guards,
// so that a project's first policy does not hide what govlint reported without one.
func (c *compiler) addStandIn() {
	if c.standIn == nil || c.guarded || slices.ContainsFunc(c.out.Own, guards) {
		return
	}
	for i, col := range c.columns {
		if col.guessed() && !slices.ContainsFunc(c.out.columns[resolver.Fold(col.name)], guards) {
			row := c.onColumn(c.standIn, i, []Path{{ByTaxonomy, col.class}})
			row.Declassified = col.declassified
		}
	}
}

// guards reports whether a row says who may see a value.
func guards(row *Row) bool {
	return row.Kind == policy.KindMask || row.Kind == policy.KindAllowedRole || row.Kind == policy.KindDeniedRole && row.Scope.Column != ""
}

// guesses keeps the rows of unlisted columns, since one of a source may be upstream of a thousand models.
type guesses struct {
	sync.Mutex
	rows map[string][]*Row
	// guesser is made on first use. It keeps what it has read in the table's name and other columns.
	guesser *classify.Guesser
}

// guess is classify.Unreviewed, for a caller that holds the lock.
func (g *guesses) guess(table *resolver.Table, column resolver.Column) (class, why string) {
	if g.guesser == nil {
		g.guesser = classify.For(table)
	}
	return g.guesser.Unreviewed(column)
}

// maxRemembered bounds what is kept by name, since queries can make up any number of names.
const maxRemembered = 1 << 10

// guessUnlisted returns the rows of a column that its table does not list.
func (t *Table) guessUnlisted(name string) []*Row {
	g := t.guessed
	g.Lock()
	defer g.Unlock()
	if rows, known := g.rows[name]; known {
		return rows
	}
	columns := []resolver.Column{{Name: name}}
	if class, _ := g.guess(t.Table, columns[0]); class == "" {
		if !t.Table.Model { // of which nothing is guessed, and so there is no work to save
			g.remember(strings.Clone(name), t.rest)
		}
		return t.rest
	}
	c := t.index.compiler(t.Table, columns)
	c.guessClasses(columns)
	c.guarded = t.rest != nil || slices.ContainsFunc(t.Own, guards)
	rows := slices.Concat(t.rest, c.finish().columns[resolver.Fold(name)])
	g.remember(name, rows)
	return rows
}

func (g *guesses) remember(name string, rows []*Row) {
	if g.rows == nil {
		g.rows = map[string][]*Row{}
	}
	if len(g.rows) < maxRemembered {
		g.rows[name] = rows
	}
}
