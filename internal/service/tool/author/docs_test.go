package author_test

import (
	"encoding/csv"
	"encoding/json"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/govlint/govlint/internal/dev/mcptest"
	"github.com/govlint/govlint/internal/dev/testenv"
	"github.com/govlint/govlint/internal/service/tool"
	"github.com/govlint/govlint/internal/service/tool/author"
)

// A replay runs a page's steps. values holds what each $WORD stood for where it first appeared.
type replay struct {
	*world
	values map[string]string
	tools  map[string]mcptest.JSON
}

var (
	step        = regexp.MustCompile("(?ms)^```(jsonc|shellsession)\n(.*?)^```$|(\\d+) minutes later")
	placeholder = regexp.MustCompile(`\$[A-Z]+`)
)

func page(name string) string {
	return strings.ReplaceAll(read(testenv.Root("docs", name)), "\r\n", "\n")
}

func TestWorkedExamples(t *testing.T) {
	eachWorld(t, func(t *testing.T, w *world) {
		w.steward("privacy")
		w.steward("legal")
		w.agent.Token = mint(w.URL, inForm(w.client(tool.Scopes()...))).Body.Get("access_token")
		r := &replay{w, map[string]string{}, map[string]mcptest.JSON{}}
		for _, listed := range w.agent.Post(`{"jsonrpc":"2.0","id":1,"method":"tools/list"}`).Body.At("result.tools").List() {
			r.tools[listed.Get("name")] = listed
		}
		text := page("worked-examples.md")
		steps := step.FindAllStringSubmatch(text, -1)
		equal(t, "steps, which are the blocks and one wait", len(steps), strings.Count(text, "```")/2+1)
		for _, s := range steps {
			switch s[1] {
			case "jsonc":
				r.call(s[2])
			case "shellsession":
				r.shell(s[2])
			default:
				w.Wait(must(time.ParseDuration(s[3] + "m")))
			}
		}
	})
}

func (r *replay) fill(text string) string {
	return placeholder.ReplaceAllStringFunc(text, func(word string) string { return r.values[word] })
}

func (r *replay) call(block string) {
	name, rest, _ := strings.Cut(strings.TrimPrefix(block, "// "), "\n")
	arguments, shown, _ := strings.Cut(rest, "// answer\n")
	r.fits(name, "inputSchema", r.fill(arguments))
	got := r.agent.Post(mcptest.Message(name, r.fill(arguments))).Body
	if result := got.At("result"); result != "" {
		got = result.At("structuredContent")
		r.fits(name, "outputSchema", string(got))
		equal(r.t, "isError", result.Get("isError") == "true", got.Get("ok") == "false")
		equal(r.t, "the text", result.Get("content.0.text"), string(got))
	}
	if !r.shows(mcptest.JSON(strings.TrimSpace(shown)), got) {
		r.t.Fatalf("%s\ngot %s", block, got)
	}
}

func (r *replay) fits(name, schema, value string) {
	compiler := jsonschema.NewCompiler()
	compiler.AssertFormat()
	mcptest.Check(r.t, compiler.AddResource("urn:schema", must(jsonschema.UnmarshalJSON(strings.NewReader(r.tools[name].Get(schema))))))
	mcptest.Check(r.t, must(compiler.Compile("urn:schema")).Validate(must(jsonschema.UnmarshalJSON(strings.NewReader(value)))))
}

// shows reports whether got is as the page shows it, which may leave out an object's members but not a list's items.
func (r *replay) shows(shown, got mcptest.JSON) bool {
	var members map[string]json.RawMessage
	var want, text string
	switch {
	case got == "" || shown[0] != got[0]:
		return false
	case shown[0] == '{':
		mcptest.Check(r.t, json.Unmarshal([]byte(shown), &members))
		for key, member := range members {
			if !r.shows(mcptest.JSON(member), got.At(key)) {
				return false
			}
		}
		return true
	case shown[0] == '[':
		for i, item := range shown.List() {
			if i >= len(got.List()) || !r.shows(item, got.List()[i]) {
				return false
			}
		}
		return len(shown.List()) == len(got.List())
	case shown[0] == '"':
		return json.Unmarshal([]byte(shown), &want) == nil && json.Unmarshal([]byte(got), &text) == nil && r.says(want, text)
	}
	return shown == got
}

func (r *replay) says(shown, got string) bool {
	literal := placeholder.Split(shown, -1)
	for i := range literal {
		literal[i] = regexp.QuoteMeta(literal[i])
	}
	match := regexp.MustCompile(`(?s)\A` + strings.Join(literal, "(.+?)") + `\z`).FindStringSubmatch(got)
	for i, word := range placeholder.FindAllString(shown, -1) {
		if _, known := r.values[word]; !known && match != nil {
			r.values[word] = match[i+1]
		}
	}
	return match != nil && r.fill(shown) == got
}

func (r *replay) shell(block string) {
	for _, exchange := range strings.Split(block, "$ govlint ")[1:] {
		command, shown, _ := strings.Cut(exchange, "\n")
		words := csv.NewReader(strings.NewReader(r.fill(command)))
		words.Comma = ' '
		cmd := exec.Command(testenv.Binary(r.t), must(words.Read())...)
		cmd.Dir, cmd.Env, cmd.Stdin = r.Project, append(os.Environ(), "GOVLINT_DATABASE="+r.Database), strings.NewReader(password+"\r\n")
		got, err := cmd.CombinedOutput()
		if !r.says(shown, string(got)) || (err != nil) != strings.HasPrefix(shown, "govlint: ") {
			r.t.Fatalf("govlint %s\ngot %v: %s", exchange, err, got)
		}
	}
}

func TestEveryToolIsDocumented(t *testing.T) {
	text := page("authoring.md")
	for _, known := range author.Tools() {
		if !strings.Contains(text, "| `"+known.Name+"` |") {
			t.Errorf("docs/authoring.md has no row for %s", known.Name)
		}
	}
}
