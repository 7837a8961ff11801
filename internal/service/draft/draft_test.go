package draft_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/google/go-cmp/cmp"
	"go.yaml.in/yaml/v3"

	"github.com/govlint/govlint/internal/base/source"
	"github.com/govlint/govlint/internal/dev/testenv"
	"github.com/govlint/govlint/internal/project"
	"github.com/govlint/govlint/internal/service/draft"
	"github.com/govlint/govlint/internal/service/release"
	"github.com/govlint/govlint/internal/service/store"
	"github.com/govlint/govlint/internal/sql/resolver"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func edit(section, body string) []draft.Edit {
	return []draft.Edit{{Section: section, Body: []byte(body)}}
}

func same[T any](t *testing.T, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}

func TestApplyKeepsTheRest(t *testing.T) {
	const before = `# Kept.
metadata: {name: p}
spec:
  accessControl:
    allowedRoles: &team [a, b]
  rowFilter:
    rules:
      - &rule {roles: *team, expression: x} # also kept
      - <<: *rule
        expression: y
tests: []
`
	after := must(draft.Apply(before, "p", slices.Concat(
		edit("access_control", `{"masking":{"type":"hash","exempt_roles":["no","1"],"config":{"keep_last":4},"allowIn":null}}`),
		edit("selector", `{"tables":["t"]}`), edit("enforcement", `{"priority":7}`), edit("tests", `{}`))))
	same(t, after, `# Kept.
metadata: {name: p}
spec:
  priority: 7
  selector:
    tables: [t]
  accessControl:
    masking:
      type: hash
      exemptRoles: [no, "1"]
      config:
        keep_last: 4
  rowFilter:
    rules:
      - {roles: [a, b], expression: x} # also kept
      - expression: y
        roles: [a, b]
`)
	same(t, fmt.Sprint(draft.Compare(before, after)), "[{enforcement added} {selector added} {access_control changed} {tests removed}]")
}

// No text that an agent writes may change the YAML around it, or start another policy.
func TestTextStaysText(t *testing.T) {
	pieces := []string{"\n", "\r", "---", "...", " ", "\t", "a", ": ", "#", "'", `"`, "\x00", "\u0085", "\u2028", "\ufeff", "&x", "*x", "<<", "null", "é", "😀", "# From govlint draft "}
	random := rand.New(rand.NewPCG(1, 2))
	for range 3000 {
		text := ""
		for range 1 + random.IntN(8) {
			text += pieces[random.IntN(len(pieces))]
		}
		quoted := must(json.Marshal(text))
		policy, err := draft.Apply(must(draft.Blank("p")), "p", edit("metadata", fmt.Sprintf(`{"tags":[%s],"description":%[1]s}`, quoted)))
		if err != nil {
			t.Fatal(err)
		}
		file := draft.Place([]source.File{{Path: "p.yaml", Text: "metadata: {name: p}\n---\nmetadata: {name: q}\n"}}, "p", draft.Mark(policy, "id"))
		var got struct {
			Metadata struct {
				Description string
				Tags        []string
			}
		}
		err = yaml.Unmarshal([]byte(draft.Unmark(draft.Find([]source.File{file}, "p").Text)), &got)
		if err != nil || got.Metadata.Description != text || !slices.Equal(got.Metadata.Tags, []string{text}) {
			t.Fatalf("%q came back as %q (%v) from\n%s", text, got, err, file.Text)
		}
	}
}

func TestPlace(t *testing.T) {
	const p, q, next = "metadata: {name: p}\n", "metadata: {name: q}\n", "metadata: {name: p}\nnew: 1\n"
	for _, c := range []struct{ path, text, wantPath, want string }{
		{"rules/a.yaml", q, "rules/p.yaml", next},
		{"a.yaml", "--- # first\n" + p + "---\n" + q, "a.yaml", "--- # first\n" + next + "---\n" + q},
		{"a.yaml", q + "--- {metadata: {name: \"\\x70\"}}", "a.yaml", q + "---\n" + next},
		{"P.yaml", strings.TrimSpace(q), "P.yaml", q + "---\n" + next},
		{"a.yaml", "metadata:\r\n  name: p\r\n", "a.yaml", strings.ReplaceAll(next, "\n", "\r\n")},
	} {
		same(t, draft.Place([]source.File{{Path: c.path, Text: c.text}}, "p", next), source.File{Path: c.wantPath, Text: c.want})
	}
	same(t, draft.Place(nil, "../P", next).Path, "policies/---p.yaml")
}

func shop() *release.Compiled {
	stored := must(release.Prepare(must(project.Load(project.Dir(testenv.Root("examples", "shop")), project.Options{})).Snapshot()))
	return must(release.Compile(store.StoredPublication{ID: stored.ID, Snapshot: stored.Snapshot}))
}

func review(t *testing.T, name string, edits []draft.Edit) *draft.Review {
	served := shop()
	text := draft.Find(served.Source.Policies, name).Text
	if text == "" {
		text = must(draft.Blank(name))
	}
	return must(draft.Try(served, &store.Draft{ID: "id", Policy: name, Text: must(draft.Apply(text, name, edits))}).Review(t.Context(), nil, time.Now()))
}

func TestFlips(t *testing.T) {
	for _, c := range []struct {
		why, policy string
		edits       []draft.Edit
		want        draft.Flip
	}{
		{"downstream, through a view", "contact-details", edit("selector", `{"columns":["customers.phone"]}`),
			draft.Flip{Subject: "shop.public.customer_summary.login", Role: draft.OtherRole, Before: "fail", After: "pass"}},
		{"for the one role that another policy lets in", "card-numbers", edit("selector", `{"columns":["payments.amount"]}`),
			draft.Flip{Subject: "shop.public.payments.card_number", Role: "finance", Before: "fail", After: "pass"}},
		{"for one purpose", "support-tickets", edit("ai_governance", `{"allowTraining":true}`),
			draft.Flip{Subject: "shop.public.support_tickets.body", Role: draft.OtherRole, Purpose: "ai.training", Before: "fail", After: "pass"}},
		{"of a test that the draft removes", "contact-details", slices.Concat(edit("tests", `{}`), edit("access_control", `{}`)),
			draft.Flip{Subject: "removed test contact-details: analysts may not list them", Role: "analyst", Before: "fail", After: "pass"}},
	} {
		e := review(t, c.policy, c.edits).Effect
		if !slices.Contains(slices.Concat(e.Queries, e.Columns), c.want) || e.Looser == 0 || len(e.Weakenings) == 0 {
			t.Errorf("no flip %s in %+v", c.why, e)
		}
	}
	same(t, review(t, "contact-details", edit("metadata", `{"description":"Reworded."}`)).Effect.ColumnFlips, 0)
}

func TestBreakingAnotherPolicysTest(t *testing.T) {
	r := review(t, "new", slices.Concat(edit("selector", `{"tables":["customers"]}`), edit("access_control", `{"deniedRoles":["support_agent"]}`)))
	if r.Passed() || len(r.Tests) != 1 || r.Tests[0].Policy != "contact-details" || r.Tests[0].Got != "fail" {
		t.Errorf("got %+v", r.Tests)
	}
}

func TestLinesAreTheDraftsOwn(t *testing.T) {
	// card-numbers is the second policy of its file.
	for body, stage := range map[string]string{`{"columns":["payments.card_numbr"]}`: "compile", `{"column":["payments.card_number"]}`: "schema"} {
		findings := review(t, "card-numbers", edit("selector", body)).Findings
		if findings[0].Stage != stage || findings[0].Line != 11 {
			t.Errorf("%s: got %+v", body, findings)
		}
	}
}

// BenchmarkReview masks a class that each table has one column of.
func BenchmarkReview(b *testing.B) {
	for _, tables := range []int{1000, 10_000} {
		snapshot := &project.Snapshot{Version: 1, Dialect: "postgres"}
		for i := range tables {
			table := &resolver.Table{Database: "d", Schema: "s", Name: fmt.Sprint("t", i), Columns: []resolver.Column{{Name: "email", Class: "pii.contact.email"}}}
			for j := range 19 {
				table.Columns = append(table.Columns, resolver.Column{Name: fmt.Sprint("c", j)})
			}
			snapshot.Tables = append(snapshot.Tables, table)
		}
		served := must(release.Compile(store.StoredPublication{Snapshot: must(snapshot.Encode())}))
		edits := slices.Concat(edit("selector", `{"taxonomyTypes":["pii"]}`), edit("access_control", `{"masking":{"type":"hash","exemptRoles":["admin"]}}`))
		d := &store.Draft{ID: "id", Policy: "p", Text: must(draft.Apply(must(draft.Blank("p")), "p", edits))}
		b.Run(fmt.Sprint(tables, " tables"), func(b *testing.B) {
			for b.Loop() {
				if e := must(draft.Try(served, d).Review(b.Context(), nil, time.Now())).Effect; e.ColumnFlips != tables || len(e.Columns) != 200 {
					b.Fatalf("%d flips, of which %d are listed", e.ColumnFlips, len(e.Columns))
				}
			}
		})
	}
}

func TestADraftThatMisspellsItsTableIsInvalid(t *testing.T) {
	shop := must(project.Load(project.Dir(testenv.Root("examples", "shop")), project.Options{}))
	served := &release.Compiled{Project: shop, Source: shop.Snapshot()}
	const text = "apiVersion: govlint/v1\nkind: DataPolicy\nmetadata: {name: p}\nspec:\n  selector: {tables: [shop.public.custmers]}\n  accessControl: {allowedRoles: [a]}\n"
	findings := draft.Try(served, &store.Draft{ID: "d", Policy: "p", Text: text}).Findings(time.Now())
	if len(findings) != 1 || findings[0].Severity != "error" || findings[0].Line != 5 || !strings.Contains(findings[0].Message, "shop.public.customers") {
		t.Errorf("got %+v", findings)
	}
}
