package enforce

import (
	"slices"
	"strings"

	"github.com/govlint/govlint/internal/sql/syntax"
)

// A scope is the FROM clause of one SELECT. It finds the stand-in that a column belongs to, where that is certain.
type scope struct {
	*rewriter
	sources []source
	joins   []join
}

// A join is one link of a chain of joins that starts at an offset.
type join struct {
	syntax.Join
	chainStart int32
}

// A source is one table, CTE, subquery or function of a FROM clause.
type source struct {
	alias syntax.Ident
	// mention is nil unless the source is a table whose columns keep their names.
	mention *mention
}

// A slot is one column of one mention. The zero slot is none.
type slot struct {
	mention *mention
	column  *liveColumn
}

func (r *rewriter) scopeOf(block *syntax.Select) *scope {
	sc := &scope{rewriter: r}
	for _, table := range block.From {
		sc.add(table)
	}
	return sc
}

func (sc *scope) add(table syntax.Table) {
	switch t := table.(type) {
	case *syntax.Joined:
		sc.add(t.First)
		for _, link := range t.Joins {
			sc.add(link.Table)
			sc.joins = append(sc.joins, join{link, t.First.Pos().Start})
		}
	case *syntax.TableName:
		src := source{alias: (&mention{node: t}).alias()}
		if len(t.Alias.Columns) == 0 {
			src.mention = sc.byNode[t]
		}
		sc.sources = append(sc.sources, src)
	case *syntax.Derived:
		sc.sources = append(sc.sources, source{alias: t.Alias.Name})
	case *syntax.TableFunc:
		alias := t.Alias.Name
		if alias.Key == "" && len(t.Calls) > 0 {
			alias = t.Calls[0].Name.Last()
		}
		sc.sources = append(sc.sources, source{alias: alias})
	default:
		sc.sources = append(sc.sources, source{})
	}
}

// find returns the slot that an expression names, if it is a bare column of one of the scope's stand-ins.
func (sc *scope) find(e syntax.Expr) slot {
	ref, ok := e.(*syntax.ColumnRef)
	if !ok {
		return slot{}
	}
	name := ref.Name.Last()
	if len(ref.Name) > 1 {
		return sc.slotIn(sc.named(ref.Name[len(ref.Name)-2]), name)
	}
	merged := false
	for _, join := range sc.joins {
		if join.Natural || slices.ContainsFunc(join.Using, func(key syntax.Ident) bool { return key.Key == name.Key }) {
			merged = true
			if join.Kind != syntax.InnerJoin && join.Kind != syntax.LeftJoin {
				return slot{}
			}
		}
	}
	// Unless USING merges it with the leftmost, a name that two sources have is the engine's error.
	for _, src := range sc.sources {
		if found := sc.slotIn(src.mention, name); found.column != nil || merged && src.mention == nil {
			return found
		}
	}
	return slot{}
}

// named returns the mention that alone has an alias, or nil.
func (sc *scope) named(alias syntax.Ident) *mention {
	matches := func(src source) bool { return sc.exact(src.alias) == sc.exact(alias) }
	i := slices.IndexFunc(sc.sources, matches)
	if i < 0 || slices.ContainsFunc(sc.sources[i+1:], matches) {
		return nil
	}
	return sc.sources[i].mention
}

func (sc *scope) slotIn(m *mention, name syntax.Ident) slot {
	if m == nil {
		return slot{}
	}
	for _, column := range sc.standIns[m.table].columns {
		if column.Name == sc.exact(name) || !sc.isPostgres() && strings.EqualFold(column.Name, name.Name) {
			return slot{m, column}
		}
	}
	return slot{}
}
