package setup

import (
	"io"
	"os"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/govlint/govlint/internal/project/locate"
)

func TestInitTellsADescribedTableFromItsNamesake(t *testing.T) {
	dir := t.TempDir()
	err := os.CopyFS(dir, fstest.MapFS{
		"sql/crm/report/query.sql":  {Data: []byte("SELECT email FROM crm.users")},
		"sql/vpn/users/query.sql":   {Data: []byte("SELECT * FROM raw.vpn_accounts")},
		"sql/vpn/users/schema.yaml": {Data: []byte("fields: [{name: id, type: INTEGER}, {name: phone, type: STRING}]")},
		"sql/ads/users/query.sql":   {Data: []byte("SELECT * FROM raw.ads_accounts")},
	})
	if err != nil {
		t.Fatal(err)
	}
	w, err := locate.OpenNew(dir)
	if err != nil {
		t.Fatal(err)
	}
	accept := func(func(io.Writer) error) (bool, error) { return true, nil }
	if _, err := Init(t.Context(), w, InitOptions{Dialect: "bigquery", Accept: accept}); err != nil {
		t.Fatal(err)
	}
	catalog, err := os.ReadFile(w.Path(catalogName))
	if err != nil {
		t.Fatal(err)
	}
	for text, want := range map[string]bool{"schema: vpn": true, "pii.contact.phone": true, "schema: ads": false} {
		if strings.Contains(string(catalog), text) != want {
			t.Errorf("the catalog should have %q: %v\n%s", text, want, catalog)
		}
	}
}
