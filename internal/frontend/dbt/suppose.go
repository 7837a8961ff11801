package dbt

import (
	"cmp"
	"slices"
	"strings"

	"github.com/govlint/govlint/internal/frontend"
	"github.com/govlint/govlint/internal/frontend/dbt/compile"
	"github.com/govlint/govlint/internal/frontend/jinja"
	"github.com/govlint/govlint/internal/govern/rule"
)

// A run can flip a boolean variable, and give an environment variable or the target's name another value than
// the one that is printed. What only such a run adds to a node is marked as supposed, and ordinary SQL never sees it.

// addVariants renders the node's code, and adds the columns of each text that is not in seen.
// It returns what else could be supposed, and whether a text depends on a variable with no value.
func (a *analysis) addVariants(given compile.Suppositions, seen map[string]bool) (met compile.Suppositions, doubtful bool) {
	n := a.node
	met = a.compiler.Render(n.Node, n.Code, given, a, func(v *compile.Variant) bool {
		doubtful = doubtful || strings.Contains(v.Text, jinja.UnknownText) || strings.Contains(v.When, "var(")
		if a.absent != nil {
			v.Unlikely = true
			v.When = strings.TrimSuffix("a source has no column "+a.absent[0]+" and "+v.When, " and ")
		}
		key := strings.Join(append([]string{v.Text}, v.Queries...), ";")
		if a.admit(v) && !seen[key] {
			seen[key] = true
			a.addVariant(v)
		}
		if a.supposing {
			a.setAside(v)
		} else if a.absent != nil && a.fault != nil && (a.fault.Raised || n.failedInSQL) { // dbt could not build it without them
			a.fault = nil
			n.failedInSQL = false
		}
		return a.going()
	})
	return met, doubtful
}

// addSupposed adds what the node's code gives in other runs, and what it takes from those of its parents.
func (a *analysis) addSupposed(met compile.Suppositions, seen map[string]bool) {
	own := a.node.Supposed
	a.supposing = true
	defer func() { a.supposing = false }()
	if own == nil && slices.ContainsFunc(a.parents, (*Node).hasSupposedColumns) {
		clear(seen) // the same text may give more columns
		further, _ := a.addVariants(nil, seen)
		met = met.Join(further)
	}
	compile.EachSupposition(met, func(given compile.Suppositions) (compile.Suppositions, bool) {
		if !a.going() {
			return nil, false
		}
		further, _ := a.addVariants(own.Join(given), seen)
		return further, true
	})
}

// setAside keeps the fault of a supposed variant from making the node unknown.
func (a *analysis) setAside(v *compile.Variant) {
	if a.fault != nil && len(a.needs) == 0 {
		a.node.noteSupposedFault(a.fault, v.Supposed)
	}
	a.fault = nil
	a.node.failedInSQL = false
}

// noteSupposedFault keeps a fault unless dbt would fail in that run too. So it is taken to where a placeholder breaks the SQL.
func (n *Node) noteSupposedFault(fault *frontend.Fault, given compile.Suppositions) {
	if len(given) == 0 || fault.Raised || fault.Rule == rule.UnresolvedName || !given.OnlySwitches() && !fault.AnyTable && !fault.AnyColumn {
		return
	}
	own := *fault
	if !strings.Contains(own.Message, given.String()) {
		own.Message += ", when " + given.String()
	}
	n.SupposedFault = cmp.Or(n.SupposedFault, &own)
}

// seesSupposed reports whether the SQL that is being resolved can read supposed columns.
func (a *analysis) seesSupposed() bool { return a.supposing || a.node.Supposed != nil }

func (n *Node) hasSupposedColumns() bool { return n.shape != n.fullShape }

// addColumn adds a column that a variant gives.
func (a *analysis) addColumn(name string, v *compile.Variant) *Column {
	existing := a.node.Column(name)
	c := a.node.add(name)
	if existing == nil && a.supposing {
		c.Supposed = true
		c.When = v.Supposed.String()
	}
	return c
}
