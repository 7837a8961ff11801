package setup

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/govlint/govlint/internal/govern/binding"
	"github.com/govlint/govlint/internal/govern/catalogfile"
	"github.com/govlint/govlint/internal/govern/classify"
	"github.com/govlint/govlint/internal/govern/policy"
	"github.com/govlint/govlint/internal/project"
	"github.com/govlint/govlint/internal/sql/resolver"
)

// review records what a person has decided about some columns.
func (c *catalog) review(r *Report, p *project.Project, proposals []classify.Proposal, opts ClassifyOptions) error {
	guesses := slices.Concat(c.Guesses(), proposals)
	decide := func(name, class string) error {
		column, err := findColumn(p, guesses, name)
		if err != nil {
			return err
		}
		column.Class = cmp.Or(class, column.Class)
		if column.Class == "" {
			return fmt.Errorf("%s has no guess to accept; give its class, as in --accept %s=pii.contact.email", column.Ref, name)
		}
		column.Guess = classify.Guess{Class: column.Class} // it is a guess no longer
		c.Review(column)
		r.Classes = append(r.Classes, Class{column, true})
		return nil
	}
	for _, entry := range opts.Accepted {
		name, class, given := strings.Cut(entry, "=")
		if given && !knowsClass(p.CustomTypes, class) {
			return fmt.Errorf("%q is not a class of the taxonomy, or one of the catalog's customTypes%s", class, policy.Hint(class, classNames(p.CustomTypes)))
		}
		if err := decide(name, class); err != nil {
			return err
		}
	}
	for _, name := range opts.Rejected {
		if err := decide(name, classify.None); err != nil {
			return err
		}
	}
	return nil
}

func classNames(custom []catalogfile.CustomType) []string {
	var names []string
	for _, class := range classify.Taxonomy() {
		names = append(names, class.ID)
	}
	for _, t := range custom {
		names = append(names, t.ID)
	}
	return names
}

func knowsClass(custom []catalogfile.CustomType, class string) bool {
	return classify.Known(class) || resolver.ContainsName(classNames(custom), class)
}

// findColumn returns the one column that a name stands for, with its guess if it has one.
func findColumn(p *project.Project, guesses []classify.Proposal, name string) (classify.Proposal, error) {
	ref, ok := policy.ColumnRef(name)
	readings := policy.FieldRefs(name)
	var found []classify.Proposal
	for _, guess := range guesses {
		isField := slices.ContainsFunc(readings, func(r policy.FieldRef) bool { return mayBe(r.WithColumn(r.Column+"."+string(r.Field)), guess.Ref) })
		if (isField || mayBe(ref, guess.Ref)) && !slices.ContainsFunc(found, func(other classify.Proposal) bool { return other.Ref == guess.Ref }) {
			found = append(found, guess)
		}
	}
	if len(found) == 1 {
		return found[0], nil
	}
	if len(found) > 1 {
		return classify.Proposal{}, fmt.Errorf("%s could be %s or %s; give more of its name", name, found[0].Ref, found[1].Ref)
	}
	if !ok || len(p.Catalog.Find(ref)) == 0 {
		if field, found := findField(p, name); found {
			return field, nil
		}
	}
	if !ok {
		return classify.Proposal{}, fmt.Errorf("%q is not a column; write table.column, with the schema and the database in front if need be", name)
	}
	return findUnguessed(p, ref)
}

// findField finds the field of a struct or of JSON that a name stands for, as in members.doc.ssn.
func findField(p *project.Project, name string) (classify.Proposal, bool) {
	for _, field := range policy.FieldRefs(name) {
		tables := p.Catalog.Find(field.Ref)
		if len(tables) != 1 || tables[0].Column(field.Column) == nil && !tables[0].Open() {
			continue
		}
		keys := field.Field.Keys()
		guess := classify.Guess{Class: classify.ByName(field.Table, keys[len(keys)-1])}
		return classify.Proposal{Ref: tables[0].Ref(field.Column + "." + string(field.Field)), Guess: guess, Open: tables[0].Open()}, true
	}
	return classify.Proposal{}, false
}

// findUnguessed finds a column that the project's own files give no guess for. Other SQL may still name it.
func findUnguessed(p *project.Project, ref resolver.Ref) (classify.Proposal, error) {
	tables := p.Catalog.Find(ref)
	guess := classify.Guess{Class: classify.ByName(ref.Table, ref.Column)}
	switch {
	case len(tables) > 1:
		return classify.Proposal{}, fmt.Errorf("%s could be in %s or %s; give more of its name", ref, tables[0].Ref(""), tables[1].Ref(""))
	case len(tables) == 0 && guess.Class != "" && ref.Schema != "":
		return classify.Proposal{Ref: ref, Guess: guess, Open: true}, nil
	case len(tables) == 0:
		return classify.Proposal{}, fmt.Errorf("neither the catalog nor the project's SQL has %s%s", ref, binding.TableHint(p.Catalog, ref.Table))
	}
	table := tables[0]
	column := table.Column(ref.Column)
	switch {
	case column == nil && !table.Open():
		return classify.Proposal{}, fmt.Errorf("%s has no column %q%s", table.Ref(""), ref.Column, binding.ColumnHint(table, ref.Column))
	case column != nil && column.Class != "" && column.Class != classify.None:
		return classify.Proposal{}, fmt.Errorf("%s has the class %s, which is no guess; change it where it is written", table.Ref(column.Name), column.Class)
	}
	return classify.Proposal{Ref: table.Ref(ref.Column), Guess: guess, Open: table.Open()}, nil
}

// mayBe reports whether two names differ only in their letter case, and in the parts that one of them leaves out.
func mayBe(a, b resolver.Ref) bool {
	fits := func(x, y string) bool { return x == "" || y == "" || strings.EqualFold(x, y) }
	return fits(a.Database, b.Database) && fits(a.Schema, b.Schema) && strings.EqualFold(a.Table, b.Table) && strings.EqualFold(a.Column, b.Column)
}
