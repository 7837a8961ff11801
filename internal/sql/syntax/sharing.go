package syntax

const sharing = "replication or sharing of tables"

// atSharing reports whether the kind of object here sends whole tables to other servers or accounts.
func (p *parser) atSharing() bool {
	return among(p.key, "publication subscription share datashare listing") ||
		p.phraseAt(0, "replication|failover|availability group") || p.phraseAt(0, "external|organization listing")
}

// share reads CREATE or ALTER of such an object, from its kind.
func (p *parser) share(start int32, kind string) Stmt {
	p.next()
	p.acceptAny("group listing")
	p.noise("if [not] exists")
	p.constantObjectName()
	narrows := among(p.key, "owner rename drop remove suspend disable unpublish unset") || p.phraseAt(0, "set owner|comment|tag")
	if kind == "alter" && narrows {
		return p.inertRest(start, kind, p.skipHarmless)
	}
	first := len(p.script.exposures)
	p.inertRest(start, kind, p.skip)
	for i := first; i < len(p.script.exposures); i++ {
		if e := &p.script.exposures[i]; e.Kind == Unread {
			e.Kind = Shared
		}
	}
	return &Opaque{Span: p.from(start), What: sharing}
}

// replications are the phrases by which a database or a schema is kept in step with one elsewhere.
var replications = []string{"enable replication|failover", "as replica of", "add replica|secondary", "set partner|hadr ="}

// containerEnd makes the statement about a database or a schema whose options were skipped from an index on.
func (p *parser) containerEnd(start int32, kind string, from int) Stmt {
	if p.passedPhrase(from, replications...) {
		return &Opaque{Span: p.from(start), What: sharing}
	}
	return &Harmless{Span: p.from(start), Kind: kind}
}
