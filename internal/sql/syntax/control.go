package syntax

import (
	"slices"
	"strings"
)

// A control is what the warehouse itself does to protect a table: a mask, a row policy or the like.

const policyKinds = "masking|aggregation|projection|join|privacy|rls"

// removals are the phrases by which ALTER TABLE takes a control off.
var removals = []string{
	"unset|drop " + policyKinds + " policy", "drop [all] row access policy|policies", "drop row filter", "drop mask|masked", "unset secure",
	"disable row level security", "no force row level security", "row level security off", "masking off",
	"data_policies|policy_tags = [ ]", "data_policies|policy_tags|privacy_policy = null", "security_invoker|security_barrier = false|off|0",
	"reset ( security_invoker|security_barrier",
}

// control reads a statement that is about a control. It gives nil for anything else.
func (p *parser) control() Stmt {
	start := p.at.Start
	kind := p.key
	switch {
	case p.noise("drop [row] [access] policy", "drop|detach "+policyKinds+" policy", "drop all row access policies"):
		p.removePolicy(start)
	case p.noise("drop|alter security policy"):
		p.securityPolicy(start, kind)
	case p.noise("unset tag on column", "drop sensitivity classification from"):
		for ok := true; ok; ok = p.accept(",") {
			p.exposeColumn(start, Untagged, p.constantObjectName())
		}
	case p.noise("security label on column", "security label for <word> on column"):
		column := p.constantObjectName()
		if p.noise("is null") || (p.key == "is" && p.ahead(1).kind == tString && p.low[p.ahead(1).start:p.ahead(1).end] == "'not masked'") {
			p.exposeColumn(start, Untagged, column)
		}
	case p.acceptPair("alter", "tag"):
		from := p.i
		p.skipHarmlessRest()
		if p.passedPhrase(from, "unset masking policy") {
			p.expose(Exposure{Span: p.from(start), Kind: Unmasked})
		}
	case p.noise("alter authorization on"):
		p.changeOwner(start)
	case p.noise("attach masking policy"):
		return p.attachMask(start)
	default:
		return nil
	}
	return p.harmlessRest(start, kind)
}

func (p *parser) exposeColumn(start int32, kind ExposureKind, column Name) {
	if last := len(column) - 1; last > 0 {
		p.expose(Exposure{Span: p.from(start), Kind: kind, Name: column[:last], Columns: column[last:]})
	}
}

// removePolicy reads the name of a policy and the tables that it is taken off.
// Without CASCADE, the engines drop a policy that names no table only once it is attached to none.
func (p *parser) removePolicy(start int32) {
	masks := p.peek(-2) == "masking"
	p.acceptPair("if", "exists")
	for !p.endsRest() && !among(p.key, "on cascade") {
		p.skipHarmless()
	}
	switch {
	case p.accept("on"):
		for _, o := range p.protectedObjects() {
			p.expose(Exposure{Span: p.from(start), Kind: Unprotected, Name: o.name, Level: o.level})
		}
	case !p.accept("cascade"):
	case masks:
		p.expose(Exposure{Span: p.from(start), Kind: Unmasked})
	default:
		p.expose(Exposure{Span: p.from(start), Kind: Unfiltered})
	}
}

// protectedObjects reads the tables, or the schema or catalog, that a policy is on.
func (p *parser) protectedObjects() []object {
	level := TableLevel
	if among(p.key, "table schema catalog") && isName(p.ahead(1)) && !among(p.peek(1), "cascade restrict") {
		level = levelOf(p.key)
		p.next()
	}
	objects, _ := p.objectList(level)
	return objects
}

// securityPolicy reads a policy that holds the row filters of any number of tables, from its name.
func (p *parser) securityPolicy(start int32, kind string) {
	p.acceptPair("if", "exists")
	from := p.i
	for !p.endsInertRest() {
		if !p.noise("drop|alter filter|block predicate") {
			p.skipInert(p.skipHarmless)
			continue
		}
		for !p.accept("on") {
			p.skipHarmless()
		}
		if table := p.constantObjectName(); table != nil {
			p.expose(Exposure{Span: p.from(start), Kind: Unprotected, Name: table})
		}
	}
	if kind == "drop" || p.passedPhrase(from, "state = off") {
		p.expose(Exposure{Span: p.from(start), Kind: Unfiltered})
	}
}

// changeOwner reads what follows ALTER AUTHORIZATION ON.
func (p *parser) changeOwner(start int32) {
	level := levelOf(p.key)
	if !p.noise("object|schema|database ::") && p.peek(1) != "to" && p.peek(1) != "." {
		return
	}
	name := p.constantObjectName()
	if p.accept("to") && name != nil {
		p.exposeOwner(start, level, name)
	}
}

func (p *parser) exposeOwner(start int32, level Level, name Name) {
	if role, ok := p.roleName(); ok {
		p.expose(Exposure{Span: p.from(start), Kind: Owned, Level: level, Name: name, Role: role})
	}
}

// attachMask reads "policy ON t (a) USING (b)", by which the column a can show the column b.
func (p *parser) attachMask(start int32) Stmt {
	p.objectName()
	p.expect("on")
	x := &Alter{Name: p.objectName()}
	masked := p.columnPaths()
	if p.accept("using") {
		inputs := p.columnPaths()
		if value := p.otherColumns(inputs, masked); value != nil {
			x.Actions = []Alteration{{Span: p.from(start), Kind: Rewrite, Column: ColumnDef{Name: masked[0], Value: value}}}
		}
	}
	p.skipHarmlessRest()
	x.Span = p.from(start)
	return x
}

// columnPaths reads (a, b.field, 'constant'), and gives the columns.
func (p *parser) columnPaths() (columns []Ident) {
	for _, x := range p.exprGroup() {
		Walk(x, func(n Node) bool {
			switch n := n.(type) {
			case *ColumnRef:
				columns = append(columns, n.Name[0])
			case *Subquery, *Dynamic, *Star:
				p.refuse(n.Pos(), "only columns and constants are supported here")
			}
			return true
		})
	}
	return columns
}

// otherColumns gives the inputs of a mask that are not among the columns that it hides, as one value, or nil.
func (p *parser) otherColumns(inputs, masked []Ident) Expr {
	hidden := map[string]bool{}
	for _, column := range masked {
		hidden[column.Key] = true
	}
	var others []Expr
	for _, column := range inputs {
		if !hidden[column.Key] {
			others = append(others, &ColumnRef{Span: column.Span, Name: Name{column}})
		}
	}
	if others == nil || masked == nil {
		return nil
	}
	return p.opOf(inputs[0].Start, OpTuple, others)
}

// maskInputs reads "MASKING POLICY p USING (a, b)" or "MASK f USING COLUMNS (b)", if that is there.
// The mask may return any of its inputs in place of the column.
func (p *parser) maskInputs(column Ident) (others Expr, found bool) {
	if !p.noise("masking policy") && (p.key != "mask" || !isName(p.ahead(1)) || !among(p.peek(2), ". using") || !p.accept("mask")) {
		return nil, false
	}
	p.constantObjectName()
	if !p.noise("using [columns]") {
		return nil, true
	}
	return p.otherColumns(p.columnPaths(), []Ident{column}), true
}

// passedPhrase reports whether one of the phrases is among the tokens from an index up to the current one.
func (p *parser) passedPhrase(from int, phrases ...string) bool {
	for n := from - p.i; n < 0; n++ {
		for _, phrase := range phrases {
			if p.phraseAt(n, phrase) {
				return true
			}
		}
	}
	return false
}

// alterPolicyBody reads ALTER of a policy that is attached elsewhere, from its name.
// A body that is a bare name or TRUE lets everything through.
func (p *parser) alterPolicyBody(start int32, lifted ExposureKind) Stmt {
	var body []Expr
	for !p.endsRest() {
		if !p.anyPhrase(&body, "set body -> <expr>", "using ( <expr> )") {
			p.skipHarmless()
		}
	}
	at := p.from(start)
	if body == nil {
		return &Harmless{Span: at, Kind: "alter"}
	}
	if _, bare := body[0].(*ColumnRef); bare || isTrue(body[0]) {
		p.expose(Exposure{Span: at, Kind: lifted})
	}
	// The parameters are declared where the policy is created, so any name outside a query is one.
	r := &Routine{Span: at, Body: &Block{Span: at, Values: body}}
	Walk(body[0], func(n Node) bool {
		if ref, ok := n.(*ColumnRef); ok && len(ref.Name) == 1 {
			r.Params = append(r.Params, ref.Name[0])
		}
		return true
	})
	return r
}

// passedEveryone reports whether a string from an index on names all users.
func (p *parser) passedEveryone(from int) bool {
	return slices.ContainsFunc(p.toks[from:p.i], func(t token) bool {
		return t.kind == tString && slices.Contains(p.script.dialect.everyone, strings.ToLower(p.decode(p.quotation(t), nil)))
	})
}

func isTrue(x Expr) bool {
	word, ok := x.(*Literal)
	return ok && word.Kind == Word && word.Value == "true"
}

// policy reads a row or masking policy, from the word POLICY.
func (p *parser) policy(start int32, kind string) Stmt {
	p.next()
	p.noise("if not exists", "if exists")
	name := p.objectName()
	switch {
	case p.accept("on"):
		return p.rowPolicy(start, kind)
	case among(p.key, "as with") && p.peek(1) == "(":
		p.next()
		r := &Routine{Name: name}
		p.parameters(r)
		if p.key == "as" || (isName(p.tok) && p.peek(1) == "using") { // an alias for the row
			p.accept("as")
			r.Params = append(r.Params, p.ident())
		}
		var values []Expr
		p.phrases(&values, "returns <type>", "-> <expr>", "using ( <expr> )")
		p.skipHarmlessRest()
		r.Span = p.from(start)
		r.Body = &Block{Span: r.Span, Values: values}
		return r
	}
	return p.harmlessRest(start, kind)
}

// rowPolicy reads a policy on one table, from the table's name, as a query with its conditions.
func (p *parser) rowPolicy(start int32, kind string) Stmt {
	table := p.namedTable()
	from := p.i
	var filters, checks []Expr
	for !p.endsDefinition() {
		switch {
		case p.phraseAt(0, "for select|insert|update|delete") && (among(p.peek(2), "to using with") || p.ahead(2).kind <= tSemicolon):
			p.advance(2)
		case p.phrase(&filters, "using ( <expr> )"), p.phrase(&checks, "with check ( <expr> )"):
		default:
			p.skipHarmless()
		}
	}
	at := p.from(start)
	opensAll := filters != nil && isTrue(filters[0]) && !p.passedPhrase(from, "as restrictive", "for insert|update|delete") &&
		(!p.passedPhrase(from, "to") || p.passedPhrase(from, "to public") || p.passedEveryone(from))
	if opensAll {
		p.expose(Exposure{Span: at, Kind: Unfiltered, Name: table.Name})
	} else if kind == "alter" && !p.phraseAt(from-p.i, "rename to") {
		p.expose(Exposure{Span: at, Kind: Unprotected, Name: table.Name})
	}
	filters = append(filters, checks...)
	if filters == nil {
		return &Harmless{Span: at, Kind: kind}
	}
	one := SelectItem{Span: at, Expr: p.literal(start, Number, "1")}
	s := &Select{Span: at, Items: []SelectItem{one}, From: []Table{table}, Where: p.opOf(start, OpOr, filters)}
	return p.wrapped(start, "policy", &Query{Span: at, Body: s})
}
