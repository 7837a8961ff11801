package classify

import (
	"slices"
	"strings"

	"github.com/govlint/govlint/internal/govern/lineage"
	"github.com/govlint/govlint/internal/sql/resolver"
)

// A Proposal is a guess for a column.
type Proposal struct {
	Ref resolver.Ref `json:"ref"`
	Guess
	// Open is set when the table may have columns that no catalog file lists.
	Open bool `json:"-"`
}

// A Proposer gathers proposals for the columns that have no class. Rules follow a value through views and
// models, so it proposes a class where the value first shows, and not again downstream.
type Proposer struct {
	Catalog   *resolver.Catalog
	Proposals []Proposal

	guessers map[resolver.Ref]*Guesser
	guesses  map[resolver.Ref]Guess
	proposed map[resolver.Ref]bool
	visited  map[resolver.Ref]bool
}

// Table looks at every column of a table.
func (p *Proposer) Table(t *resolver.Table) {
	for _, c := range t.Columns {
		p.Read(resolver.Read{Table: t, Column: c.Name})
	}
}

// Read looks at a column that SQL names, which the catalog need not list, and at those that it comes from.
func (p *Proposer) Read(read resolver.Read) {
	if fieldOf(read) != "" {
		whole := resolver.Read{Table: read.Table, Column: read.Column}
		p.Read(whole)
		if p.guess(whole).Held() { // its class covers its fields
			return
		}
	}
	guess := p.guess(read)
	if !read.Table.HasOrigins() {
		p.propose(read, guess)
		return
	}
	key := refOf(read).Fold()
	if p.visited[key] {
		return
	}
	p.visited[key] = true
	read.Use = resolver.UseOutput
	read.Transform = resolver.Transform{Field: read.Field}
	upstream := lineage.New(p.Catalog).Upstream(read)
	// A column that only counts or steers by others holds none of their data.
	// One that a model lists and takes from nowhere is a constant.
	carries := !read.Table.Derived || len(upstream) == 0 && (!read.Table.Model || read.Table.Column(read.Column) == nil)
	settled := false
	unlikely := p.unlikelyOwners(upstream)
	for _, up := range slices.Backward(upstream) {
		if up.Table.Model && !up.Table.Open() && up.Table.Column(up.Column) == nil {
			continue // a source that may be this model has a column that the model lacks
		}
		if unlikely[up.Ref().Fold()] {
			continue
		}
		// No catalog lists the columns behind a star, so only their readers lead to them.
		if !up.Table.Derived || up.Table.Column(up.Column) == nil && p.guess(up.Read).Class != "" {
			p.Read(up.Read)
		}
		if guess.Class != "" && up.Use == resolver.UseOutput {
			carries = carries || startsValue(up.Read) && !hides(up.Function) && !hides(up.OnField.First())
			settled = settled || p.settles(up.Read, guess)
		}
	}
	if carries && !settled {
		p.propose(read, guess)
	}
}

// startsValue reports whether a column may hold something that comes from no other. Of any other, its sources say whether it is hashed.
func startsValue(read resolver.Read) bool {
	return !read.Table.Derived || !isExplained(read.Table, columnOf(read))
}

// hides reports whether a function leaves nothing of one person's value to see.
func hides(function string) bool {
	for _, part := range []string{"md5", "sha", "hash", "fingerprint", "hmac", "digest"} {
		if strings.Contains(function, part) {
			return true
		}
	}
	return slices.Contains([]string{"sum", "avg", "count", "length", "len"}, function)
}

// settles reports whether a column upstream of another leaves nothing to add by the guess for that one:
// its own class follows the value down, or it is known to be a thing's, as a school's address is in any model.
func (p *Proposer) settles(up resolver.Read, below Guess) bool {
	column := columnOf(up)
	guess := p.guess(up)
	switch {
	case column.Class != "", guess.Held(), p.guess(resolver.Read{Table: up.Table, Column: up.Column}).Held(), guess.Class != "" && !below.Held():
		return true
	case below.Confidence == High && below.Reason == fromName: // as in owner AS guardian_email
		return false
	}
	return guess.Class == below.Class && below.Confidence < High || p.guesser(up.Table).ofThing(column)
}

// fieldOf returns the field that a read takes out of a stored column that has no class, or "".
func fieldOf(read resolver.Read) string {
	if c := read.Table.Column(read.Column); read.Table.Derived || c != nil && (c.Class != "" || c.Guess != "") {
		return ""
	}
	return strings.Join(read.Field.Keys(), ".")
}

// refOf names a field as the catalog does, as in doc.ssn.
func refOf(read resolver.Read) resolver.Ref {
	if field := fieldOf(read); field != "" {
		return read.Table.Ref(read.Column + "." + field)
	}
	return read.Ref()
}

// columnOf returns what is known of the column or the field that is read.
func columnOf(read resolver.Read) resolver.Column {
	column := resolver.Column{Name: read.Column}
	if c := read.Table.Column(read.Column); c != nil {
		column = *c
	}
	field := resolver.Column{Name: fieldOf(read)}
	if field.Name == "" {
		return column
	}
	for _, listed := range column.Fields {
		if strings.HasPrefix(field.Name+".", listed.Name+".") {
			field.Class = listed.Class
			field.Tags = listed.Tags
		}
	}
	return FieldAsColumn(read.Column, field)
}

// FieldAsColumn names a field by its last two keys, of which the first says whose it is.
func FieldAsColumn(column string, field resolver.Column) resolver.Column {
	keys := append([]string{column}, resolver.FieldPath(field.Name).Keys()...)
	field.Name = strings.Join(keys[len(keys)-2:], ".")
	return field
}

func (p *Proposer) guesser(table *resolver.Table) *Guesser {
	key := table.Key()
	if p.guessers[key] == nil {
		p.guessers[key] = For(table)
	}
	return p.guessers[key]
}

func (p *Proposer) guess(read resolver.Read) Guess {
	if p.guesses == nil {
		p.guessers = map[resolver.Ref]*Guesser{}
		p.guesses = map[resolver.Ref]Guess{}
		p.proposed = map[resolver.Ref]bool{}
		p.visited = map[resolver.Ref]bool{}
	}
	if read.Table.System || strings.Contains(read.Column, resolver.AnyColumn) {
		return Guess{}
	}
	key := refOf(read).Fold()
	guess, known := p.guesses[key]
	if known {
		return guess
	}
	g, column := p.guesser(read.Table), columnOf(read)
	guess = g.fromTag(column)
	if guess.Class == "" {
		guess = g.Guess(column)
	}
	p.guesses[key] = guess
	return guess
}

func (p *Proposer) propose(read resolver.Read, guess Guess) {
	// A partition has its parent's rules.
	if guess.Class == "" || columnOf(read).Class != "" || p.inherits(read) {
		return
	}
	key := refOf(read).Fold()
	if !p.proposed[key] {
		p.proposed[key] = true
		p.Proposals = append(p.Proposals, Proposal{refOf(read), guess, read.Table.Open() || read.Table.Model || read.Table.Scripted})
	}
}

func (p *Proposer) inherits(read resolver.Read) bool {
	return slices.ContainsFunc(read.Table.Parents, func(name resolver.Ref) bool {
		parent := p.Catalog.Table(name)
		return parent != nil && parent.Column(read.Column) != nil
	})
}
