//go:build bench

package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// wideEstate returns a project with 30 columns in each table, and one query.
func (b *bench) wideEstate(tables, policies int) string {
	var catalog strings.Builder
	catalog.WriteString("database: db\nschema: s\ntables:\n")
	for i := range tables {
		fmt.Fprintf(&catalog, "  - name: t%d\n    description: One row for each thing of kind %[1]d.\n    columns:\n", i)
		for j := range 30 {
			fmt.Fprintf(&catalog, "      - name: column_%d\n        dataType: text\n", j)
		}
	}
	files := map[string]string{"catalog.yaml": catalog.String(), "q.sql": "SELECT column_1 FROM t1"}
	for i := range policies {
		files[fmt.Sprintf("policies/p%d.yaml", i)] = fmt.Sprintf(`apiVersion: govlint/v1
kind: DataPolicy
metadata: {name: p%d, description: Hides a column from analysts and its table from contractors.}
spec:
  selector: {columns: [t%d.column_1]}
  accessControl:
    deniedRoles: [contractor]
    masking: {type: full}
`, i, i%tables)
	}
	return b.folder(files)
}

func catalogRows(b *bench) {
	shop := b.folder(map[string]string{"q.sql": "SELECT email FROM customers"})
	check(os.CopyFS(shop, os.DirFS(filepath.Join("examples", "shop"))))
	big := b.wideEstate(10_000, 1000)
	times := inTurn(21, process(big, b.binary, "check", "q.sql"), process(shop, b.binary, "check", "q.sql"))
	const work = "`govlint check` on one file, with 300,000 columns and 1,000 policies, cache warm"
	b.compare(work, times[0].wall, "", rival{"govlint on the shop example", times[1].wall})

	cold := func(dir string) func() usage {
		return process(dir, "env", "GOVLINT_CACHE_DIR=off", b.binary, "check", "q.sql")
	}
	times = inTurn(1, cold(b.wideEstate(1000, 1000)), cold(big), cold(b.wideEstate(100, 1000)), cold(b.wideEstate(100, 10_000)))
	b.grew("catalog, no cache: 30,000 to 300,000 columns", times[0], times[1])
	b.grew("policies, no cache: 1,000 to 10,000", times[2], times[3])
}
