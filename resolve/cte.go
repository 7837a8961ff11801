package resolve

import (
	"slices"

	"github.com/govlint/govlint/internal/syntax"
)

// A withClause is the CTEs of one WITH.
type withClause struct {
	parent    *withClause
	outer     *scope
	recursive bool
	byName    map[string]*cte
}

type cte struct {
	def      *syntax.CTE
	with     *withClause
	namesake *cte // an earlier one whose name differs at most in letter case
	// rel is nil until the CTE is resolved or, if it is recursive, until its first arm is.
	rel     *relation
	started bool
}

// defineCTEs resolves each CTE once, whether or not anything reads it.
func (r *resolver) defineCTEs(outer *scope, with *syntax.With) {
	clause := &withClause{parent: r.ctes, outer: outer, recursive: with.Recursive, byName: make(map[string]*cte, len(with.CTEs))}
	r.ctes = clause
	all := make([]cte, len(with.CTEs))
	for i := range with.CTEs {
		def := &with.CTEs[i]
		all[i] = cte{def: def, with: clause, namesake: clause.byName[def.Name.Key]}
		clause.byName[def.Name.Key] = &all[i]
	}
	for i := range all {
		r.resolveCTE(&all[i])
	}
}

func (r *resolver) resolveCTE(c *cte) {
	if c.started {
		return
	}
	c.started = true
	if r.cteDepth++; r.cteDepth > syntax.MaxDepth {
		panic(limitError("its CTEs are nested more than 1,000 deep"))
	}
	var self *cte
	if c.with.recursive || r.naming.ImplicitRecursion {
		self = c
	}
	around := r.ctes
	r.ctes = c.with
	c.rel = r.cteRelation(c.def, r.namedQuery(c.with.outer, c.def.Query, self))
	r.ctes = around
	r.cteDepth--
}

// cteRelation applies a CTE's column list, SEARCH and CYCLE to its query's result.
func (r *resolver) cteRelation(def *syntax.CTE, rel *relation) *relation {
	rel = r.renamed(rel, def.Columns)
	if len(def.Adds) == 0 {
		return rel
	}
	sc := &scope{sources: []source{{rel: rel}}}
	path := r.add(function("row", changes, def.Adds[0].Span))
	for _, name := range def.By {
		key := r.columnRef(sc, syntax.Name{name}, name.Span)
		r.feed(path, key, UseOutput)
		r.use(key, UseFilter)
	}
	columns := slices.Clip(rel.columns)
	for _, name := range def.Adds {
		columns = append(columns, column{name: name, item: name.Span, value: path})
	}
	return &relation{columns: columns}
}

// cteNamed returns the CTE that a table name means, or nil.
func (r *resolver) cteNamed(name syntax.Ident) *relation {
	var loose *relation
	for with := r.ctes; with != nil; with = with.parent {
		for c := with.byName[name.Key]; c != nil; c = c.namesake {
			exact := r.sameAlias(c.def.Name, name)
			if exact && with.recursive && r.naming.ForwardCTEs {
				r.resolveCTE(c)
			}
			if c.rel != nil && exact {
				return c.rel
			}
			if loose == nil {
				loose = c.rel
			}
		}
	}
	// Whether letter case matters is often a server setting. If it does, a table is meant.
	if loose != nil && len(r.catalog.named(name.Key)) > 0 {
		return nil
	}
	return loose
}
