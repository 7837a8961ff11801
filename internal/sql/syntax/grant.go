package syntax

import (
	"slices"
	"strings"
)

// A privilege is one entry of the list after GRANT: a right, or a role.
type privilege struct {
	words   []string // in lower case, without quotes
	columns []Ident
}

// An object is what a grant or a policy is on. Without a name, it is every table.
type object struct {
	name    Name
	level   Level
	columns []Ident
	// container is set for a schema or a database itself, rather than for the tables in it.
	container bool
}

const maxGrants = 100_000

// readerRoles are the engines' own roles that read every table.
const readerRoles = "pg_read_all_data db_datareader db_owner"

// grant reads GRANT, REVOKE or DENY.
func (p *parser) grant() Stmt { return p.grantWithin(nil) }

// grantWithin is grant where ON TABLES means those of some schemas, as under ALTER DEFAULT PRIVILEGES.
func (p *parser) grantWithin(schemas []object) Stmt {
	start := p.at.Start
	kind := p.key
	p.next()
	privileges := p.privileges()
	if kind != "grant" {
		p.accept("from")
		return p.harmlessRest(start, kind)
	}
	hasObject := p.key != "to"
	objects, unknown := p.grantedObjects(schemas)
	for !p.accept("to") {
		p.skipHarmless()
	}
	roles, shares := p.grantees()
	at := p.from(start)
	if len(privileges)*len(roles)*max(len(objects), 1) > maxGrants {
		p.refuse(at, "this grant has more than the limit of 100,000 combinations of a privilege, an object and a role")
	}
	for _, privilege := range privileges {
		for _, role := range roles {
			if hasObject {
				p.exposeGrant(at, privilege, objects, role)
			} else {
				p.exposeWideGrant(at, privilege, role)
			}
		}
	}
	switch {
	case shares:
		for _, o := range objects {
			if slices.ContainsFunc(privileges, privilege.reads) {
				p.expose(Exposure{Span: at, Kind: Shared, Name: o.name, Level: o.level})
			}
		}
		return &Opaque{Span: at, What: sharing}
	case unknown && slices.Contains(roles, everyone):
		return &Opaque{Span: at, What: "a grant to everyone on an object that is named at run time"}
	}
	return &Harmless{Span: at, Kind: kind}
}

// privileges reads up to ON, TO or FROM. Its words are keywords such as SELECT and UPDATE, and start no statement.
func (p *parser) privileges() []privilege {
	list := []privilege{{}}
	for !among(p.key, "on to from") && !p.atScopedGrant() {
		last := &list[len(list)-1]
		switch {
		case p.noise("load from s3"):
		case p.accept(","):
			list = append(list, privilege{})
		case p.key == "(" && isName(p.ahead(1)) && among(p.peek(2), ", )"):
			last.columns = p.identList()
		case p.key == "(":
			p.options()
		case p.tok.kind == tWord || p.tok.kind == tQuoted || p.tok.kind == tString:
			last.words = append(last.words, p.aliasName().Key)
		default:
			p.inertOption()
		}
	}
	return list
}

func (p *parser) atScopedGrant() bool { return p.key == "for" && p.peek(2) == "in" }

func (v privilege) is(list string) bool { return len(v.words) > 0 && among(v.words[0], list) }

// reads reports whether the privilege is that of reading rows, by name.
func (v privilege) reads() bool {
	if len(v.words) == 0 {
		return false
	}
	if role, ok := strings.CutPrefix(v.words[0], "roles/"); ok {
		return !strings.Contains(role, "metadata") && !strings.HasSuffix(role, "user")
	}
	return (v.is("select read") && (len(v.words) == 1 || v.words[1] == "all")) || strings.HasPrefix(v.words[0], "projects/")
}

// grantedObjects reads the tables, schemas or databases after ON. It leaves objects of other kinds,
// and reports whether some name is given only at run time.
func (p *parser) grantedObjects(schemas []object) (objects []object, unknown bool) {
	level := TableLevel
	switch {
	case p.noise("for tables in", "on all|future [materialized|dynamic|external|iceberg|event|hybrid] tables|views|streams in"):
		level = levelOf(p.key)
		p.next()
		return p.objectList(level)
	case p.acceptPair("on", "tables"):
		return schemas, false
	case !p.accept("on"):
		return nil, false
	case p.key == "account" && p.has[accountGrants]:
		return nil, false
	case p.noise("* . *", "*", "metastore"):
		return []object{{level: DatabaseLevel}}, false
	case among(p.key, "schema database catalog") && !among(p.peek(1), "to . , ("):
		level = levelOf(p.key)
		if p.key == "database" && p.has[databasesAreSchemas] {
			level = SchemaLevel
		}
		p.next()
		p.accept("::")
		objects, unknown = p.objectList(level)
		for i := range objects {
			objects[i].container = true
		}
		return objects, unknown
	case p.peek(1) != "to" && p.noise(relationKinds, "object ::", "stream"):
	case p.tok.kind == tWord && (p.peek(1) == "::" || (p.peek(1) != "to" && p.ahead(1).kind != tSymbol)):
		return nil, false // a function, a warehouse and the like
	}
	return p.objectList(level)
}

func (p *parser) objectList(level Level) (objects []object, unknown bool) {
	for ok := true; ok; ok = p.accept(",") {
		o := object{name: p.constantObjectName(), level: level}
		if p.acceptPair(".", "*") {
			o.level = SchemaLevel
		}
		if p.key == "(" && isName(p.ahead(1)) && among(p.peek(2), ", )") {
			o.columns = p.identList()
		}
		if o.name == nil {
			unknown = true
		} else {
			objects = append(objects, o)
		}
	}
	return objects, unknown
}

// constantObjectName reads a name, or gives nil for one that is made at run time.
// Of ${catalog}.sales.orders it gives the known end.
func (p *parser) constantObjectName() (name Name) {
	switch {
	case p.atSubstitution():
		size := p.substitutionSize()
		p.advance(size)
		const threeParts = 5 // in tokens
		for n := -1; n > -size && n >= -threeParts && p.peek(n-1) == "." && isName(p.ahead(n)); n -= 2 {
			name, _ = p.nameAt(n)
		}
		return name
	case p.key == "identifier" && p.peek(1) == "(" && p.has[nameFunction]:
		name, _ = p.nameFunction()
		return name
	case !isName(p.tok) && p.key != ".":
		return nil
	}
	return p.objectName()
}

// grantees reads what follows TO, and reports whether one of them is a share or another account.
func (p *parser) grantees() (roles []string, shares bool) {
	listing := true
	for first := true; !p.endsRest(); first = false {
		switch {
		case listing && (first || p.accept(",")):
			if among(p.key, "share datashare recipient namespace account") && !p.endsItem(1) && p.peek(1) != "with" && !p.has[optionalSemicolons] {
				shares = true
			} else if p.peek(1) == "policy" { // a policy may look rows up, and shows none
				listing = false
			} else if role, ok := p.roleName(); ok {
				roles = append(roles, role)
			}
		case p.noise("with grant option"):
			listing = false
		default:
			listing = listing && !among(p.key, "with for require")
			p.skipHarmless()
		}
	}
	return roles, shares
}

// roleName reads a role or a user, unless it is known only at run time.
func (p *parser) roleName() (role string, ok bool) {
	if !p.has[optionalSemicolons] && !p.endsItem(1) && p.peek(1) != "with" {
		p.noise("database|application role", "role|user|group|application")
	}
	switch {
	case p.tok.kind == tString:
		role = p.stringLabel().Key
	case p.atSubstitution(), !isName(p.tok), p.tok.class&valueWord != 0:
		return "", false
	default:
		name := p.constantObjectName()
		if name == nil {
			return "", false
		}
		role = name.Last().Key
	}
	if p.has[typedGrantees] { // "group:finance@example.com"
		role = role[strings.IndexByte(role, ':')+1:]
	}
	if role == "" || slices.Contains(p.script.dialect.everyone, role) {
		return everyone, true
	}
	return role, true
}

// exposeGrant records what one privilege on some objects gives to a role.
func (p *parser) exposeGrant(at Span, v privilege, objects []object, role string) {
	for _, o := range objects {
		e := Exposure{Span: at, Name: o.name, Level: o.level, Columns: o.columns, Role: role}
		// In some engines, all rights on a schema are only those of using it and creating in it.
		reachesTables := !o.container || p.has[inheritedGrants]
		switch {
		case v.reads(), v.is("all control") && reachesTables:
			e.Kind = Granted
		case !reachesTables:
			continue
		case v.is("insert update delete truncate modify"):
			e.Kind = GrantedWrites
		case v.is("ownership"):
			e.Kind = Owned
		case v.is("unmask"):
			e.Kind = Unmasked
		default:
			continue
		}
		if v.columns != nil {
			e.Columns = v.columns
		}
		p.expose(e)
		if v.is("all control") {
			e.Kind = GrantedWrites
			p.expose(e)
		}
	}
}

// exposeWideGrant records a grant without ON: of a role, or of a privilege on the whole database.
func (p *parser) exposeWideGrant(at Span, v privilege, role string) {
	switch {
	case len(v.words) == 0:
	case v.is("select control unmask all"):
		p.exposeGrant(at, v, []object{{level: DatabaseLevel}}, role)
	case slices.Equal(v.words, []string{"ignore", "rls"}):
		p.expose(Exposure{Span: at, Kind: Unfiltered, Role: role})
	default:
		p.exposeMembership(at, v.words[len(v.words)-1], role)
	}
}

func (p *parser) exposeMembership(at Span, parent, role string) {
	if among(parent, readerRoles) {
		p.expose(Exposure{Span: at, Kind: Granted, Level: DatabaseLevel, Role: role})
	} else {
		p.expose(Exposure{Span: at, Kind: Delegated, Role: role, Parent: parent})
	}
}

// defaultPrivileges reads what follows ALTER DEFAULT PRIVILEGES. It counts as a grant on today's tables, since jobs rebuild them.
func (p *parser) defaultPrivileges(start int32) Stmt {
	schemas := []object{{level: DatabaseLevel}}
	for p.key != "grant" && p.key != "revoke" {
		if p.acceptPair("in", "schema") {
			schemas, _ = p.objectList(SchemaLevel)
		} else {
			p.inert()
		}
	}
	if opaque, ok := p.grantWithin(schemas).(*Opaque); ok {
		return opaque
	}
	return &Harmless{Span: p.from(start), Kind: "alter"}
}

// role reads CREATE or ALTER of a role or a user, from that word.
func (p *parser) role(start int32, kind string) Stmt {
	p.next()
	p.noise("if [not] exists")
	name, named := p.roleName()
	for !p.endsInertRest() {
		switch {
		case named && p.noise("add member|user"):
			if member, ok := p.roleName(); ok {
				p.exposeMembership(p.from(start), name, member)
			}
		case named && p.noise("in role|group"):
			for ok := true; ok; ok = p.accept(",") {
				p.exposeMembership(p.from(start), p.label().Key, name)
			}
		case named && p.accept("bypassrls"):
			p.expose(Exposure{Span: p.from(start), Kind: Unfiltered, Role: name})
		default:
			p.skipInert(p.skipHarmless)
		}
	}
	return &Harmless{Span: p.from(start), Kind: kind}
}
