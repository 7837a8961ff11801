package python

import (
	"path"
	"slices"
	"strings"

	"github.com/govlint/govlint/internal/frontend/python/pyast"
)

// Most of a program has nothing to do with SQL. Following starts only from code that, going by names and imports,
// holds SQL, calls a database, or calls other code that does.

// A caller is a function or a module's top level, and its module.
type caller struct {
	module   *module
	function *pyast.Function
}

// A definition is a name in a module.
type definition struct {
	module *module
	name   string
}

// A nearness finds the code that may have to do with SQL.
type nearness struct {
	program *program
	// callers lists the code that calls each name, and aliases the other names that are given to it.
	callers map[string][]caller
	aliases map[string][]definition
	imports map[*module][]*module
	// sees holds, for a module, those whose names it may call.
	sees  map[*module]map[*module]bool
	queue []definition
	seen  map[definition]bool
}

// findNearSQL fills the program's nearFunctions and nearModules.
func (p *program) findNearSQL() {
	n := &nearness{
		program: p,
		callers: map[string][]caller{},
		aliases: map[string][]definition{},
		imports: map[*module][]*module{},
		sees:    map[*module]map[*module]bool{},
		seen:    map[definition]bool{},
	}
	for _, m := range p.inOrder {
		n.index(m)
	}
	for i := 0; i < len(n.queue); i++ { //nolint:intrange // the queue grows on the way
		defined := n.queue[i]
		reaches := func(from *module) bool {
			return from.mentionsSQL && p.methods[defined.name] != nil || n.maySee(from, defined.module)
		}
		for _, c := range n.callers[defined.name] {
			if !p.nearFunctions[c.function] && reaches(c.module) {
				n.add(c)
			}
		}
		for _, alias := range n.aliases[defined.name] {
			if reaches(alias.module) {
				n.define(alias)
			}
		}
	}
}

func (n *nearness) index(m *module) {
	hasSigns := m.importsDriver || m.mentionsSQL || slices.ContainsFunc(n.importsOf(m), func(other *module) bool { return other.mentionsSQL })
	callsDatabase := func(name string) bool { return isDatabaseCall(name) || hasSigns && mayBeDatabaseCall(name) }
	if m.isNotebook {
		n.program.nearModules[m] = true
	}
	for _, code := range m.code {
		if code == nil {
			continue
		}
		for _, alias := range code.Aliases {
			n.aliases[alias.Name] = append(n.aliases[alias.Name], definition{m, alias.As})
			if callsDatabase(alias.Name) {
				n.define(definition{m, alias.As})
			}
		}
		for _, f := range slices.Concat(code.Functions, []*pyast.Function{{Calls: code.Calls}}) {
			for _, name := range f.Calls {
				if list := n.callers[name]; len(list) == 0 || list[len(list)-1].function != f {
					n.callers[name] = append(list, caller{m, f})
				}
			}
			isTopLevel := f.Name == ""
			if m.mentionsSQL && (isTopLevel || mentionsSQL(m.text[f.Span.Start:f.Span.End])) || slices.ContainsFunc(f.Calls, callsDatabase) {
				n.add(caller{m, f})
			}
		}
	}
}

func (n *nearness) add(c caller) {
	n.program.nearFunctions[c.function] = true
	n.program.nearModules[c.module] = true
	name := c.function.Name
	if !strings.HasPrefix(name, "__") {
		n.define(definition{c.module, name})
	}
	if strings.HasPrefix(name, "__") || name == "execute" { // whoever makes an object may run it
		n.define(definition{c.module, c.function.Class})
	}
}

func (n *nearness) define(d definition) {
	if d.name != "" && !n.seen[d] {
		n.seen[d] = true
		n.queue = append(n.queue, d)
	}
}

// importsOf lists the modules of the project that one imports.
func (n *nearness) importsOf(m *module) []*module {
	if found, known := n.imports[m]; known {
		return found
	}
	var found []*module
	for _, code := range m.code {
		if code == nil {
			continue
		}
		for _, one := range code.Imports {
			name := one.From
			if one.From == "" && one.Level == 0 {
				name = one.Name
			}
			if at, ok := n.program.resolve(m, name, one.Level); ok {
				found = append(found, n.program.moduleAt(at), n.program.moduleAt(path.Join(at, one.Name)))
			}
		}
	}
	found = slices.DeleteFunc(found, func(other *module) bool { return other == nil })
	n.imports[m] = slices.Compact(found)
	return n.imports[m]
}

// maySee reports whether a module may call what another defines. A package passes names on, and so does a subclass.
func (n *nearness) maySee(from, other *module) bool {
	if n.sees[from] == nil {
		seen := map[*module]bool{from: true}
		var visit func(m *module, steps int)
		visit = func(m *module, steps int) {
			for _, next := range n.importsOf(m) {
				isNew := !seen[next]
				seen[next] = true
				if steps == 0 || isNew && path.Base(next.file.Path) == "__init__.py" {
					visit(next, steps+1)
				}
			}
		}
		visit(from, 0)
		n.sees[from] = seen
	}
	return n.sees[from][other] || from.isNotebook
}

// isDatabaseCall reports whether a call of a name may be a database's, with no other sign of one.
func isDatabaseCall(name string) bool {
	return name == "execute" || name == "sql" || name == "query" || name == "raw" ||
		slices.Contains(databaseOnly, name) || slices.Contains(tableReaders, name) || isOperator(name)
}

// mayBeDatabaseCall reports whether a call of a name may be given SQL, where there is some about.
func mayBeDatabaseCall(name string) bool {
	return slices.Contains(databaseMethods, name) || name == "expand" || name == "option" || hasPart(name, "sql", "query", "exec", "fetch")
}

func hasPart(name string, parts ...string) bool {
	name = strings.ToLower(name)
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(name, part) })
}

// mentionsSQL reports whether code names a file of SQL, or has a string or a line that starts as a statement does.
func mentionsSQL(code string) bool {
	if strings.Contains(code, "SELECT ") {
		return true
	}
	code = strings.ToLower(code)
	if strings.Contains(code, ".sql") {
		return true
	}
	for _, verb := range []string{"select", "insert into", "delete from", "merge into", "update", "create", "copy"} {
		for rest := code; ; {
			before, after, found := strings.Cut(rest, verb)
			if !found {
				break
			}
			rest = after
			before = strings.TrimRight(before, " \t(")
			if before == "" || after == "" || strings.IndexByte("\"'\n", before[len(before)-1]) < 0 || after[0] > ' ' && after[0] != '"' {
				continue
			}
			if hasPart(after[:min(len(after), 80)], " set ", " table ", " view ", " stdout", "(select ") || verb == "select" || strings.Contains(verb, " ") {
				return true
			}
		}
	}
	return false
}
