package setup

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/govlint/govlint/internal/project"
	"github.com/govlint/govlint/internal/project/locate"
	"github.com/govlint/govlint/internal/sql/resolver"
)

func TestImportChangesOnlyTheColumnThatChanged(t *testing.T) {
	w, _, err := locate.Open(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	path := filepath.Join(t.TempDir(), "columns.csv")
	const export = "table_name,column_name,data_type\nusers,email,text\nusers,note,text\nleads,note,text\n"
	for _, text := range []string{export, strings.Replace(export, "users,note,text", "users,note,json", 1)} {
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		if _, err := Import(t.Context(), w, ImportOptions{Sources: []string{path}, Accept: true}); err != nil {
			t.Fatal(err)
		}
	}
	p, err := w.Load(project.Options{SkipPolicies: true}, nil)
	if err != nil {
		t.Fatal(err)
	}
	for ref, want := range map[resolver.Ref]string{
		{Table: "users", Column: "email"}: "text pii.contact.email",
		{Table: "users", Column: "note"}:  "json ",
		{Table: "leads", Column: "note"}:  "text ",
	} {
		if c := p.Catalog.Table(resolver.Ref{Table: ref.Table}).Column(ref.Column); c.Type+" "+c.Class != want {
			t.Errorf("%s is %s %s, want %s", ref, c.Type, c.Class, want)
		}
	}
}
