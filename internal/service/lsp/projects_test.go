package lsp

import (
	"testing"

	"go.lsp.dev/protocol"
)

const hidesNickname = `apiVersion: govlint/v1
kind: DataPolicy
metadata: {name: nicknames}
spec:
  selector: {columns: [shop.public.pets.nickname]}
  accessControl: {masking: {type: full}}
`

func TestAFolderWithNoConfigIsJudgedByGuessesUntilItHasOne(t *testing.T) {
	const name = "team/a.sql"
	e := newEditor(t, "")
	e.open(name, "SELECT email, nickname FROM shop.public.pets")
	e.expect(name, `2 0:7-12 mask-required .*\n`)
	e.write("team/govlint.yaml", "dialect: postgres")
	e.write("team/policies/a.yaml", hidesNickname)
	events := []protocol.FileEvent{{URI: e.id("team/govlint.yaml").URI, Type: protocol.FileChangeTypeCreated}}
	e.notify(protocol.MethodWorkspaceDidChangeWatchedFiles, &protocol.DidChangeWatchedFilesParams{Changes: events})
	e.expect(name, `(.*\n)?1 0:14-22 mask-required .*\n`)
}

func TestAProjectFurtherDownJudgesUnsavedTextToo(t *testing.T) {
	const name = "reports/team/a.sql"
	e := newEditor(t, "shop")
	e.write("reports/team/govlint.yaml", "dialect: postgres")
	e.write("reports/team/policies/a.yaml", hidesNickname)
	e.write(name, "SELECT 1")
	e.open(name, "SELECT c.email, p.nickname FROM customers c, shop.public.pets p")
	const both = `(?s)1 0:7-14 mask-required .*1 0:16-26 mask-required .*`
	e.expect(name, both)

	// As a folder of its own in the editor, it is alone.
	team := []protocol.WorkspaceFolder{{URI: e.id("reports/team").URI}}
	e.notify(protocol.MethodWorkspaceDidChangeWorkspaceFolders, &protocol.DidChangeWorkspaceFoldersParams{Event: protocol.WorkspaceFoldersChangeEvent{Added: team}})
	e.expect(name, `([23] .*\n)*1 0:16-26 mask-required .*\n([23] .*\n)*`)
	e.notify(protocol.MethodWorkspaceDidChangeWorkspaceFolders, &protocol.DidChangeWorkspaceFoldersParams{Event: protocol.WorkspaceFoldersChangeEvent{Removed: team}})
	e.expect(name, both)
}

func TestAnEditOfALocalPackageReachesTheProjectThatInstallsIt(t *testing.T) {
	const shared = "base/models/people.sql"
	const mart = "app/models/marts/feed.sql"
	e := newEditor(t, "")
	e.write("base/dbt_project.yml", "name: base")
	e.write(shared, "select id as handle from raw.people")
	e.write("app/dbt_project.yml", "name: app")
	e.write("app/packages.yml", "packages: [{local: ../base}]")
	e.write("app/govlint.yaml", "dialect: duckdb\ncontexts: [{paths: [models/marts], audience: {role: analyst}}]")
	e.write("app/models/other.sql", "select 1 as one")
	e.write(mart, "select handle from {{ ref('people') }}")
	e.open("app/models/other.sql", e.read("app/models/other.sql"))
	e.open(shared, "select email as handle from raw.people")
	e.expect(mart, `\d 0:7-13 mask-required .*\n`)
}
