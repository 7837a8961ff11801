package resolver

import (
	"fmt"
	"slices"
	"strings"

	"github.com/govlint/govlint/internal/base/prose"
	"github.com/govlint/govlint/internal/sql/syntax"
)

// A scope is what names mean inside one query block.
type scope struct {
	parent  *scope
	sources []source
	windows []window
	// aliases are the block's own result columns, where the clause at hand may name them.
	aliases      *relation
	aliasesFirst bool
	// alsoAliases is set where an alias may win although a column has the name.
	alsoAliases bool
	// doubtful is set when the engine may not see these sources, and look further out.
	doubtful bool
	// parameters is set for the scope of a lambda.
	parameters bool
	// block is the SELECT whose FROM clause gave the sources. qualifiers is made of it when ownerOf first needs it.
	block      *syntax.Select
	qualifiers map[string]syntax.Name
}

// lookup finds what a dotted name means. It reports nothing, and marks nothing as read.
// fields is how many trailing parts are fields of the value.
func (r *resolver) lookup(sc *scope, name syntax.Name) (m match, fields int) {
	if len(name) == 1 {
		return r.lookupBare(sc, name[0]), 0
	}
	m, fields = r.lookupDotted(sc, name)
	if sc != nil && sc.aliases != nil && r.naming.Fields && (sc.aliasesFirst || sc.alsoAliases) {
		// The first part may as well be an alias of a struct.
		var alias match
		r.matchIn(&alias, sc.aliases, name[0])
		if alias.found && alias.value != m.value && r.mayHaveField(alias.value, name[1]) {
			r.admit(&m, alias.value, false)
			if fields != len(name)-1 { // the two do not agree on where the fields begin
				m.value = r.anyPartOf(m.value)
			}
		}
	}
	return m, fields
}

func (r *resolver) lookupDotted(sc *scope, name syntax.Name) (m match, fields int) {
	for s := sc; s != nil && !m.sure; s = s.parent {
		r.spend(len(s.sources))
		for n := min(len(name)-1, 3); n > 0 && !m.sure; n-- {
			earlier := m.found
			if !r.matchQualified(&m, s, name[:n], name[n]) {
				continue
			}
			if earlier && fields != len(name)-n-1 {
				m.value = r.anyPartOf(m.value)
			}
			fields = len(name) - n - 1
		}
		if !m.found && (r.naming.Fields || r.naming.Methods) {
			r.matchListedIn(&m, s.sources, name[0])
			if !m.found {
				continue
			}
			if s.parameters && r.naming.TablesBeatParameters && r.sourceNamed(s, name[:1]) != nil {
				if column, _ := r.lookupDotted(s.parent, name); column.found {
					r.admit(&m, column.value, true)
					m.value = r.anyPartOf(m.value)
				}
			}
			return m, len(name) - 1
		}
	}
	switch {
	case m.found:
		return m, fields
	case r.naming.Fields:
		m = r.lookupColumn(sc, name[0])
		if m.found {
			return m, len(name) - 1
		}
	}
	r.matchVariable(&m, name[0].Key)
	if name[len(name)-2].Key == "session" {
		r.matchVariable(&m, name.Last().Key)
	}
	m.found = m.found || r.naming.Fields && slices.Contains(r.naming.PseudoColumns, name[0].Key)
	return m, len(name) - 1
}

// matchQualified looks for qualifier.name in one scope.
func (r *resolver) matchQualified(m *match, s *scope, qualifier syntax.Name, name syntax.Ident) (found bool) {
	r.spend(len(s.sources))
	for i := range s.sources {
		src := &s.sources[i]
		if !src.answersTo(qualifier) {
			continue
		}
		var own match
		r.matchListed(&own, src, name)
		switch {
		case own.sure:
		case r.naming.RowFunctions && functionNamed(name.Key).takesRow:
			r.admit(&own, r.row(src, name.Span), true)
		default:
			r.matchUnlisted(&own, src, name)
			if r.naming.RowFunctions && r.bodies[name.Key] {
				r.admit(&own, r.row(src, name.Span), false)
			}
			if r.anyNameless && src.rel != nil && madeByEngine(name) {
				r.matchNameless(&own, src.rel)
			}
		}
		if !own.found && slices.Contains(r.naming.PseudoColumns, name.Key) {
			own.found = true
		}
		if own.found {
			found = true
			r.admit(m, own.value, !s.doubtful && (src.unaliased || r.sameAlias(src.alias, qualifier.Last())))
		}
	}
	return found
}

func (s *source) answersTo(qualifier syntax.Name) bool {
	if key := qualifier[len(qualifier)-1].Key; s.alias.Key != key {
		if !s.unaliased || len(key) <= len(s.alias.Key) {
			return false
		}
		// A quoted path, `a.b.c`, goes by the whole of it too.
		path, ok := strings.CutSuffix(key, s.alias.Key)
		return ok && len(qualifier) == 1 && strings.HasSuffix(path, ".")
	}
	switch len(qualifier) {
	case 1:
		return true
	case 2: // schema.table or, in some dialects, database.table
		return s.unaliased && (partMatches(s.qualifiers[1], qualifier[0].Name) || strings.EqualFold(s.qualifiers[0], qualifier[0].Name))
	case 3:
		return s.unaliased && partMatches(s.qualifiers[0], qualifier[0].Name) && partMatches(s.qualifiers[1], qualifier[1].Name)
	}
	return false
}

// lookupBare finds a column or, failing that, a whole row, a variable or a hidden column.
func (r *resolver) lookupBare(sc *scope, name syntax.Ident) match {
	m := r.lookupColumn(sc, name)
	if m.sure {
		if r.mayBeParameter(name) {
			r.matchVariable(&m, name.Key)
		}
		return m
	}
	if src := r.sourceNamed(sc, syntax.Name{name}); src != nil && r.naming.WholeRows {
		if !src.unaliased && (len(name.Key) <= 2 || len(sc.sources) == 1 && sc.parent == nil) {
			m = match{} // the row covers its own table, and no other has a column called c or t1
		}
		r.admit(&m, r.row(src, name.Span), true)
		return m
	}
	r.matchVariable(&m, name.Key)
	m.found = m.found || slices.Contains(r.naming.PseudoColumns, name.Key)
	return m
}

// lookupColumn finds an unqualified column. Until something surely has
// the name, everything that may have it is read.
func (r *resolver) lookupColumn(sc *scope, name syntax.Ident) match {
	var all, nameless match
	for s := sc; s != nil && !all.sure; s = s.parent {
		m := r.lookupIn(s, name)
		if m.found {
			r.admit(&all, m.value, m.sure && !s.doubtful)
		}
		if m.sure || !r.anyNameless {
			continue
		}
		for i := range s.sources {
			r.matchNameless(&nameless, s.sources[i].rel)
		}
		if s.aliases != nil && name.Quoted && madeByEngine(name) {
			r.matchNameless(&nameless, s.aliases)
		}
	}
	if nameless.found && (all.found || madeByEngine(name)) {
		r.admit(&all, nameless.value, false)
	}
	return all
}

func (r *resolver) lookupIn(s *scope, name syntax.Ident) (m match) {
	if s.aliases != nil && s.aliasesFirst {
		r.matchIn(&m, s.aliases, name)
		if m.sure {
			return m
		}
	}
	if r.naming.RowsFirst {
		if src := s.sourceNamed(syntax.Name{name}); src != nil {
			r.admit(&m, r.row(src, name.Span), true)
			return m
		}
	}
	r.matchListedIn(&m, s.sources, name)
	if s.aliases != nil && (!m.sure || s.alsoAliases) {
		// Engines differ on where aliases are visible, so an outer column may be meant too.
		var alias match
		r.matchIn(&alias, s.aliases, name)
		if alias.found {
			r.admit(&m, alias.value, false)
		}
	}
	if m.sure {
		return m
	}
	var owned match
	if owner := r.ownerOf(s, name); owner != nil {
		r.matchUnlisted(&owned, owner, name)
	}
	if owned.found {
		r.admit(&m, owned.value, false)
	} else {
		r.matchUnlistedIn(&m, s.sources, name)
	}
	return m
}

func (r *resolver) matchListedIn(m *match, sources []source, name syntax.Ident) {
	r.spend(len(sources))
	for i := range sources {
		switch src := &sources[i]; {
		case src.qualifiedOnly:
		case len(src.joined) == 0 || src.joinedAs(name.Key) == nil:
			r.matchListed(m, src, name)
		case src.joinedAs(name.Key).merged != nil:
			r.admit(m, src.joinedAs(name.Key).merged.value, true)
		}
	}
}

func (r *resolver) matchUnlistedIn(m *match, sources []source, name syntax.Ident) {
	for i := range sources {
		if src := &sources[i]; !src.qualifiedOnly && src.joinedAs(name.Key) == nil {
			r.matchUnlisted(m, src, name)
		}
	}
}

func (s *scope) sourceNamed(name syntax.Name) *source {
	for i := range s.sources {
		if s.sources[i].answersTo(name) {
			return &s.sources[i]
		}
	}
	return nil
}

// sourceNamed finds the innermost table that name qualifies, in the engine's letter case if any is.
func (r *resolver) sourceNamed(sc *scope, name syntax.Name) *source {
	var loose *source
	for s := sc; s != nil; s = s.parent {
		r.spend(len(s.sources))
		for i := range s.sources {
			switch src := &s.sources[i]; {
			case !src.answersTo(name):
			case r.sameAlias(src.alias, name.Last()):
				return src
			case loose == nil:
				loose = src
			}
		}
	}
	return loose
}

// row returns a source's whole row as one value.
func (r *resolver) row(src *source, at syntax.Span) value {
	if src.element != constant {
		return src.element
	}
	columns := r.columnsOf(src)
	named := slices.Clone(columns)
	for i, c := range named {
		named[i].value = r.namedCopy(c.value, HopStar, c.name.Name, at, !c.spare)
	}
	// A function's row, or one of a single value, may be that value and no struct around it.
	if src.ofFunction || r.naming.ValueTables && src.table == nil && len(counted(columns)) < 2 {
		v := r.wrap(r.anyOf(named), function("row", changes, at))
		r.noteRecord(v, columns)
		return v
	}
	v := r.add(r.repacking("row", sameFields, "", at))
	r.assemble(v, named)
	r.noteRecord(v, columns)
	return v
}

// columnRef resolves a name in a value position.
func (r *resolver) columnRef(sc *scope, name syntax.Name, at syntax.Span) value {
	m, fields := r.lookup(sc, name)
	if len(name) > 1 && r.naming.RowFunctions && r.matchRowFunction(&m, sc, name) {
		fields = 0
	}
	if !m.sure && r.joinItems != nil && len(name) == 1 {
		r.matchJoinAlias(&m, sc, name[0])
	}
	if !m.found {
		if sequence := len(name) > 1 && name.Last().Key == "nextval" && r.sourceNamed(sc, name[:len(name)-1]) == nil; !sequence {
			r.unknownName(sc, name, at)
		}
		return constant
	}
	if r.named != nil {
		*r.named = append(*r.named, name[len(name)-1-fields].Key)
	}
	for ; fields > 0; fields-- {
		field, ok := r.recordField(m.value, name[len(name)-fields])
		if !ok {
			break
		}
		m.value = field
	}
	v := r.mention(m.value, at)
	if fields > 0 {
		v = r.namedField(v, name[len(name)-fields:], at)
	}
	if r.wantMentions {
		r.noteName(sc, name, v, at)
	}
	return v
}

// mention records that the text at a place names v.
func (r *resolver) mention(v value, at syntax.Span) value {
	return r.namedCopy(v, HopName, r.text[at.Start:at.End], at, true)
}

const refreshCatalog = "If the column is new, refresh the catalog (govlint catalog import), or mark its table `partial: true`."

func (r *resolver) unknownName(sc *scope, name syntax.Name, at syntax.Span) {
	if len(r.out.Problems) >= maxProblems { // too many to be worth a suggestion
		r.problem(Unresolved, at, fmt.Sprintf("nothing here is called %q", dotted(name)), refreshCatalog)
		return
	}
	var candidates, tables []string
	message := fmt.Sprintf("no table here has a column %q", name.Last().Name)
	help := "Correct the name, or select the column in the model or the subquery that it is read from."
	for s := sc; s != nil; s = s.parent {
		for i := range s.sources {
			candidates = append(candidates, s.sources[i].columnNames()...)
			tables = append(tables, s.sources[i].alias.Name)
		}
	}
	if len(r.out.Tables) == 0 || slices.ContainsFunc(r.out.Tables, func(a Access) bool { return !a.Table.Model }) {
		help = refreshCatalog
	}
	word := name.Last().Name
	if qualifier := name[:len(name)-1]; len(qualifier) > 0 {
		if src := r.sourceNamed(sc, qualifier); src != nil {
			message = fmt.Sprintf("%s has no column %q", dotted(qualifier), word)
			candidates = src.columnNames()
		} else {
			message = fmt.Sprintf("no table here is called %q", dotted(qualifier))
			word = qualifier.Last().Name
			candidates = tables
			help = "Name a table or an alias of the FROM clause."
		}
	}
	if meant := prose.Nearest(word, candidates); meant != "" {
		message += fmt.Sprintf("; did you mean %q?", meant)
	} else if len(name) == 1 && r.text[at.Start] == '"' {
		help = "Double quotes make a name; write text in single quotes. " + help
	}
	r.problem(Unresolved, at, message, help)
}

func dotted(name syntax.Name) string {
	parts := make([]string, len(name))
	for i, part := range name {
		parts[i] = part.Name
	}
	return strings.Join(parts, ".")
}

// dottedKey is dotted in lower case.
func dottedKey(name syntax.Name) string {
	if len(name) == 1 {
		return name[0].Key
	}
	return strings.ToLower(dotted(name))
}
