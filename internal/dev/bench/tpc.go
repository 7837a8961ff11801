//go:build bench

package main

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"

	"github.com/govlint/govlint/parser"
)

// queries returns the TPC-H and TPC-DS queries that each of the dialects accepts.
func (b *bench) queries(dialects ...parser.Dialect) []string {
	return slices.Concat(b.queriesIn("tpch.jsonl", dialects...), b.queriesIn("tpcds.jsonl", dialects...))
}

func (b *bench) queriesIn(name string, dialects ...parser.Dialect) []string {
	var all []string
	for cases := json.NewDecoder(bytes.NewReader(must(os.ReadFile(filepath.Join(b.corpus, name))))); cases.More(); {
		var c struct{ SQL string }
		check(cases.Decode(&c))
		if !slices.ContainsFunc(dialects, func(d parser.Dialect) bool { return parser.Parse(d, c.SQL)[0].Err() != nil }) {
			all = append(all, c.SQL)
		}
	}
	return all
}

// tpcProject returns the files of a project with both TPC schemas, and policies on every table.
func (b *bench) tpcProject() map[string]string {
	// The two schemas have one table name in common, and no column name.
	const shared = "CREATE TABLE customer ("
	h := must(os.ReadFile(filepath.Join(b.corpus, "schemas", "tpch.sql")))
	ds := must(os.ReadFile(filepath.Join(b.corpus, "schemas", "tpcds.sql")))
	before, rest, _ := bytes.Cut(h, []byte(shared))
	columns, after, _ := bytes.Cut(rest, []byte(");"))
	ds = bytes.Replace(ds, []byte(shared), slices.Concat([]byte(shared), columns, []byte(",")), 1)
	return map[string]string{
		"govlint.yaml":      "catalog: [schema.sql]\ndefault_database: tpc\ndefault_schema: public\ncontexts: [{paths: ['**'], role: analyst}]\n",
		"schema.sql":        string(slices.Concat(before, after, ds)),
		"policies/tpc.yaml": tpcPolicies,
	}
}

const tpcPolicies = `apiVersion: govlint/v1
kind: DataPolicy
metadata: {name: customer-details}
spec:
  selector:
    columns: [customer.c_first_name, customer.c_last_name, customer.c_email_address, customer.c_birth_year, customer.c_name, customer.c_phone]
  accessControl:
    masking: {type: hash, satisfiedBy: [md5], allowIn: [join, count]}
---
apiVersion: govlint/v1
kind: DataPolicy
metadata: {name: staff-only}
spec:
  selector: {databases: [tpc], schemas: [public]}
  accessControl: {deniedRoles: [contractor]}
`
