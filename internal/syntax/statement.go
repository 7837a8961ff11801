package syntax

func (p *parser) statement() Stmt {
	switch p.key {
	case "create":
		return p.create()
	case "insert", "update", "delete", "merge", "replace":
		if p.has[multiInsert] && (among(p.peek(1), "all first") || among(p.peek(2), "all first") && p.peek(1) == "overwrite") {
			return p.multiInsert()
		}
		return p.modification().(Stmt)
	}
	return p.query()
}
func (p *parser) createOther(int32, *Create) Stmt { p.unsupported("this statement"); return nil }
func (p *parser) execute() Stmt                   { p.unsupported("this statement"); return nil }
func (p *parser) metaCommand() Stmt               { p.unsupported("this statement"); return nil }
func (p *parser) clientVariable() Expr            { p.unsupported("this statement"); return nil }
