package resolver_test

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/govlint/govlint/internal/sql/resolver"
	"github.com/govlint/govlint/parser"
)

const library = `
CREATE TABLE lib.people (id int, name text, email text, ssn text, tags text[], prefs jsonb);
CREATE TABLE lib.loans (id int, person_id int, book_id int, due timestamp, fine numeric);
CREATE TABLE lib.books (book_id int, title text, price numeric);
CREATE TABLE lib.cards (id int, pin text);
CREATE TABLE attic.cards (id int, code text);`

func catalogOf(t testing.TB, dialect parser.Dialect, ddl string) *resolver.Catalog {
	t.Helper()
	catalog := resolver.NewCatalog()
	if problems := catalog.Define([][]parser.Statement{parser.Parse(dialect, ddl)}, resolver.Options{})[0]; len(problems) > 0 {
		t.Fatal(problems)
	}
	return catalog
}

func resolved(t testing.TB, dialect parser.Dialect, sql string) []resolver.Statement {
	t.Helper()
	opts := resolver.Options{Catalog: catalogOf(t, parser.Postgres, library), Schema: "lib", Sources: true}
	return resolver.Statements(parser.Parse(dialect, sql), opts)
}

// spell writes a read as table.column, with its use unless that is output, and its function.
func spell(read resolver.Read) string {
	text := read.Table.Name + "." + read.Column
	if read.Use != resolver.UseOutput {
		text += ":" + read.Use.String()
	}
	if read.Function != "" && read.Use == resolver.UseOutput {
		text += "(" + read.Function + ")"
	}
	return text
}

var changeKinds = strings.Fields("renamed moved cloned reparented defined named shared unprotected unmasked unfiltered granted writes owned delegated")

// facts spells the reads, changes and problems of all statements, sorted.
func facts(statements []resolver.Statement) string {
	var all []string
	for _, s := range statements {
		for _, read := range s.Reads {
			all = append(all, spell(read))
		}
		for _, p := range s.Problems {
			all = append(all, "!"+p.Kind.String())
		}
		for _, c := range s.Changes {
			subject := c.Function
			if c.Table != nil {
				subject = strings.TrimSuffix(c.Table.Name+"."+c.Column, ".")
			}
			if c.Table == nil && c.Kind != resolver.Defined {
				subject = cmp.Or(c.Parent, c.Scope.String(), "*")
			}
			if c.Role != "" {
				subject += ">" + strings.ReplaceAll(c.Role, " ", "_")
			}
			all = append(all, fmt.Sprintf("~%s:%s", changeKinds[c.Kind], subject))
		}
	}
	slices.Sort(all)
	return strings.Join(slices.Compact(all), " ")
}

func sorted(facts string) string {
	return strings.Join(slices.Sorted(strings.FieldsSeq(facts)), " ")
}
