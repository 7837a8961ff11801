package syntax

func (p *parser) alter() Stmt {
	start := p.at.Start
	p.next()
	for p.has[delimiterCommand] && among(p.key, "algorithm definer sql") && p.createModifier(&Create{}) {
		continue
	}
	view := p.key == "view"
	switch {
	case p.noise(relationKinds):
		return p.alterRelation(start, view)
	case p.has[optionalSemicolons] && among(p.key, "function procedure proc trigger"):
		return p.createOther(start, &Create{})
	case among(p.key, "function procedure routine aggregate macro"):
		return p.alterRoutine(start)
	case among(p.key, "schema database namespace catalog") && (p.key != "catalog" || p.has[formatTables]):
		return p.alterContainer(start)
	case p.acceptPair("default", "privileges"):
		for p.key != "grant" && p.key != "revoke" {
			p.inert()
		}
		p.grant()
		return &Harmless{Span: p.from(start), Kind: "alter"}
	case p.key == "session" && p.has[stages] && p.mentions("search_path"):
		return p.opaque("a change of the search path")
	case among(p.key, "task alert dataset") || p.key == "event" && p.has[delimiterCommand]:
		return p.scheduled(start, "as do")
	case among(p.key, "publication subscription share datashare") && !p.mentions("owner"):
		return p.opaque("replication or sharing of tables")
	case p.key == "policy":
		return p.policy(start)
	case !among(p.key, inertObjects) && !among(p.key, "trigger rule stream pipe cortex semantic agent snowflake listing aggregation projection join rls masking row model publication subscription share datashare"):
		p.expected("a kind of object, such as TABLE or VIEW")
	}
	return p.inertRest(start, "alter")
}

// mentions reports whether a word occurs in the rest of the statement. It is not for batches, whose end is far.
func (p *parser) mentions(word string) bool {
	for n := 0; p.ahead(n).kind > tSemicolon && !p.has[optionalSemicolons]; n++ {
		if p.peek(n) == word {
			return true
		}
	}
	return false
}

// inertRest passes over DDL that reads no data. Its own SET and DROP start no statement.
func (p *parser) inertRest(start int32, kind string) Stmt {
	for !p.endsDefinition() || p.has[optionalSemicolons] && p.atAlterAction() {
		p.skip()
	}
	return &Harmless{Span: p.from(start), Kind: kind}
}

func (p *parser) atAlterAction() bool {
	return p.key == "set" && p.ahead(1).kind != tVariable || p.key == "rollback" || p.key == "merge" && p.peek(1) == "range" ||
		among(p.key, "drop alter") && among(p.peek(1), "member column constraint filter block file value all (") ||
		among(p.key, "insert update delete") && among(p.peek(-1), "after before")
}

func (p *parser) alterRoutine(start int32) Stmt {
	p.next()
	p.acceptPair("if", "exists")
	name := p.objectName()
	p.noise("<options>")
	switch {
	case p.acceptPair("rename", "to"):
		name = p.objectName()
	case p.acceptPair("set", "schema"):
		name = Name{p.ident(), name.Last()}
	default:
		return p.inertRest(start, "alter")
	}
	return &Routine{Span: p.from(start), Name: name, Borrowed: true, Body: &Block{Span: p.from(start)}}
}

func (p *parser) alterContainer(start int32) Stmt {
	database := p.key == "database" || p.key == "catalog"
	p.next()
	p.acceptPair("if", "exists")
	if !isName(p.tok) {
		return p.inertRest(start, "alter")
	}
	name := p.objectName()
	switch {
	case p.noise("rename to", "modify name ="):
		p.objectName()
		return &Relocate{Span: p.from(start), Name: name, Database: database}
	case p.acceptPair("swap", "with"):
		other := p.objectName()
		at := p.from(start)
		return &Block{Span: at, Body: []Stmt{&Relocate{Span: at, Name: name, Database: database}, &Relocate{Span: at, Name: other, Database: database}}}
	case p.accept("transfer"):
		p.noise("<word> ::")
		table := p.objectName()
		return &Alter{Span: p.from(start), Name: table, Actions: []Alteration{{Span: p.from(start), Kind: MoveTable, To: name}}}
	}
	return p.inertRest(start, "alter")
}

func (p *parser) alterRelation(start int32, view bool) Stmt {
	p.acceptPair("if", "exists")
	if p.key == "all" {
		return p.harmlessRest(start, "alter")
	}
	name := p.targetName()
	if view && (p.key == "as" || p.key == "(" || p.key == "with" && p.has[optionalSemicolons]) {
		return p.relation(start, &Create{Name: name, View: true})
	}
	x := &Alter{Name: name}
	adding := false
	for ok := true; ok; ok = p.accept(",") {
		at := p.at.Start
		before := len(x.Actions)
		// Some dialects write ADD once for several columns.
		if p.accept("add") || adding && !p.has[onlyTables] && !p.has[indexHints] && !among(p.key, "drop alter rename") {
			adding = true
			p.addColumns(x)
		} else {
			adding = false
			p.alteration(x)
		}
		p.restOfElement()
		x.Reorders = x.Reorders || p.peek(-1) == "first" || p.peek(-2) == "after"
		for i := before; i < len(x.Actions); i++ {
			x.Actions[i].Span = p.from(at)
		}
	}
	x.Span = p.from(start)
	return x
}

func (p *parser) addColumns(x *Alter) {
	if !p.acceptAny("column columns") && (p.atConstraint() ||
		among(p.key, "partition default row search data aggregation projection storage system") && !among(p.peek(1), "int integer text varchar string") ||
		p.key == "if" && p.peek(3) == "partition") {
		return
	}
	p.noise("if not exists")
	grouped := p.accept("(")
	for ok := true; ok; ok = grouped && p.accept(",") {
		x.Actions = append(x.Actions, Alteration{Kind: AddColumn, Column: p.columnDef()})
	}
	if grouped {
		p.expect(")")
	}
}

func (p *parser) alteration(x *Alter) {
	add := func(kind AlterKind) { x.Actions = append(x.Actions, Alteration{Kind: kind, To: p.objectName()}) }
	switch {
	case p.accept("drop"):
		p.dropColumns(x)
	case p.noise("rename constraint|index|key|partition"):
	case p.noise("rename to|as"), p.key == "rename" && p.peek(1) != "column" && p.peek(2) != "to" && p.accept("rename"):
		add(RenameTable)
	case p.noise("rename [column]"):
		p.acceptPair("if", "exists")
		column := p.name()[0]
		p.expect("to")
		x.Actions = append(x.Actions, Alteration{Kind: RenameColumn, Column: ColumnDef{Name: column}, To: Name{p.label()}})
	case p.noise("swap with", "append from", "switch [partition] [<const>] to", "exchange partition <word> with table"):
		add(RenameTable)
	case p.acceptPair("set", "schema"):
		add(MoveTable)
	case p.acceptPair("attach", "partition"):
		add(Adopt)
	case p.accept("inherit"):
		add(Inherit)
	case p.noise("no inherit", "detach partition"):
		add(Disown)
	case p.key == "change" && p.has[indexHints]:
		p.noise("change [column]")
		old, column := p.label(), p.columnDef()
		if old.Key != column.Name.Key {
			x.Actions = append(x.Actions, Alteration{Kind: RenameColumn, Column: ColumnDef{Name: old}, To: Name{column.Name}})
		}
		x.Actions = appendRewrite(x.Actions, column)
	case p.key == "modify" && p.has[indexHints]:
		p.noise("modify [column]")
		x.Actions = appendRewrite(x.Actions, p.columnDef())
	case p.noise("alter [column]"):
		p.alterColumn(x)
	case p.acceptPair("with", "check"), p.acceptPair("with", "nocheck"):
		if p.accept("add") {
			p.addColumns(x)
		}
	default:
		p.accept("set")
	}
}

func appendRewrite(actions []Alteration, column ColumnDef) []Alteration {
	if column.Value == nil {
		return actions
	}
	return append(actions, Alteration{Kind: Rewrite, Column: column})
}

func (p *parser) alterColumn(x *Alter) {
	if !isName(p.tok) {
		return
	}
	column := ColumnDef{Name: p.label()}
	switch {
	case p.noise("[set] [data] type"):
		if p.key != "using" {
			column.Type = p.dataType()
		}
		p.noise("collate <name>")
		column.Value = p.clause("using")
	case p.noise("set expression as"):
		column.Value = p.expr()
	case p.has[indexHints] && p.peek(2) == "(" && p.acceptPair("set", "default"):
		p.defaultValue(&column)
	}
	p.acceptAny("set drop")
	x.Actions = appendRewrite(x.Actions, column)
}

func (p *parser) dropColumns(x *Alter) {
	if !p.acceptAny("column columns") && (p.atConstraint() || among(p.key, "partition check default row all clustering search feature") && !p.endsItem(1)) {
		p.noise("constraint if exists")
		return
	}
	p.acceptPair("if", "exists")
	p.oneOrList(func() {
		if name := p.name(); len(name) == 1 && p.key != "(" {
			x.Actions = append(x.Actions, Alteration{Kind: DropColumn, Column: ColumnDef{Name: name[0]}})
		}
	})
}
