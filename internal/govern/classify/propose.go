package classify

import (
	"slices"
	"strings"

	"github.com/govlint/govlint/internal/sql/resolver"
)

// A Proposal is a guessed class for a column.
type Proposal struct {
	Ref   resolver.Ref `json:"ref"`
	Class string       `json:"class"`
	// Open is set when the table may have columns that the catalog does not list.
	Open bool `json:"-"`
}

// A Proposer gathers proposals for the columns that have no class. Rules follow a value through views and
// models, so it proposes a class where the value first shows, and not again downstream.
type Proposer struct {
	Catalog   *resolver.Catalog
	Proposals []Proposal

	seen map[resolver.Ref]bool
}

// Table looks at every column of a table.
func (p *Proposer) Table(t *resolver.Table) {
	for _, c := range t.Columns {
		p.Read(resolver.Read{Table: t, Column: c.Name})
	}
}

// Read looks at a column that SQL names, which the catalog need not list, and at those that it comes from.
func (p *Proposer) Read(read resolver.Read) {
	if !read.Table.Derived {
		p.propose(read)
		return
	}
	read.Use = resolver.UseOutput
	read.Transform = resolver.Transform{}
	upstream := p.Catalog.Expand(read)
	// A column that only counts or steers by others holds none of their data.
	carries := len(upstream) == 0 && !read.Table.Model
	covered := false
	for _, up := range slices.Backward(upstream) {
		if !up.Table.Derived {
			p.propose(up.Read)
		}
		if up.Use == resolver.UseOutput {
			carries, covered = true, covered || classOf(up.Read) != "" || guessFor(up.Read) != ""
		}
	}
	if carries && !covered {
		p.propose(read)
	}
}

func classOf(read resolver.Read) string {
	if c := read.Table.Column(read.Column); c != nil {
		return c.Class
	}
	return ""
}

func guessFor(read resolver.Read) string {
	if read.Table.System || strings.Contains(read.Column, resolver.AnyColumn) {
		return ""
	}
	var column resolver.Column
	if c := read.Table.Column(read.Column); c != nil {
		column = *c
	}
	if sensitiveTag(column) != "" { // a person has said that it is sensitive, and the name may say how
		if class := Guess(read.Table.Name, read.Column, ""); class != "" {
			return class
		}
		return tagged
	}
	return Guess(read.Table.Name, read.Column, column.Type)
}

func (p *Proposer) propose(read resolver.Read) {
	// A partition has its parent's rules.
	if len(read.Table.Parents) > 0 && p.inherits(read) {
		return
	}
	class := guessFor(read)
	if class == "" || classOf(read) != "" {
		return
	}
	ref := read.Ref()
	key := ref.Fold()
	if p.seen == nil {
		p.seen = map[resolver.Ref]bool{}
	}
	if !p.seen[key] {
		p.seen[key], p.Proposals = true, append(p.Proposals, Proposal{ref, class, read.Table.Open()})
	}
}

func (p *Proposer) inherits(read resolver.Read) bool {
	return slices.ContainsFunc(read.Table.Parents, func(name resolver.Ref) bool {
		parent := p.Catalog.Table(name)
		return parent != nil && parent.Column(read.Column) != nil
	})
}
