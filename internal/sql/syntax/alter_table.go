package syntax

import "strings"

// harmlessActions start the actions of ALTER TABLE that show none of the table's rows.
const harmlessActions = "add drop alter modify change rename set unset reset enable disable owner cluster recluster suspend resume refresh force no not of " +
	"replica validate check nocheck with without rebuild split merge truncate coalesce reorganize remove optimize analyze repair discard import upgrade " +
	"convert default character charset collate engine auto_increment comment algorithm lock order row row_format partition recover touch concatenate " +
	"compact clustered skewed replace create write sync options masking depends tablespace secondary_load secondary_unload schedule authorization " +
	"swap append attach detach inherit"

// harmlessProcedures are those of ALTER TABLE ... EXECUTE that only tidy the table.
const harmlessProcedures = "optimize optimize_manifests expire_snapshots remove_orphan_files drop_extended_stats rollback_to_snapshot"

// copyingActions are the phrases by which the table's rows come to be kept in another place too.
var copyingActions = []string{"history_table =", "remote_data_archive = on"}

func (p *parser) alterRelation(start int32, view bool) Stmt {
	p.acceptPair("if", "exists")
	if p.key == "all" {
		return p.harmlessRest(start, "alter")
	}
	name := p.targetName()
	if view && (p.key == "as" || p.key == "(" || (p.key == "with" && p.has[optionalSemicolons])) {
		return p.relation(start, &Create{Name: name, View: true})
	}
	x := &Alter{Name: name}
	p.script.subject = name
	known := p.atKnownAction()
	adding := false
	for ok := true; ok; ok = p.accept(",") {
		at := p.at.Start
		from := p.i
		before := len(x.Actions)
		// Some dialects write ADD or DROP once for several columns.
		adding = p.accept("add") || (adding && !p.has[onlyTables] && !p.has[indexHints] && !among(p.key, "drop alter rename"))
		switch {
		case adding:
			p.addColumns(x)
		case p.phraseAt(0, "column|constraint if exists"):
			p.dropColumns(x)
		default:
			p.alteration(x)
		}
		p.restOfAction(x, from)
		p.exposeAction(p.from(at), name, from)
		x.Reorders = x.Reorders || p.peek(-1) == "first" || p.peek(-2) == "after"
		for i := before; i < len(x.Actions); i++ {
			x.Actions[i].Span = p.from(at)
		}
	}
	x.Span = p.from(start)
	if !known && x.Actions == nil {
		p.expose(Exposure{Span: x.Span, Kind: Unread, Name: name})
	}
	return x
}

func (p *parser) atKnownAction() bool {
	return among(p.key, harmlessActions) ||
		p.peek(1) == "=" ||
		p.endsDefinition() ||
		(p.key == "execute" && among(p.peek(1), harmlessProcedures))
}

// restOfAction passes over what remains of the action that starts at an index.
func (p *parser) restOfAction(x *Alter, from int) {
	verb := p.peek(from - p.i)
	next := p.peek(from - p.i + 1)
	// After a comma, a word that starts no action continues a list of columns.
	aboutColumns := among(verb, "drop alter modify change rename cluster order") || among(next, "constraint check foreign primary unique index key nocheck") ||
		(p.peek(from-p.i-1) == "," && next != "=" && !among(verb, harmlessActions))
	column := p.actionColumn(from)
	for !p.endsElement() {
		inputs, masks := p.maskInputs(column)
		switch {
		case masks:
			x.Actions = appendRewrite(x.Actions, ColumnDef{Name: column, Value: inputs})
		case p.key == "(" && p.peek(-1) == verb && among(verb, "alter modify") && !p.atQueryGroup():
			p.columnActions(x)
		case aboutColumns:
			p.skipHarmless()
		default:
			p.skip()
		}
	}
}

// columnActions reads ALTER (COLUMN a ..., COLUMN b ...), from its parenthesis.
func (p *parser) columnActions(x *Alter) {
	outer := p.enter()
	p.next()
	for ok := true; ok; ok = p.accept(",") {
		p.restOfAction(x, p.i)
	}
	p.expect(")")
	p.leave(outer)
}

// actionColumn gives the column that the action at an index is about, if it is about one.
func (p *parser) actionColumn(from int) Ident {
	n := from - p.i
	for _, words := range []string{"alter modify change", "(", "column"} {
		if among(p.peek(n), words) {
			n++
		}
	}
	if name, _ := p.nameAt(n); name != nil && !among(p.peek(n), "set unset add drop") {
		return name[0]
	}
	return Ident{}
}

// exposeAction records what the action from an index on does to the table's controls, or to where its rows are kept.
func (p *parser) exposeAction(at Span, table Name, from int) {
	column := p.actionColumn(from)
	switch {
	case p.passedPhrase(from, removals...):
		p.expose(Exposure{Span: at, Kind: Unprotected, Name: table})
	case p.passedPhrase(from, copyingActions...):
		p.expose(Exposure{Span: at, Kind: Copied, Name: table})
	case column.Key != "" && p.passedPhrase(from, "unset tag|tags"):
		p.expose(Exposure{Span: at, Kind: Untagged, Name: table, Columns: []Ident{column}})
	}
}

func (p *parser) addColumns(x *Alter) {
	if !p.acceptAny("column columns") && (p.atConstraint() ||
		(among(p.key, "partition default row search data aggregation projection storage system") && !among(p.peek(1), "int integer text varchar string")) ||
		(p.key == "if" && p.peek(3) == "partition")) {
		return
	}
	p.noise("if not exists")
	grouped := p.accept("(")
	for ok := true; ok; ok = grouped && p.accept(",") {
		column := p.columnDef()
		x.Actions = append(x.Actions, Alteration{Kind: AddColumn, Column: column})
		x.Actions = appendRewrite(x.Actions, ColumnDef{Name: column.Name, Value: column.MaskInputs})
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
	case p.noise("swap with", "append from", "switch [partition] [<const>] to", "exchange partition <word> with table",
		"convert partition <word> to table", "convert table"):
		add(RenameTable)
	case p.noise("[set] owner to", "set authorization"):
		p.exposeOwner(p.at.Start, TableLevel, x.Name)
	case p.phraseAt(0, "set location <string>"): // the folder may be another table's
		p.advance(2)
		folder := &Literal{Span: p.at, Kind: String}
		folder.Value = strings.TrimRight(p.stringValue(), "/")
		p.expose(Exposure{Span: folder.Span, Kind: Unread, Name: NameInText(folder), Subject: x.Name})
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
		old := p.label()
		column := p.columnDef()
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
		p.noise("set", "merge range")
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
	if !p.acceptAny("column columns") && (p.atConstraint() || (among(p.key, "partition check default row all clustering search feature") && !p.endsItem(1))) {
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
