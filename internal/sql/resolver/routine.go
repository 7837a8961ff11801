package resolver

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/govlint/govlint/internal/sql/redact"
	"github.com/govlint/govlint/internal/sql/syntax"
	"github.com/govlint/govlint/parser"
)

// A Routine is a stored function or procedure. It must not change once it is in use.
type Routine struct {
	Database string `json:"database,omitempty"`
	Schema   string `json:"schema,omitempty"`
	Name     string `json:"name"`
	// SQL is the statement that creates the routine. It is empty if that statement did not parse.
	SQL string `json:"sql,omitempty"`
	// Dialect is the name of the dialect of SQL. If it is empty, that is the caller's.
	Dialect string `json:"dialect,omitempty"`
	// File is where the routine is defined, if that is in a file.
	File string `json:"file,omitempty"`

	// parsed maps a *syntax.Dialect to the []*definition that SQL gives in it.
	parsed sync.Map
}

// Ref names the routine, in the place of a table.
func (rt *Routine) Ref() Ref { return Ref{Database: rt.Database, Schema: rt.Schema, Table: rt.Name} }

// WithoutSecrets returns copies of routines that are fit to be stored: the credentials in their SQL are starred out.
func WithoutSecrets(routines []*Routine) []*Routine {
	var copies []*Routine
	for _, rt := range routines {
		copies = append(copies, &Routine{
			Database: rt.Database, Schema: rt.Schema, Name: rt.Name, SQL: redact.Definition(rt.SQL), Dialect: rt.Dialect, File: rt.File,
		})
	}
	return copies
}

// RoutinesIn returns the functions and procedures that the statements of one file leave behind.
// They keep nothing of the statements' trees. Of opts, only the default database and schema count.
func RoutinesIn(statements []parser.Statement, opts Options) []*Routine {
	r := newResolver(opts)
	defer r.release()
	var all []*Routine
	for _, s := range statements {
		unit := syntax.Unit(s)
		add := func(name syntax.Name, sql string) {
			ref := r.path.complete(written(name))
			all = append(all, &Routine{
				Database: strings.Clone(ref.Database), Schema: strings.Clone(ref.Schema), Name: strings.Clone(ref.Table),
				SQL: strings.Clone(sql), Dialect: parser.Dialect(slices.Index(syntax.Dialects, unit.Dialect())).String(),
			})
		}
		text := unit.Source()[unit.Span().Start:unit.Span().End]
		if use, ok := unit.Stmt().(*syntax.Use); ok && use.Computed == nil {
			r.useNames(use)
		}
		if unit.Err() != nil {
			if name := createdRoutine(unit.Dialect(), text); name != nil {
				add(name, "")
			}
		}
		eachRoutine(unit.Stmt(), func(tree *syntax.Routine) {
			if tree.Kind != syntax.Uncallable && !tree.Temporary {
				add(tree.Name, text)
			}
		})
	}
	return all
}

// eachRoutine visits the routines that a statement defines, however deep in it.
func eachRoutine(s syntax.Stmt, visit func(*syntax.Routine)) {
	switch s := s.(type) {
	case *syntax.Routine:
		visit(s)
		eachRoutine(s.Body, visit)
	case *syntax.Wrapped:
		eachRoutine(s.Stmt, visit)
	case *syntax.Block:
		for _, inner := range s.Body {
			eachRoutine(inner, visit)
		}
	}
}

// createdRoutine returns the name in CREATE FUNCTION or CREATE PROCEDURE, from a statement that does not parse.
func createdRoutine(dialect *syntax.Dialect, text string) syntax.Name {
	const longestHeader = 512
	tokens := syntax.Tokens(dialect, text[:min(len(text), longestHeader)])
	keyword := slices.IndexFunc(tokens, func(t syntax.Token) bool {
		return t.IsWord && isAmong(t.Text, "function procedure proc macro temp temporary trigger view as on")
	})
	if keyword < 1 || !isAmong(tokens[0].Text, "create alter") || !isAmong(tokens[keyword].Text, "function procedure proc macro") {
		return nil
	}
	rest := tokens[keyword+1:]
	for len(rest) > 0 && isAmong(rest[0].Text, "if not exists") {
		rest = rest[1:]
	}
	if len(rest) == 0 {
		return nil
	}
	last := 0
	for last+2 < len(rest) && rest[last+1].Text == "." {
		last += 2
	}
	return syntax.NameInText(&syntax.Literal{Value: text[rest[0].Start:rest[last].End]})
}

// A routineIndex holds a catalog's routines.
type routineIndex struct {
	mu     sync.RWMutex
	byName map[string][]*Routine
}

// AddRoutines makes routines known, so that their calls are followed into them. A routine does not
// replace another of its name: a call may mean either.
func (c *Catalog) AddRoutines(routines ...*Routine) {
	c.routines.mu.Lock()
	defer c.routines.mu.Unlock()
	if c.routines.byName == nil {
		c.routines.byName = map[string][]*Routine{}
	}
	for _, rt := range routines {
		key := strings.ToLower(rt.Name)
		isSame := func(o *Routine) bool { return o.SQL == rt.SQL && o.Ref().Fold() == rt.Ref().Fold() }
		if !slices.ContainsFunc(c.routines.byName[key], isSame) {
			c.routines.byName[key] = append(slices.Clip(c.routines.byName[key]), rt) // a clone may share the list
		}
	}
}

// CloneRoutines returns a catalog of the same routines and no tables.
func (c *Catalog) CloneRoutines() *Catalog {
	clone := NewCatalog()
	clone.routines.byName = c.routinesByName()
	return clone
}

func (c *Catalog) routinesByName() map[string][]*Routine {
	if c == nil {
		return nil
	}
	c.routines.mu.RLock()
	defer c.routines.mu.RUnlock()
	return maps.Clone(c.routines.byName)
}

// replaceRoutine adds a routine in place of those that creating it replaces, as a later migration does.
func (c *Catalog) replaceRoutine(rt *Routine) {
	key := strings.ToLower(rt.Name)
	kept := slices.DeleteFunc(slices.Clone(c.routinesNamed(key)), func(o *Routine) bool {
		return o.Ref().Fold() == rt.Ref().Fold() && o.Dialect == rt.Dialect && rt.replaces(o)
	})
	c.AddRoutines(rt)
	c.routines.mu.Lock()
	defer c.routines.mu.Unlock()
	c.routines.byName[key] = append(kept, rt)
}

// replaces reports whether rt surely takes the place of an earlier routine of its name and dialect.
func (rt *Routine) replaces(earlier *Routine) bool {
	own, others := rt.definitions(nil), earlier.definitions(nil)
	return len(own) == 1 && len(others) == 1 && own[0].isWhole() && own[0].signature() == others[0].signature()
}

// Routines returns the routines in order of name, and then of their SQL.
func (c *Catalog) Routines() []*Routine {
	if c == nil {
		return nil
	}
	c.routines.mu.RLock()
	defer c.routines.mu.RUnlock()
	var all []*Routine
	for _, namesakes := range c.routines.byName {
		all = append(all, namesakes...)
	}
	slices.SortFunc(all, func(a, b *Routine) int {
		return cmp.Or(strings.Compare(a.Ref().String(), b.Ref().String()), strings.Compare(a.SQL, b.SQL))
	})
	return all
}

func (c *Catalog) routinesNamed(key string) []*Routine {
	if c == nil {
		return nil
	}
	c.routines.mu.RLock()
	defer c.routines.mu.RUnlock()
	return c.routines.byName[key]
}

// A definition is SQL that a statement runs and does not hold: a routine's body, or a query in a string.
type definition struct {
	// stored is nil unless the catalog has the routine.
	stored *Routine
	place  Ref
	// The spans of body and tree index text, of which whole is the statement. Without a body, failure says why.
	dialect *syntax.Dialect
	text    string
	whole   syntax.Span
	body    syntax.Stmt
	failure string
	// tree is nil for SQL in a string, which has exposures of its own, and may run on another server.
	tree      *syntax.Routine
	exposures []syntax.Exposure
	remote    bool
}

func definitionOf(unit syntax.Unit, tree *syntax.Routine, place Ref) *definition {
	return &definition{place: place, dialect: unit.Dialect(), text: unit.Source(), whole: unit.Span(), body: tree.Body, tree: tree}
}

// definitions parses the routine, once.
func (rt *Routine) definitions(callers *syntax.Dialect) []*definition {
	dialect := callers
	if own, err := parser.DialectNamed(rt.Dialect); err == nil {
		dialect = syntax.Dialects[own]
	}
	known, ok := rt.parsed.Load(dialect)
	if !ok {
		known, _ = rt.parsed.LoadOrStore(dialect, rt.parse(dialect))
	}
	return known.([]*definition)
}

func (rt *Routine) parse(dialect *syntax.Dialect) []*definition {
	failed := func(why string) []*definition {
		return []*definition{{stored: rt, place: rt.Ref(), dialect: dialect, failure: why}}
	}
	if rt.SQL == "" || dialect == nil {
		return failed("its definition does not parse")
	}
	var all []*definition
	for _, unit := range syntax.Parse(dialect, rt.SQL) {
		if unit.Err() != nil {
			return failed("its definition does not parse")
		}
		eachRoutine(unit.Stmt(), func(tree *syntax.Routine) {
			if tree.Kind != syntax.Uncallable && strings.EqualFold(tree.Name.Last().Name, rt.Name) {
				d := definitionOf(unit, tree, rt.Ref())
				d.stored = rt
				all = append(all, d)
			}
		})
	}
	if all == nil {
		return failed("its SQL creates no routine of that name")
	}
	return all
}

// isWhole reports whether the routine is a statement of its own, and so no part of a branch.
func (d *definition) isWhole() bool { return d.tree != nil && d.tree.Span == d.whole }

// isForeign reports whether the routine is defined in a way that says nothing of it, as an aggregate is.
func (d *definition) isForeign() bool { return d.tree != nil && (d.tree.Borrowed || d.tree.Sandboxed) }

// signature is equal for two routines of one name if one would replace the other.
func (d *definition) signature() string {
	if d.tree == nil {
		return "?"
	}
	words := []string{"function"}
	if d.tree.Kind == syntax.Procedure {
		words[0] = "procedure"
	}
	if d.dialect.Overloads {
		for _, argument := range d.tree.Arguments {
			words = append(words, strings.Fields(strings.ToLower(d.text[argument.Start:argument.End]))...)
		}
	}
	return strings.Join(words, " ")
}
