package syntax

// A Node is a Stmt, a Body, a Table or an Expr.
type Node interface{ Pos() Span }

// Walk calls visit for n and, unless visit returns false, for all that n holds.
// A node that stands in two places, such as the FROM of a multi-table insert, is visited in each.
func Walk(n Node, visit func(Node) bool) { walker(visit).node(n) }

type walker func(Node) bool

func (w walker) node(n Node) {
	if n == nil || !w(n) {
		return
	}
	if x, ok := n.(Expr); ok {
		w.expr(x)
	} else if t, ok := n.(Table); ok {
		w.table(t)
	} else if b, ok := n.(Body); ok {
		w.body(b)
	} else {
		w.stmt(n)
	}
}

func each[T Node](w walker, lists ...[]T) {
	for _, list := range lists {
		for _, n := range list {
			w.node(n)
		}
	}
}

func (w walker) nodes(list ...Node) { each(w, list) }

func (w walker) query(q *Query) {
	if q != nil {
		w.node(q)
	}
}

func (w walker) items(list []SelectItem) {
	for i := range list {
		if list[i].Assign != nil {
			w.node(list[i].Assign)
		}
		w.node(list[i].Expr)
	}
}

func (w walker) window(x *Window) { each(w, x.PartitionBy, x.OrderBy, x.Frame) }

func (w walker) assignments(list []Assignment) {
	for _, a := range list {
		if a.Variable != nil {
			w.node(a.Variable)
		}
		each(w, a.Indexes)
		w.node(a.Value)
	}
}

func (w walker) returning(r *Returning) {
	if r != nil {
		w.items(r.Items)
	}
}

func (w walker) expr(x Expr) {
	switch x := x.(type) {
	case *Star:
		w.node(x.Of)
		w.items(x.Replace)
	case *Op:
		each(w, x.Args)
	case *Call:
		each(w, x.Args, x.OrderBy, x.Within)
		w.node(x.Filter)
		if x.Over != nil {
			w.window(x.Over)
		}
	case *Named:
		w.node(x.Value)
	case *Cast:
		w.node(x.X)
		each(w, x.With)
	case *Case:
		w.node(x.Operand)
		for _, when := range x.Whens {
			w.nodes(when.Cond, when.Then)
		}
		w.node(x.Else)
	case *Subquery:
		w.query(x.Query)
	case *Field:
		w.node(x.X)
	case *Lambda:
		w.node(x.Body)
	case *Interval:
		w.node(x.Value)
	case *Dynamic:
		each(w, x.Args)
	}
}

func (w walker) table(t Table) {
	switch t := t.(type) {
	case *TableName:
		each(w, t.With, t.Keys)
	case *Derived:
		w.query(t.Query)
	case *Report:
		w.query(t.Of)
	case *TableFunc:
		each(w, t.Calls)
	case *Joined:
		w.node(t.First)
		for i := range t.Joins {
			w.nodes(t.Joins[i].Table, t.Joins[i].Match, t.Joins[i].On)
		}
	case *Pivot:
		w.node(t.Table)
		w.items(t.Aggregates)
		each(w, t.For, t.GroupBy)
		w.items(t.In)
		w.node(t.Default)
	case *Unpivot:
		w.node(t.Table)
		each(w, t.In)
	case *MatchRecognize:
		w.node(t.Table)
		w.items(t.Measures)
		each(w, t.PartitionBy, t.OrderBy, t.Defines)
	}
}

func (w walker) body(b Body) {
	switch b := b.(type) {
	case *Query:
		if b.With != nil {
			for i := range b.With.CTEs {
				w.query(b.With.CTEs[i].Query)
			}
		}
		w.node(b.Body)
		each(w, b.OrderBy, b.Limit)
		for _, pipe := range b.Pipes {
			w.query(pipe.Query)
		}
	case *Select:
		w.items(b.Items)
		each(w, b.From)
		w.nodes(b.Where, b.Having, b.Qualify)
		each(w, b.DistinctOn, b.Connect, b.GroupBy)
		for i := range b.Windows {
			w.window(&b.Windows[i])
		}
	case *SetOp:
		w.node(b.First)
		for _, arm := range b.Arms {
			w.node(arm.Body)
		}
	case *Values:
		each(w, b.Rows...)
	case *DynamicPivot:
		w.node(b.Table)
		w.items(b.Using)
		each(w, b.On, b.GroupBy)
	default:
		w.modification(b)
	}
}

func (w walker) modification(b Body) {
	switch b := b.(type) {
	case *Insert:
		w.node(b.Target)
		w.query(b.Source)
		each(w, b.Conflict)
		w.assignments(b.Set)
		w.node(b.Where)
		w.returning(b.Returning)
	case *Update:
		w.node(b.Target)
		w.assignments(b.Set)
		each(w, b.From)
		w.node(b.Where)
		each(w, b.OrderBy, b.Limit)
		w.returning(b.Returning)
	case *Delete:
		each(w, b.Targets, b.From)
		w.node(b.Where)
		each(w, b.OrderBy, b.Limit)
		w.returning(b.Returning)
	case *Merge:
		w.nodes(b.Target, b.Source, b.On)
		for _, a := range b.Actions {
			w.node(a.Cond)
			w.assignments(a.Set)
			each(w, a.Values)
			if a.All != nil {
				w.node(a.All)
			}
		}
		w.returning(b.Returning)
	}
}

func (w walker) stmt(s Node) {
	switch s := s.(type) {
	case *MultiInsert:
		for _, t := range s.Targets {
			w.nodes(t.When, t.Table)
			each(w, t.Values)
		}
		w.query(s.Source)
	case *Create:
		for i := range s.Columns {
			w.nodes(s.Columns[i].Value, s.Columns[i].MaskInputs)
		}
		w.query(s.Query)
	case *Alter:
		for i := range s.Actions {
			w.node(s.Actions[i].Column.Value)
		}
	case *Wrapped:
		w.node(s.Stmt)
		each(w, s.Args)
	case *Execute:
		each(w, s.Args)
	case *Assign:
		w.node(s.Value)
	case *Block:
		each(w, s.Conds, s.Values)
		w.query(s.Rows)
		each(w, s.Body)
	case *Routine:
		w.node(s.Body)
	case *Opaque:
		each(w, s.Args)
	}
}
