package catalogfile

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/govlint/govlint/internal/base/source"
	"github.com/govlint/govlint/internal/govern/classify"
	"github.com/govlint/govlint/internal/sql/resolver"
)

// edit returns the text after a change. Made as in a long file, the change must give the same tables and keep the same comments.
func edit(t testing.TB, text string, change func(*Editor)) string {
	t.Helper()
	asLong := editAs(t, text, 0, change)
	whole := editAs(t, text, source.MaxYAML, change)
	summary := func(text string) []any {
		read, err := Parse([]source.File{{Text: text}}, "", "")
		comments := regexp.MustCompile(`# \w[\w .]*`).FindAllString(text, -1)
		slices.Sort(comments)
		return []any{read.Tables, err, comments}
	}
	if diff := cmp.Diff(summary(whole), summary(asLong), cmpopts.IgnoreUnexported(resolver.Table{})); diff != "" {
		t.Errorf("as a long file it becomes:\n%s\n%s", asLong, diff)
	}
	return whole
}

func editAs(t testing.TB, text string, longBytes int, change func(*Editor)) string {
	t.Helper()
	e, err := editFiles([]source.File{{Path: "catalog.yaml", Text: text}}, "", "", longBytes)
	if err != nil {
		t.Fatal(err)
	}
	change(e)
	changed, err := e.Close()
	if err != nil {
		t.Fatal(err)
	} else if len(changed) == 0 {
		return text
	}
	return changed[0].Text
}

// table reads "schema.name column:type ...".
func table(spec string) *resolver.Table {
	words := strings.Fields(spec)
	schema, name, _ := strings.Cut(words[0], ".")
	t := &resolver.Table{Database: "db", Schema: schema, Name: name}
	for _, word := range words[1:] {
		name, dataType, _ := strings.Cut(word, ":")
		t.Columns = append(t.Columns, resolver.Column{Name: name, Type: dataType, Description: map[string]string{"email": "From the database."}[name]})
	}
	return t
}

func merge(t *testing.T, text string, prune bool, tables ...*resolver.Table) (merged, changes string) {
	t.Helper()
	merged = edit(t, text, func(e *Editor) {
		changes = ""
		for _, c := range e.Merge(Import{Database: "db", Schema: "s", Tables: tables}, prune) {
			changes += fmt.Sprintf("%s %s\n", c.Kind, strings.TrimPrefix(c.Ref.String(), "db.s."))
		}
	})
	return merged, changes
}

func same(t *testing.T, got, want string) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

const written = `# Ours.
database: db
schema: s

tables:
  # The main table.
  - name: People # since 2019
    description: Everyone.
    columns:
      - name: email # checked by legal
        description: Where we write.
        classification: {dataTypeId: pii.contact.email}
      - {name: id, dataType: int}
      - {name: plain, dataType: int}
      - {name: fax, tags: [old]}

  # Only in the old warehouse.
  - name: leads
  - {name: notes, schema: elsewhere}
# The end.
`

func TestMergeKeepsWhatPeopleWrote(t *testing.T) {
	tables := []*resolver.Table{table("s.people id:bigint email:text born:date"), table("hr.staff id:int")}
	got, changes := merge(t, written, false, tables...)
	same(t, changes, "changed People.id\nchanged People.email\nadded People.born\nchanged People\nremoved People.plain\nkept People.fax\nadded db.hr.staff\nkept leads\n")
	same(t, got, `# Ours.
database: db
schema: s

tables:
  # The main table.
  - name: People # since 2019
    description: Everyone.
    columns:
      - {name: id, dataType: bigint}
      - name: email # checked by legal
        dataType: text
        description: Where we write.
        classification: {dataTypeId: pii.contact.email}
      - {name: born, dataType: date}
      - {name: fax, tags: [old]}

  # Only in the old warehouse.
  - name: leads
  - {name: notes, schema: elsewhere}
  - name: staff
    schema: hr
    columns:
      - {name: id, dataType: int}
# The end.
`)
	again, changes := merge(t, got, false, tables...)
	same(t, again+changes, got+"kept People.fax\nkept leads\n")
	_, changes = merge(t, got, true, tables...)
	same(t, changes, "removed People.fax\nremoved leads\n")
	windows, _ := merge(t, strings.ReplaceAll(written, "\n", "\r\n"), false, tables...)
	same(t, windows, strings.ReplaceAll(got, "\n", "\r\n"))
}

func TestALongFileChangesOnlyWhereItIsEdited(t *testing.T) {
	const before = `database: db
schema: s
tables: # ours
    # The first.
    - name:   kept
      columns:
          - name: id

    # Gone.
    - name: old
    - name: people
      columns:
        - name: id # the key
      # Ask legal.

# Sets.
collections: []`
	got := editAs(t, before, 0, func(e *Editor) {
		e.Merge(Import{Tables: []*resolver.Table{table("s.new id"), table("s.people id:int"), table("s.kept id")}}, true)
	})
	same(t, got, `database: db
schema: s
tables: # ours
    # The first.
    - name:   kept
      columns:
          - name: id
    - name: people
      columns:
        - name: id # the key
          dataType: int
      # Ask legal.
    - name: new
      columns:
        - {name: id}

# Sets.
collections: []
`)
}

func TestMergeCompletesShortNames(t *testing.T) {
	got, _ := merge(t, `# Ours.
tables:
  - {name: staff, tags: [hr]}
  - name: people
    tags: [main]
    partial: true
    columns: [{name: supposed, classification: {dataTypeId: pii, source: accepted}}]
`, false, table("old.people id"), table("s.people id"), table("hr.staff"))
	same(t, got, `# Ours.
database: db
schema: s
tables:
  - {name: staff, tags: [hr], schema: hr}
  - name: people
    tags: [main]
    columns: [{name: id}]
  - name: people
    schema: old
    columns:
      - {name: id}
`)
}

func TestEditChangesOnePlaceOfAnAlias(t *testing.T) {
	got, _ := merge(t, "tables:\n  - &a {name: a, columns: [{name: x, tags: [t]}]}\n  - {<<: *a, name: b}\n", false, table("s.a x:int"), table("s.b x:text"))
	_, tables, _ := strings.Cut(got, "tables:\n")
	same(t, tables, "  - {name: a, columns: [{name: x, tags: [t], dataType: int}]}\n  - {name: b, columns: [{name: x, tags: [t], dataType: text}]}\n")
}

func TestImportReadsBackTheSame(t *testing.T) {
	origin := func(schema, table, column string) resolver.Ref {
		return resolver.Ref{Database: "db", Schema: schema, Table: table, Column: column}
	}
	odd := table("s.odd")
	for _, name := range []string{"null", "on", "1", "a.b", `say "x".y`, "a: b # c", "[é]", "*x", "{", "two\nlines"} {
		odd.Columns = append(odd.Columns, resolver.Column{Name: name, Description: name, Origins: []resolver.Origin{{Ref: origin("s", name, name)}}})
	}
	odd.Derived, odd.Partial, odd.Description, odd.Parents = true, true, "First.\n\n  # Not a comment.", []resolver.Ref{origin("other", "parent", "")}
	odd.Rest = []resolver.Origin{
		{Ref: origin("other", "t", "*"), ByName: true, Except: []string{"true"}},
		{Ref: resolver.Ref{Database: "far", Schema: "s", Table: "t", Column: "c"}, Use: resolver.UseFilter, Transform: resolver.Transform{Derived: true}},
		{Ref: origin("s", "t", "c"), Transform: resolver.Transform{Function: "f.g", Local: true, Concatenated: true, Derived: true, Aggregated: true}},
	}
	text, _ := merge(t, "", false, odd)
	read, err := Parse([]source.File{{Text: text}}, "", "")
	if err != nil {
		t.Fatal(err)
	}
	same(t, cmp.Diff(odd, read.Tables[0], cmpopts.IgnoreUnexported(resolver.Table{})), "")
	again, changes := merge(t, text, true, odd)
	same(t, again+changes, text)
}

func TestAGuessBecomesAClassOnceAccepted(t *testing.T) {
	classes := func(text string) (all string) {
		read, err := Parse([]source.File{{Text: text}}, "", "")
		if err != nil {
			t.Fatal(err)
		}
		for _, c := range read.Tables[0].Columns {
			all += c.Name + "=" + c.Class + "/" + c.Guess + " "
		}
		return all
	}
	propose := func(accept bool) func(*Editor) {
		return func(e *Editor) {
			for _, column := range []string{"a", "b"} {
				e.Classify(classify.Proposal{Ref: resolver.Ref{Table: "t", Column: column}, Guess: classify.Guess{Class: "pii.x"}}, accept)
			}
		}
	}
	text := edit(t, "tables: [{name: t, columns: [{name: a, classification: {dataTypeId: none}}]}]", propose(false))
	same(t, classes(text), "a=none/ b=/pii.x ")
	same(t, classes(edit(t, strings.Replace(text, "pii.x", "pii.corrected", 1), propose(true))), "a=none/ b=pii.corrected/ ")
}

func TestMisspeltLineageWarns(t *testing.T) {
	read, err := Parse([]source.File{{Path: "c", Text: `tables:
  - {name: people, columns: [{name: email}]}
  - {name: copy, parents: [peple], origins: [{column: people.emial}, {column: people.*}, {column: unimported.x}]}`}}, "", "")
	if err != nil {
		t.Fatal(err)
	}
	warnings, _ := read.StrayLinks(resolver.NewCatalog(read.Tables...))
	same(t, fmt.Sprint(warnings), `[c:3:28: peple is not in the catalog, so no rule follows from it; did you mean "people"?`+
		` c:3:55: people.emial is not in the catalog, so no rule follows from it; did you mean "email"?]`)
}

// An edit of any catalog that loads must load too, with every class that it had.
func FuzzEdit(f *testing.F) {
	f.Add(written)
	f.Add("tables:\n- &a {name: a, columns: [{name: email, classification: {dataTypeId: x}}]}\n- {<<: *a, name: people}\n---\n{tables: [], schema: s} # more\n")
	f.Add("tables: # none\n")
	f.Add("tables:\n- {name: a, columns: }\n- {name: b, columns: [{name: c, tags: , classification: }]}\n")
	f.Add("tables:\n    - name: people\n      description: |\n        Two\n\n        # lines\n      columns: [] # soon\n")
	f.Fuzz(func(t *testing.T, text string) {
		classes := func(text string) (all []string, err error) {
			read, err := Parse([]source.File{{Text: text}}, "", "")
			for _, table := range read.Tables {
				for _, c := range table.Columns {
					if c.Class != "" {
						all = append(all, strings.ToLower(table.Name+"."+c.Name)+"="+c.Class)
					}
				}
			}
			slices.Sort(all)
			return all, err
		}
		before, err := classes(text)
		if err != nil {
			return
		}
		merged, _ := merge(t, text, false, table("s.people id:int email:text"))
		if after, err := classes(merged); err != nil || !slices.Equal(before, after) {
			t.Errorf("%v became %v, %v:\n%s", before, after, err, merged)
		}
	})
}
