package syntax

func (p *parser) alter() Stmt {
	from := p.i
	s := p.alterObject()
	// A setting of the server, a database or a role holds for later sessions.
	if _, harmless := s.(*Harmless); harmless && p.passedPhrase(from, "standard_conforming_strings") && !p.phraseAt(-1, "on|true|default|standard_conforming_strings") {
		return &Opaque{Span: s.Pos(), What: "a setting that changes how later SQL is read"}
	}
	return s
}

func (p *parser) alterObject() Stmt {
	start := p.at.Start
	p.next()
	for p.has[delimiterCommand] && among(p.key, "algorithm definer sql") && p.createModifier(&Create{}) {
		continue
	}
	view := p.key == "view"
	switch {
	case p.noise(relationKinds):
		return p.alterRelation(start, view)
	case p.atSharing():
		return p.share(start, "alter")
	case among(p.key, "role user group"):
		return p.role(start, "alter")
	case p.has[optionalSemicolons] && among(p.key, "function procedure proc trigger"):
		return p.createOther(start, &Create{})
	case among(p.key, "function procedure routine aggregate macro"):
		return p.alterRoutine(start)
	case among(p.key, "schema database namespace catalog") && (p.key != "catalog" || p.has[formatTables]):
		return p.alterContainer(start)
	case p.acceptPair("default", "privileges"):
		return p.defaultPrivileges(start)
	case p.key == "session" && p.has[stages]:
		return p.alterSession(start)
	case among(p.key, "task alert dataset") || (p.key == "event" && p.has[delimiterCommand]):
		return p.scheduled(start, "as do action")
	case p.key == "policy":
		return p.policy(start, "alter")
	case p.noise("masking policy"):
		return p.alterPolicyBody(start, Unmasked)
	case p.noise("row access policy", "rls policy"):
		return p.alterPolicyBody(start, Unfiltered)
	case p.acceptAny("pipe cortex semantic agent snowflake aggregation projection join model"):
		p.noise("search service", "view|policy|monitor")
		p.skipOwnName()
		return p.inertRest(start, "alter", p.skip)
	}
	return p.otherObject(start, "alter")
}

func (p *parser) alterSession(start int32) Stmt {
	from := p.i
	s := p.harmlessRest(start, "alter")
	if p.passedPhrase(from, "search_path") {
		return &Opaque{Span: p.from(start), What: "a change of the search path"}
	}
	return s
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
		return p.inertRest(start, "alter", p.skipHarmless)
	}
	return p.borrowedName(start, name)
}

func (p *parser) alterContainer(start int32) Stmt {
	database := p.key == "database" || p.key == "catalog"
	p.next()
	p.acceptPair("if", "exists")
	if p.acceptPair("audit", "specification") {
		return p.auditSpecification(start, "alter")
	}
	if !isName(p.tok) || p.phraseAt(0, "role <word> rename|set|unset") {
		return p.inertRest(start, "alter", p.skipHarmless)
	}
	name := p.objectName()
	switch {
	case p.noise("rename to", "modify name ="):
		p.objectName()
		return &Relocate{Span: p.from(start), Name: name, Database: database}
	case p.acceptPair("swap", "with"):
		other := p.objectName()
		at := p.from(start)
		return &Block{
			Span: at,
			Body: []Stmt{
				&Relocate{Span: at, Name: name, Database: database},
				&Relocate{Span: at, Name: other, Database: database},
			},
		}
	case p.accept("transfer"):
		p.noise("<word> ::", "xml schema collection ::")
		table := p.objectName()
		return &Alter{Span: p.from(start), Name: table, Actions: []Alteration{{Span: p.from(start), Kind: MoveTable, To: name}}}
	}
	from := p.i
	p.inertRest(start, "alter", p.skip)
	return p.containerEnd(start, "alter", from)
}
