//go:build bench

package main

import (
	"fmt"
	"strings"
)

// largeRows measures the inputs whose size is limited by memory. Each takes so long that one run is a fair sample.
func largeRows(b *bench) {
	var imported, again, checked, dumped [2]usage
	for i, scale := range []int{1, 10} {
		dir := b.folder(map[string]string{
			"govlint.yaml": "dialect: postgres",
			"columns.csv":  columnsExport(10_000 * scale),
			"q.sql":        "SELECT email FROM t0",
		})
		imported[i] = process(dir, b.binary, "catalog", "import", "columns.csv")()
		again[i] = process(dir, b.binary, "catalog", "import", "columns.csv")()
		checked[i] = process(dir, "env", "GOVLINT_CACHE_DIR=off", b.binary, "check", "q.sql")()

		dump := b.folder(map[string]string{
			"govlint.yaml": "dialect: postgres",
			"catalog.yaml": "tables: [{name: t0, columns: [{name: email}, {name: c1}, {name: c2}, {name: c3}]}]",
			"q.sql":        strings.Repeat("insert into t0 (c1, c2, c3) values (1, 'a', 2);\n", 70_000*scale),
		})
		dumped[i] = process(dump, b.binary, "check")()
	}
	b.grew("`catalog import` from CSV: 10,000 to 100,000 tables of ten columns", imported[0], imported[1])
	b.grew("the same import again, which changes nothing", again[0], again[1])
	b.grew("`govlint check` with that catalog, no cache", checked[0], checked[1])
	b.grew("a dump of INSERT statements: 70,000 to 700,000", dumped[0], dumped[1])
}

// columnsExport returns information_schema.columns for some tables, each with an address and nine other columns.
func columnsExport(tables int) string {
	var out strings.Builder
	out.WriteString("table_catalog,table_schema,table_name,column_name,ordinal_position,data_type,table_type\n")
	for t := range tables {
		fmt.Fprintf(&out, "db,public,t%d,email,1,text,BASE TABLE\n", t)
		for c := 1; c < 10; c++ {
			fmt.Fprintf(&out, "db,public,t%d,c%d,%d,integer,BASE TABLE\n", t, c, c+1)
		}
	}
	return out.String()
}
