package resolver

import (
	"fmt"
	"slices"

	"github.com/govlint/govlint/internal/sql/syntax"
)

// A withClause is the CTEs of one WITH.
type withClause struct {
	parent    *withClause
	outer     *scope
	recursive bool
	byName    map[string]*cte
	// open is the CTE whose body is being resolved.
	open *cte
}

type cte struct {
	def      *syntax.CTE
	with     *withClause
	namesake *cte // an earlier one whose name differs at most in letter case
	// rel is nil until the CTE is resolved or, if it is recursive, until its first arm is.
	rel     *relation
	started bool
	// borrows are the table names in its body that mean something outside it. See captured.
	borrows []borrowed
}

type borrowed struct {
	name syntax.Ident
	cte  *cte // nil for a table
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
	r.cteDepth++
	if r.cteDepth > syntax.MaxDepth {
		panic(limitError("its CTEs are nested more than 1,000 deep"))
	}
	var self *cte
	if c.with.recursive || r.naming.ImplicitRecursion {
		self = c
	}
	around, open := r.ctes, c.with.open
	r.ctes = c.with
	c.with.open = c
	c.rel = r.cteRelation(c.def, r.namedQuery(c.with.outer, c.def.Query, self))
	r.ctes = around
	c.with.open = open
	r.cteDepth--
}

// cteRelation applies a CTE's column list, SEARCH and CYCLE to its query's result.
func (r *resolver) cteRelation(def *syntax.CTE, rel *relation) *relation {
	rows := rel.rows
	rel = r.renamed(rel, def.Columns)
	if len(def.Adds) == 0 {
		rel.rows = rows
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

// cteNamed returns the columns of the CTE that a table name means, or nil.
func (r *resolver) cteNamed(name syntax.Ident) *relation {
	c := r.findCTE(name)
	if r.naming.CTEsCapture {
		r.checkCapture(name, c)
	}
	if c == nil {
		return nil
	}
	return c.rel
}

func (r *resolver) findCTE(name syntax.Ident) *cte {
	var loose *cte
	for with := r.ctes; with != nil; with = with.parent {
		for c := with.byName[name.Key]; c != nil; c = c.namesake {
			exact := r.sameAlias(c.def.Name, name)
			if exact && with.recursive && r.naming.ForwardCTEs {
				r.resolveCTE(c)
			}
			if c.rel != nil && exact {
				r.doubt(loose, name)
				return c
			}
			if loose == nil && c.rel != nil {
				loose = c
			}
		}
	}
	// Whether letter case matters is often a server setting. If it does, a table is meant.
	if loose != nil && len(r.catalog.named(name.Key)) > 0 {
		r.doubt(loose, name)
		return nil
	}
	return loose
}

// doubt takes all of a CTE to be shown, when name passes it over for a difference in case that some servers ignore.
func (r *resolver) doubt(c *cte, name syntax.Ident) {
	if c != nil && (r.naming.ExactTableAliases || !sameButForASCIICase(c.def.Name.Name, name.Name)) {
		r.useColumns(c.rel.columns, UseOutput)
		if c.rel.rows != nil {
			c.rel.rows.use()
		}
	}
}

// checkCapture reports a use of the CTE c under an inner WITH that redefines a name in c's
// body. The engine then reads the inner CTE, or the table behind it, against the standard.
func (r *resolver) checkCapture(name syntax.Ident, c *cte) {
	for with := r.ctes; with != nil; with = with.parent {
		if with.open != nil {
			with.open.borrows = append(with.open.borrows, borrowed{name, c})
		}
		if c == nil {
			continue
		}
		if with == c.with {
			return
		}
		if taken, ok := r.captured(c, with); ok {
			r.problem(Unresolved, name.Span, fmt.Sprintf("%s reads %q, which an inner WITH defines again; the engine may take either", name.Name, taken),
				"Give the inner CTE another name.")
		}
	}
}

// captured finds a name that inner defines, and that c or a CTE behind it takes from outside.
func (r *resolver) captured(c *cte, inner *withClause) (string, bool) {
	seen := map[*cte]bool{c: true}
	for queue := []*cte{c}; len(queue) > 0; queue = queue[1:] {
		r.spend(len(queue[0].borrows))
		for _, b := range queue[0].borrows {
			if inner.byName[b.name.Key] != nil {
				return b.name.Name, true
			}
			if b.cte != nil && !seen[b.cte] {
				seen[b.cte] = true
				queue = append(queue, b.cte)
			}
		}
	}
	return "", false
}
