package query_test

import (
	"encoding/json"
	"regexp"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/govlint/govlint/internal/dev/mcptest"
	"github.com/govlint/govlint/internal/dev/testenv"
)

func blocks(page, language string) (all []string) {
	for _, match := range regexp.MustCompile("(?ms)^```"+language+"\r?\n(.*?)^```").FindAllStringSubmatch(page, -1) {
		all = append(all, match[1])
	}
	return all
}

func canonical(t *testing.T, text string) string {
	value := jsontext.Value(regexp.MustCompile(`"validation_id":"[^"]*"`).ReplaceAllString(text, `"validation_id":"..."`))
	mcptest.Check(t, value.Canonicalize())
	return string(value)
}

// TestTheManualsExample sets up the login and the client as the page says, and makes its calls with the official clients.
func TestTheManualsExample(t *testing.T) {
	t.Parallel()
	page := read(t, testenv.Root("docs", "queries.md"))
	project := mcptest.Copy(t, testenv.Root("examples", "shop"))
	db := openPostgres(t, testenv.Postgres(t))
	statements := blocks(page, "sql")
	db.exec("DROP OWNED BY " + db.login + "; DROP ROLE " + db.login)
	db.exec(read(t, project+"/schema.sql") + statements[0])
	db.exec(strings.NewReplacer("govlint_reader", db.login, "choose-a-password", db.password).Replace(statements[1]))

	settings := mcptest.JSON(mcptest.Run(t, "mcp", "config", "claude-code", "--role", "analyst", "--scopes", "query", "--project", project)).At("mcpServers.govlint")
	settings.Want(t, "env.GOVLINT_WAREHOUSE", "${GOVLINT_WAREHOUSE:-}")
	var args []string
	mcptest.Check(t, json.Unmarshal([]byte(settings.At("args")), &args))

	for _, sdk := range []string{"1", "2-modern"} {
		agent := mcptest.TypeScript(t, mcptest.Target{SDK: sdk, Command: append([]string{settings.Get("command")}, args...), Env: map[string]string{"GOVLINT_WAREHOUSE": db.url}})
		if len(agent.Tools) != 3 {
			t.Errorf("listed %d tools", len(agent.Tools))
		}
		answers := blocks(page, "json")
		for i, call := range blocks(page, "text") {
			tool, arguments, _ := strings.Cut(call, " ")
			if got, want := canonical(t, string(agent.Call(tool, "%s", arguments))), canonical(t, answers[i]); got != want {
				t.Errorf("%s\n got %s\nwant %s", call, got, want)
			}
		}
		// The client holds a refusal to the same schema.
		agent.Call("run_query", `{"sql":"SELECT amount FROM payments"}`).Want(t, "verdict", "fail", "access.0.status", "not_waiverable")
	}
}
