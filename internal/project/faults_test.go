package project

import (
	"maps"
	"strings"
	"testing"
	"testing/fstest"
)

const ferryCatalog = "tables:\n  - name: riders\n    tags: [crm_data]\n    columns: [{name: contact, classification: {dataTypeId: pii.contact.email}}]\n"

// ferry returns a sound project, with some files changed. The text "gone" removes one.
func ferry(changes ...string) fstest.MapFS {
	all := files(
		"govlint.yaml", "catalog: [catalog.yaml, schema.sql]\ndefault_database: ferry\ndefault_schema: public\n",
		"schema.sql", "CREATE TABLE riders (id int, contact text); CREATE TABLE trips_2026 (id int, contact text);",
		"catalog.yaml", ferryCatalog, "policies/mask.yaml", maskPolicy, "sql/reports/a.sql", "SELECT 1", "jobs/x.bq", "SELECT 1", "later/README.md", "",
	)
	maps.Copy(all, files(changes...))
	maps.DeleteFunc(all, func(_ string, file *fstest.MapFile) bool { return string(file.Data) == "gone" })
	return all
}

func selecting(selector string) fstest.MapFS {
	return ferry("policies/more.yaml", "apiVersion: govlint/v1\nkind: DataPolicy\nmetadata: {name: more}\nspec:\n  selector: "+selector+"\n  accessControl: {allowedRoles: [crew]}\n")
}

func configured(more string) fstest.MapFS {
	return ferry("govlint.yaml", string(ferry()["govlint.yaml"].Data)+more)
}

func loadForGate(fsys fstest.MapFS) error {
	p, err := Load(fsys, Options{DefaultPolicy: true})
	if err != nil {
		return err
	}
	return p.CheckSelectors(fsys)
}

func TestWhatProtectsNothingStopsTheRun(t *testing.T) {
	catalog := func(old, now string) fstest.MapFS {
		return ferry("catalog.yaml", strings.Replace(ferryCatalog, old, now, 1))
	}
	dbt := func(changes ...string) fstest.MapFS {
		return ferry(append([]string{
			"govlint.yaml", "{}", "dbt_project.yml", "name: ferry", "models/a.sql", "{{ config(tags=['nightly']) }} select contact from {{ source('app', 'riders') }}",
			"models/s.yml", "sources: [{name: app, tables: [{name: riders}]}]",
		}, changes...)...)
	}
	for _, c := range []struct {
		files fstest.MapFS
		want  string
	}{
		{ferry("catalog.yaml", ""), "catalog.yaml: the catalog file is empty"},
		{ferry("catalog.yaml", "\ufeff# tables: []\r\n---\r\n"), "catalog.yaml: the catalog file is empty"},
		{ferry("schema.sql", "-- the dump failed\n"), "schema.sql: the catalog file is empty"},
		{ferry("policies/mask.yaml", "# later\n"), "policies/mask.yaml: the file has no policy"},
		{ferry("policies/mask.yaml", strings.Split(maskPolicy, "  accessControl")[0]), "policy mask has no rules"},
		{ferry("govlint.yaml", "catalog: [later]"), `the folder "later" has no file that is read`},
		{configured("policies: [policies, later]"), `the folder "later" has no file that is read`},
		{ferry("govlint.yaml", "catalog: [schema.sql]"), "catalog.yaml gives classes, but is not read"},
		{ferry("govlint.yaml", "gone", ".govlint.yaml", "dialect: mysql"), "rename it to govlint.yaml"},
		{ferry("govlint.yaml", "{}", "catalog.yaml", "gone", "catalog.yaml.txt", ferryCatalog), "rename it to catalog.yaml"},

		{ferry("policies/mask.yaml", "gone", "policies/mask.yaml.txt", maskPolicy), "save it as policies/mask.yaml"},
		{ferry("policies/mask.yaml", "gone", "policies/eu/mask", maskPolicy), "save it as policies/eu/mask.yaml"},
		{ferry("policies/mask.yaml", "gone", "policies/.mask.yaml", maskPolicy), "save it as policies/mask.yaml"},
		{ferry("policies/mask.yaml", "gone", "Polices/mask.yaml", maskPolicy), "save it as policies/mask.yaml"},
		{ferry("policies/mask.yaml", "gone", "pii.yml", maskPolicy), "save it as policies/pii.yaml"},
		{ferry("policy/b.yaml", strings.Replace(maskPolicy, "name: mask", "name: b", 1)), "save it as policies/b.yaml"},
		{ferry("govlint.yaml", "policies: [policies/*.yaml]", "policies/b.yml", strings.Replace(maskPolicy, "name: mask", "name: b", 1)), "save it as policies/b.yaml"},

		{catalog("riders", "rider"), `catalog.yaml:2:11: no DDL defines ferry.public.rider, so its classes and tags protect nothing; did you mean "ferry.public.riders"?`},
		{catalog("riders", "ridres\n    partial: true"), `did you mean "ferry.public.riders"?`},
		{catalog("riders", "riders\n    schema: crm"), `did you mean "ferry.public.riders"?`},
		{catalog("pii.contact", "pi.contact"), `did you mean "pii.contact.email"?`},
		{ferry("catalog.yaml", ferryCatalog+"  - {name: copy, origins: [{column: riders.contcat}]}"), `did you mean "contact"?`},
		{ferry("catalog.yaml", ferryCatalog+"  - {name: copy, parents: [rider]}"), `did you mean "riders"?`},
		{dbt("catalog.yaml", strings.Replace(ferryCatalog, "riders", "rider", 1)), "dbt has no rider"},

		{selecting("{columns: [public.riders.contcat.x]}"), `did you mean the column "ferry.public.riders.contact"?`},
		{selecting("{tables: [public.riders.contact]}"), `did you mean the column "ferry.public.riders.contact"?`},
		{selecting("{tables: [ferry.public.rider]}"), `did you mean "ferry.public.riders"?`},
		{selecting("{tables: [fery.public.riders]}"), `did you mean "ferry.public.riders"?`},
		{selecting("{schemas: [pubic], taxonomyTypes: [pii]}"), `did you mean "public"?`},
		{selecting("{databases: [fery]}"), `did you mean "ferry"?`},
		{selecting("{taxonomyTypes: [pii.contcat]}"), `did you mean "pii.contact"?`},
		{selecting("{taxonomyTypes: [pi]}"), `did you mean "pii"?`},
		{selecting("{tags: [crm-data]}"), `did you mean "crm_data"?`},
		{selecting("{collections: [crm]}"), "the catalog has no such collection"},
		{ferry("policies/m.yaml", "apiVersion: metatate.io/v1\nkind: DataPolicy\nmetadata: {name: m}\nspec: {selector: {tables: [rider]}}"), `did you mean "riders"?`},

		{configured("contexts: [{paths: [sql/reprots], role: a}]"), `govlint.yaml:4:21: "sql/reprots" selects no file, so this context applies to nothing there; did you mean "sql/reports"?`},
		{configured("contexts: [{paths: [jobs, reports/*.sql], role: a}]"), `did you mean "sql/reports/*.sql"?`},
		{configured("contexts: [{paths: [sql/*.sql], role: a}]"), `did you mean "sql"?`},
		{configured("contexts: [{paths: [/sql], role: a}]"), `did you mean "sql"?`},
		{configured("contexts: [{paths: [later], role: a}]"), "remove it until there is SQL there"},
		{configured("contexts: [{paths: [sql]}, {role: a}]"), "remove the dash"},
		{configured("contexts: [{tags: [a], role: a}]"), "this is not a dbt project"},
		{configured("contexts: [{paths: [sql], audience: {role: a}}]"), "this is not a dbt project"},
		{dbt("govlint.yaml", "contexts: [{tags: [nightyl], role: a}]"), `did you mean "nightly"?`},
		{dbt("govlint.yaml", "contexts: [{exposures: [board], role: a}]"), `there is no exposure "board"`},
		{dbt("govlint.yaml", "contexts: [{paths: [sql], tags: [nightly], role: a}]"), "no dbt node matches all"},
	} {
		if err := loadForGate(c.files); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v\nwant %s", err, c.want)
		}
		if _, err := Load(c.files, Options{Lenient: true}); err != nil {
			t.Errorf("an earlier commit must still load: %v", err)
		}
	}
}

func TestWhatOnlyLooksIdleLoads(t *testing.T) {
	other := strings.Replace(maskPolicy, "name: mask", "name: other", 1)
	for i, fsys := range []fstest.MapFS{
		ferry(),
		ferry("catalog.yaml", "tables: []"),
		ferry("catalog.yaml", "# The tables, and what their columns hold. Policies select columns by dataTypeId.\n# More of what init wrote.\n"),
		ferry("govlint.yaml", "catalog: [catalog.yaml, db]", "db/1.sql", "CREATE TABLE riders (contact text)", "db/2.sql", ""),
		ferry("policies/mask.yaml~", maskPolicy, "policies/b.yaml.example", other, "policies/README.md", "Write this:\n```\n"+other+"```\n"),
		ferry("govlint.yaml", "exclude: [policies/old]", "policies/old/b.txt", other),
		ferry("govlint.yaml", "policies: [policies/m*.yaml]", "policies/dev.yaml", other),
		ferry("catalog.yaml", strings.Replace(ferryCatalog, "riders", "trips_2025", 1)),
		ferry("catalog.yaml", strings.NewReplacer("riders", "rider", "contact,", "badge,").Replace(ferryCatalog)),
		ferry("catalog.yaml", ferryCatalog+strings.NewReplacer("tables:\n", "", "riders", "rider").Replace(ferryCatalog)),
		ferry("catalog.yaml", "tables: [{name: rider, partial: true, columns: [{name: contact, classification: {dataTypeId: pii, source: accepted}}]}]"),
		ferry("catalog.yaml", strings.Replace(ferryCatalog, "pii.contact.email", "pii.contact.emails", 1)),
		selecting("{tables: [ferry.prod.riders, ferry.public.trips_2027, lake.raw.events]}"),
		selecting("{taxonomyTypes: [health, custom.loyalty, finance]}"),
		selecting("{schemas: [public, staging], tags: [restricted]}"),
		configured("contexts: [{role: a}, {paths: [., sql/, ./jobs, '**/reports/*.sql', 'sql/{reports,more}', sql/reports/a.sql], role: b}]"),
		configured("contexts: [{paths: [sql/reports, sql/planned], role: a}]"),
	} {
		if err := loadForGate(fsys); err != nil {
			t.Errorf("%d: %v", i, err)
		}
	}
}
