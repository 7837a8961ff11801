package query_test

import (
	"crypto/sha256"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/govlint/govlint/internal/dev/mcptest"
	"github.com/govlint/govlint/internal/service/ledger"
	"github.com/govlint/govlint/internal/service/store"
	"github.com/govlint/govlint/mcp"
)

func maskOf(name string) string {
	return fmt.Sprintf("%x", sha256.Sum256([]byte(canary+"-"+name+"@example.com")))[:6]
}

func TestQueries(t *testing.T) {
	eachEngine(t, func(t *testing.T, db *database) {
		agent := coach(db.serve(db.fillGym(), mcp.Warehouse{}), "kim")
		db.exec(db.pick(
			"CREATE FUNCTION nvl(int, int) RETURNS text LANGUAGE sql AS 'SELECT min(email) FROM members'; CREATE OPERATOR <!> (leftarg = int, rightarg = int, function = nvl)",
			"CREATE FUNCTION nvl(a int, b int) RETURNS text READS SQL DATA RETURN (SELECT min(email) FROM members)"))
		text := regexp.MustCompile(`(?m)^#.*\n`).ReplaceAllString(read(t, "testdata/queries.txt"), "")
		text = strings.NewReplacer("{ann}", maskOf("ann"), "{bob}", maskOf("bob")).Replace(text)
		for block := range strings.SplitSeq(strings.TrimSpace(text), "\n\n") {
			lines := strings.Split(block, "\n")
			with := arguments{SQL: lines[0]}
			if label, rest, ok := strings.Cut(lines[0], ": "); ok && !strings.Contains(label, " ") {
				with.SQL = rest
				if strings.Contains(label, ".") {
					with.Purpose = label
				} else if label != db.dialect {
					continue
				}
			}
			answer := ask(agent, "run_query", with)
			for _, want := range lines[1:] {
				if strings.HasPrefix(want, "[[") {
					want = `"rows":` + want
				}
				if !strings.Contains(string(answer), want) {
					t.Errorf("%s\nwant %s\n got %s", with.SQL, want, answer)
				}
			}
			if repaired := answer.Get("repaired_sql"); repaired != "" {
				with.SQL = repaired
				ask(agent, "check_query", with).Want(t, "verdict", "pass")
				ask(agent, "run_query", with).Want(t, "verdict", "pass")
			}
		}
	})
}

func TestAnAttributeIsAValue(t *testing.T) {
	eachEngine(t, func(t *testing.T, db *database) {
		server := db.serve(db.fillGym(), mcp.Warehouse{})
		const count = "SELECT count(*) FROM lockers"
		for login, rows := range map[string]string{"kim": "[[2]]", "o'neil": "[[2]]", "x' OR '1'='1": "[[0]]", `\' OR 1=1) #`: "[[0]]", `\`: "[[0]]"} {
			run(coach(server, login), count).Want(t, "rows", rows)
		}
		wantText(t, run(coach(server, ""), count).Want(t, "verdict", "fail"), "the caller has no attribute login")
		run(server.Agent(store.Credential{Role: "manager", Scopes: []string{"query"}}), count).Want(t, "rows", "[[4]]", "filters", "[]")
	})
}

func TestNothingIsLeftToAWarehouseThatCannotTellCallersApart(t *testing.T) {
	eachEngine(t, func(t *testing.T, db *database) {
		project := db.fillGym()
		write(t, project, "policies/more.yaml", "apiVersion: govlint/v1\nkind: DataPolicy\nmetadata: {name: more}\nspec:\n  selector: {columns: [plans.title]}\n"+
			"  accessControl: {masking: {type: full, appliedBy: warehouse}}\n  rowFilter: {appliedBy: warehouse, rules: [{roles: [coach], expression: id = 1}]}\n")
		agent := coach(db.serve(project, mcp.Warehouse{}), "kim")
		question := arguments{SQL: "SELECT id, title FROM plans"}
		ask(agent, "check_query", question).Want(t, "verdict", "pass")
		ask(agent, "run_query", question).Want(t, "rows", "[[1,null]]")
	})
}

func TestAGrantedRequestEndsInRows(t *testing.T) {
	eachEngine(t, func(t *testing.T, db *database) {
		server := db.serve(db.fillGym(), mcp.Warehouse{})
		agent := coach(server, "kim")
		question := arguments{SQL: "SELECT note, email FROM injuries JOIN members m ON m.id = member_id", Purpose: "analytics.reporting"}

		run(agent, question.SQL).Want(t, "findings.0.help", "give purpose_key", "access", "")
		id := ask(agent, "run_query", question).Want(t, "verdict", "fail", "access.0.status", "open").Get("access.0.request_id")
		ask(agent, "check_query", question).Want(t, "access.0.request_id", id, "access.0.address", server.URL+"/requests/"+id)

		mcptest.Run(t, "request", "grant", id, "--database", server.Database)
		ask(agent, "run_query", question).Want(t, "rows", `[["knee","`+maskOf("ann")+`"]]`)
		if last := records(t, server)[0]; last.Result != ledger.AllowedByException {
			t.Errorf("recorded %s", last.Body)
		}
		ask(agent, "check_query", arguments{SQL: "SELECT note FROM injuries", Purpose: question.Purpose}).Want(t, "verdict", "pass")
		ask(agent, "run_query", arguments{SQL: question.SQL, Purpose: "research.general"}).Want(t, "verdict", "fail")

		other := coach(server, "kim")
		theirs := ask(other, "run_query", question).Want(t, "verdict", "fail").Get("access.0.request_id")
		mcptest.Run(t, "request", "deny", theirs, "--database", server.Database)
		ask(other, "run_query", question).Want(t, "access.0.status", "denied", "access.0.request_id", theirs)

		mcptest.Run(t, "request", "revoke", id, "--database", server.Database)
		ask(agent, "run_query", question).Want(t, "verdict", "fail", "rows", "")
	})
}

func TestColumnsAreAskedForWhereTheTableCannotBeGranted(t *testing.T) {
	t.Parallel()
	project := gymProject(t, "postgres")
	write(t, project, "policies/more.yaml", "apiVersion: govlint/v1\nkind: DataPolicy\nmetadata: {name: more}\n"+
		"spec: {selector: {tables: [members]}, usage: {permittedUses: [operations.support]}}\n")
	server := mcptest.Start(t, project, mcptest.SQLite(t))
	agent := coach(server, "kim")
	question := arguments{SQL: "SELECT town FROM members WHERE id = 1", Purpose: "analytics.reporting"}
	for _, access := range ask(agent, "check_query", question).Want(t, "access.0.asset", "gym.public.members.town", "access.1.asset", "gym.public.members.id").At("access").List() {
		ask(agent, "check_query", question).Want(t, "verdict", "fail")
		mcptest.Run(t, "request", "grant", access.Get("request_id"), "--database", server.Database)
	}
	ask(agent, "check_query", question).Want(t, "verdict", "pass")
}

func TestAnExceptionFromAuthorizeUseHolds(t *testing.T) {
	eachEngine(t, func(t *testing.T, db *database) {
		server := db.serve(db.fillGym(), mcp.Warehouse{})
		agent := server.Agent(store.Credential{Role: "coach", Scopes: []string{"read", "request", "query"}})
		place := agent.Call("discover_context", "{}").At("assets.0.ref")
		asked := agent.Call("authorize_use", `{"asset":{"database":%q,"schema":%q,"table":"injuries","column":"note"},"use":"a report","purpose_key":"analytics.reporting"}`,
			place.Get("database"), place.Get("schema"))
		request := agent.Call("request_access", `{"source":{"kind":"authorization","id":%q}}`, asked.Get("authorization_id"))
		mcptest.Run(t, "request", "grant", request.Get("request_id"), "--database", server.Database)

		ran := ask(agent, "run_query", arguments{SQL: "SELECT note FROM injuries", Purpose: "analytics.reporting"}).Want(t, "rows", `[["knee"]]`)
		agent.Call("explain_why", `{"kind":"validation","validation_id":%q}`, ran.Get("validation_id")).Want(t, "verdict", "pass")
		ask(agent, "run_query", arguments{SQL: "SELECT note, member_id FROM injuries", Purpose: "analytics.reporting"}).Want(t, "verdict", "fail")
	})
}

func TestAViewThatTheCatalogTakesForATableIsRefused(t *testing.T) {
	eachEngine(t, func(t *testing.T, db *database) {
		project := db.fillGym()
		db.exec("DROP TABLE plans; CREATE VIEW plans AS SELECT id, email AS title, 1 AS price FROM members; DROP TABLE injuries")
		agent := coach(db.serve(project, mcp.Warehouse{}), "kim")
		wantText(t, run(agent, "SELECT title FROM plans"), "is a view, and the catalog lacks its SQL")
		wantText(t, ask(agent, "run_query", arguments{SQL: "SELECT id FROM injuries", Purpose: "operations.support"}), "the database has no table")
	})
}

func TestTheWarehouseServesOneEnvironment(t *testing.T) {
	eachEngine(t, func(t *testing.T, db *database) {
		server := db.serve(db.fillGym(), mcp.Warehouse{})
		staging := store.EnvironmentRef{Workspace: store.DefaultWorkspace, Environment: "staging"}
		mcptest.Check(t, server.Store.CreateEnvironment(t.Context(), staging, "operator"))
		server.Publish(staging)
		agent := server.Agent(store.Credential{EnvironmentRef: staging, Role: "coach", Scopes: []string{"query"}})
		if listed := toolNames(agent); listed != "describe_tables check_query" {
			t.Errorf("listed %s", listed)
		}
		run(agent, "SELECT id FROM plans").Want(t, "error.code", "not_supported")
		run(server.Agent(store.Credential{Role: "coach"}), "SELECT id FROM plans").Want(t, "error.code", "insufficient_scope")
	})
}

func listTools(agent *mcptest.Client) mcptest.JSON {
	return agent.Post(`{"jsonrpc":"2.0","id":1,"method":"tools/list"}`).Body
}

func toolNames(agent *mcptest.Client) string {
	var names []string
	for _, tool := range listTools(agent).At("result.tools").List() {
		names = append(names, tool.Get("name"))
	}
	return strings.Join(names, " ")
}

func TestAnswersAreSmall(t *testing.T) {
	eachEngine(t, func(t *testing.T, db *database) {
		agent := coach(db.serve(db.fillGym(), mcp.Warehouse{}), "kim")
		if listed := toolNames(agent); listed != "describe_tables check_query run_query" {
			t.Errorf("listed %s", listed)
		}
		size := len(listTools(agent))
		answer := run(agent, "SELECT email, size FROM members m JOIN lockers ON member_id = m.id")
		beside := len(answer) - len(answer.Get("rows"))
		t.Logf("tools/list has %d bytes, and an answer %d beside its rows", size, beside)
		if size >= 8000 || beside > 300 { // JSON takes more than two bytes to a token
			t.Error("that is too many")
		}
	})
}

func TestNothingRunsUnlessItIsRecorded(t *testing.T) {
	eachEngine(t, func(t *testing.T, db *database) {
		server := db.serve(db.fillGym(), mcp.Warehouse{})
		agent := coach(server, "kim")
		id := run(agent, "SELECT email, size FROM members m JOIN lockers ON member_id = m.id").Get("validation_id")
		record := records(t, server)[0]
		mcptest.JSON(record.Body).Want(t, "id", id, "outcome", "pass", "role", "coach", "detail.tool", "run_query")
		wantText(t, mcptest.JSON(record.Detail), `members.email"],"filtered":["gym.`)

		// The record is there although the query then fails.
		run(agent, "SELECT (SELECT id FROM plans)").Want(t, "error.code", "query_failed")
		if count := len(records(t, server)); count != 2 {
			t.Errorf("%d records", count)
		}
		mcptest.Run(t, "workspace", "set", store.DefaultWorkspace, "--quota", "2", "--database", server.Database)
		run(agent, "SELECT id FROM plans").Want(t, "error.code", "quota_exceeded")
	})
}
