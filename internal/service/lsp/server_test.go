package lsp

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/govlint/govlint/internal/dev/testenv"
	"github.com/govlint/govlint/internal/gate/check"
)

// An editor is a client of a server, on a copy of one of the examples, or else on an empty folder.
type editor struct {
	t         *testing.T
	dir       string
	conn      jsonrpc2.Conn
	published chan *protocol.PublishDiagnosticsParams
	version   int32
}

func newEditor(t *testing.T, example string) *editor {
	e := &editor{t: t, dir: t.TempDir(), published: make(chan *protocol.PublishDiagnosticsParams, 1000)}
	if example != "" {
		if err := os.CopyFS(e.dir, os.DirFS(testenv.Root("examples", example))); err != nil {
			t.Fatal(err)
		}
	}
	client, server := net.Pipe()
	ended := make(chan error, 1)
	go func() { ended <- Serve(context.WithoutCancel(t.Context()), server, server, check.Options{}) }()
	e.conn = jsonrpc2.NewConn(jsonrpc2.NewHeaderStream(client), jsonrpc2.WithCodec(codec{}))
	e.conn.Go(context.WithoutCancel(t.Context()), func(_ context.Context, req *jsonrpc2.Request) (any, error) {
		if req.Method() != protocol.MethodTextDocumentPublishDiagnostics {
			return nil, nil
		}
		return nil, receive(req, func(params *protocol.PublishDiagnosticsParams) {
			e.published <- params
		})
	})
	t.Cleanup(func() {
		e.call(protocol.MethodShutdown, nil, nil)
		e.notify(protocol.MethodExit, nil)
		if err := errors.Join(<-ended, client.Close()); err != nil {
			t.Error(err)
		}
	})
	e.call(protocol.MethodInitialize, &protocol.InitializeParams{RootURI: new(uri.File(e.dir))}, nil) // as some editors still do
	return e
}

func (e *editor) call(method string, params, result any) {
	e.t.Helper()
	if _, err := e.conn.Call(context.WithoutCancel(e.t.Context()), method, params, result); err != nil {
		e.t.Fatal(method, err)
	}
}

func (e *editor) notify(method string, params any) {
	e.t.Helper()
	if err := e.conn.Notify(context.WithoutCancel(e.t.Context()), method, params); err != nil {
		e.t.Fatal(method, err)
	}
}

func (e *editor) id(name string) protocol.TextDocumentIdentifier {
	return protocol.TextDocumentIdentifier{URI: uri.File(filepath.Join(e.dir, name))}
}

func (e *editor) write(name, text string) {
	e.t.Helper()
	path := filepath.Join(e.dir, name)
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o750), os.WriteFile(path, []byte(text), 0o600)); err != nil {
		e.t.Fatal(err)
	}
}

func (e *editor) read(name string) string {
	e.t.Helper()
	data, err := os.ReadFile(filepath.Join(e.dir, name))
	if err != nil {
		e.t.Fatal(err)
	}
	return string(data)
}

func (e *editor) open(name, text string) {
	e.version++
	item := protocol.TextDocumentItem{URI: e.id(name).URI, Version: e.version, Text: text}
	e.notify(protocol.MethodTextDocumentDidOpen, &protocol.DidOpenTextDocumentParams{TextDocument: item})
}

func (e *editor) change(name, text string) {
	e.version++
	e.notify(protocol.MethodTextDocumentDidChange, &protocol.DidChangeTextDocumentParams{
		TextDocument:   protocol.VersionedTextDocumentIdentifier{TextDocumentIdentifier: e.id(name), Version: e.version},
		ContentChanges: []protocol.TextDocumentContentChangeEvent{&protocol.TextDocumentContentChangeWholeDocument{Text: text}},
	})
}

// expect waits until a file's diagnostics, one a line as "severity line:start-end code message", match a pattern.
func (e *editor) expect(name, pattern string) []protocol.Diagnostic {
	e.t.Helper()
	return e.expectAt(e.id(name).URI, pattern)
}

func (e *editor) expectAt(id uri.URI, pattern string) []protocol.Diagnostic {
	e.t.Helper()
	var last string
	timeout := time.After(30 * time.Second)
	for {
		select {
		case <-timeout:
			e.t.Fatalf("%s: want %s, and the last were:\n%s", id, pattern, last)
		case params := <-e.published:
			if params.URI != id {
				continue
			}
			last = ""
			for _, d := range params.Diagnostics {
				message, _, _ := strings.Cut(fmt.Sprint(d.Message), "\n")
				last += fmt.Sprintf("%d %d:%d-%d %v %s\n", d.Severity, d.Range.Start.Line, d.Range.Start.Character, d.Range.End.Character, d.Code, message)
			}
			if regexp.MustCompile(`\A` + pattern + `\z`).MatchString(last) {
				return params.Diagnostics
			}
		}
	}
}

func (e *editor) at(name string, line, character uint32) protocol.TextDocumentPositionParams {
	return protocol.TextDocumentPositionParams{TextDocument: e.id(name), Position: protocol.Position{Line: line, Character: character}}
}

func (e *editor) actions(name string) []protocol.CodeAction { return e.actionsAt(e.id(name).URI) }

func (e *editor) actionsAt(id uri.URI) []protocol.CodeAction {
	var actions []protocol.CodeAction
	params := &protocol.CodeActionParams{TextDocument: protocol.TextDocumentIdentifier{URI: id}, Range: protocol.Range{End: protocol.Position{Line: 1000}}}
	e.call(protocol.MethodTextDocumentCodeAction, params, &actions)
	return actions
}

// action returns the first one whose title begins so.
func (e *editor) action(id uri.URI, title string) protocol.CodeAction {
	e.t.Helper()
	var titles []string
	for _, action := range e.actionsAt(id) {
		if strings.HasPrefix(action.Title, title) {
			return action
		}
		titles = append(titles, action.Title)
	}
	e.t.Fatalf("no action begins with %q among %q", title, titles)
	return protocol.CodeAction{}
}

func (e *editor) hover(at protocol.TextDocumentPositionParams) string {
	var hover protocol.Hover
	e.call(protocol.MethodTextDocumentHover, &protocol.HoverParams{TextDocumentPositionParams: at}, &hover)
	return fmt.Sprint(hover.Contents)
}

// apply returns a text after an action.
func apply(contents string, action protocol.CodeAction) string {
	t := newText(contents)
	for _, edits := range action.Edit.Changes {
		for _, edit := range slices.Backward(edits) {
			contents = contents[:t.offset(edit.Range.Start)] + edit.NewText + contents[t.offset(edit.Range.End):]
		}
	}
	return contents
}

func TestUnsavedTextIsCheckedAndFixed(t *testing.T) {
	const name = "reports/new file.sql"
	const leak = "SELECT '😀é', email FROM customers"
	e := newEditor(t, "shop")
	e.open(name, leak)
	found := e.expect(name, `1 0:14-19 mask-required column customers.email must be masked\n`)
	if related := found[0].RelatedInformation; len(related) != 1 || !strings.Contains(related[0].Location.URI.Path(), "/policies/") {
		t.Errorf("the related places are %+v", related)
	}
	actions := e.actions(name)
	if len(actions) != 1 { // a comment cannot silence this failure
		t.Fatalf("the actions are %+v", actions)
	}
	e.change(name, apply(leak, actions[0]))
	e.expect(name, ``)
	e.change(name, "SELECT id, FROM; SELECT (")
	e.expect(name, `2 .* unparsed-sql .*\n`)
	e.notify(protocol.MethodTextDocumentDidClose, &protocol.DidCloseTextDocumentParams{TextDocument: e.id(name)})
	e.expect(name, ``)
}

func TestASuppressionAsksForItsReason(t *testing.T) {
	const name = "reports/call.sql"
	const call = "CALL tidy();"
	e := newEditor(t, "shop")
	e.open(name, call)
	e.expect(name, `1 .* opaque-sql .*\n`)
	suppressed := apply(call, e.actions(name)[0])
	e.change(name, suppressed)
	e.expect(name, `1 .* opaque-sql .*\n2 .* invalid-comment a suppression needs its reason\n`)
	e.change(name, suppressed+"it reads no table")
	e.expect(name, ``)
}

func TestAMistakeInAPolicyShowsInItsOwnFile(t *testing.T) {
	e := newEditor(t, "shop")
	e.open("reports/a.sql", "SELECT 1")
	e.open("policies/new.yaml", "apiVersion: govlint/v1\nkind: DataPolicy\nmetadata: {name: new}\nspek: {}\n")
	e.expect("policies/new.yaml", `(?s).*1 3:0-8 .*spek.*`)
	e.expect("reports/a.sql", `2 0:0-8 .* this file was not checked: policies/new.yaml.*\n`)
}

func TestAChangeOnTheDiskIsPickedUp(t *testing.T) {
	e := newEditor(t, "shop")
	e.open("support/a.sql", "SELECT nickname FROM customers")
	e.expect("support/a.sql", `1 .* unresolved-name .*\n`)
	ddl := e.read("schema.sql")
	e.write("schema.sql", ddl+"\nALTER TABLE customers ADD nickname int;")
	events := []protocol.FileEvent{{URI: e.id("schema.sql").URI, Type: protocol.FileChangeTypeChanged}}
	e.notify(protocol.MethodWorkspaceDidChangeWatchedFiles, &protocol.DidChangeWatchedFilesParams{Changes: events})
	e.expect("support/a.sql", ``)
	e.write("schema.sql", ddl) // and the editor says nothing of it
	e.expect("support/a.sql", `1 .* unresolved-name .*\n`)
}

func TestAnEditUpstreamShowsTheLeakDownstream(t *testing.T) {
	const staging = "models/staging/stg_new.sql"
	const mart = "models/marts/new_mart.sql"
	const query = "select handle from {{ ref('stg_new') }}"
	e := newEditor(t, "dbt")
	e.write(mart, query)
	e.open(staging, "select 1 as handle")
	e.expect(staging, ``)
	e.change(staging, "select\n  email_address as handle from {{ ref('stg_owners') }}")
	found := e.expect(mart, `1 0:7-13 mask-required .*\n`)
	passesStaging := func(r protocol.DiagnosticRelatedInformation) bool { return r.Location.URI == e.id(staging).URI }
	if !slices.ContainsFunc(found[0].RelatedInformation, passesStaging) {
		t.Errorf("the lineage is %+v", found[0].RelatedInformation)
	}

	e.open(mart, query)
	if got := e.hover(e.at(mart, 0, 9)); !regexp.MustCompile(`stg_new.handle\nComes from .*owners.email \(pii.contact.email\)\nPolicy .*pii.* mask for every role`).MatchString(got) {
		t.Errorf("the hover says %s", got)
	}
	var definition []protocol.Location
	e.call(protocol.MethodTextDocumentDefinition, &protocol.DefinitionParams{TextDocumentPositionParams: e.at(mart, 0, 9)}, &definition)
	if len(definition) != 1 || definition[0].URI != e.id(staging).URI || definition[0].Range.Start.Line != 1 {
		t.Errorf("the definition is at %+v", definition)
	}

	e.change(staging, "select 1 as handle")
	e.expect(mart, ``)
}

func TestMemoryStaysFlatOverManyEdits(t *testing.T) {
	const name = "reports/a.sql"
	e := newEditor(t, "shop")
	e.open(name, "SELECT 1")
	e.expect(name, ``)
	heapAfter := func(edits int) uint64 {
		for i := range edits {
			e.change(name, fmt.Sprintf("SELECT %d, country FROM customers -- %s", i, strings.Repeat("x", 1000)))
			<-e.published // or the next edit would cancel its check
		}
		e.change(name, "SELECT email FROM customers")
		e.expect(name, `1 .* mask-required .*\n`)
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return stats.HeapAlloc
	}
	before := heapAfter(100)
	if after := heapAfter(10_000); after > before+1<<20 { // the texts alone are 10 MB
		t.Errorf("the heap grew from %d to %d bytes", before, after)
	}
}

func TestADeclassificationAsksForItsReason(t *testing.T) {
	const model = "models/marts/feed.sql"
	const properties = "models/marts/feed.yml"
	for name, before := range map[string]string{
		"no YAML":        "",
		"no columns":     "version: 2\nmodels:\n  - name: feed",
		"another column": "version: 2\nmodels:\n- name: feed\n  columns:\n  - name: town\n    description: a town\n",
		"its meta":       "models:\n  - name: feed\n    columns:\n      - name: handle\n        meta:\n          owner: é\n",
		"its config":     "models:\r\n  - name: feed\r\n    columns:\r\n      - name: handle\r\n        config:\r\n          tags: [a]\r\n",
		"on one line":    "models: [{name: feed, columns: [{name: town}, {description: é, name: \"handle\", config: {meta: {a: b}}}]}]\n",
		"the column":     "version: 2\nmodels:\n  - name: feed\n    columns:\n      - name: handle\n        description: a name\n",
	} {
		t.Run(name, func(t *testing.T) {
			e := newEditor(t, "dbt")
			if before != "" {
				e.open(properties, before)
			}
			e.open(model, "select email_address as handle, town from {{ ref('stg_owners') }}")
			e.expect(model, `1 .* mask-required .*\n`)
			actions := e.actions(model)
			action := actions[len(actions)-1]
			if !strings.HasPrefix(action.Title, "Declassify feed.handle") {
				t.Fatalf("the actions are %+v", actions)
			}
			var blank string
			if before == "" {
				blank = action.Edit.DocumentChanges[1].(*protocol.TextDocumentEdit).Edits[0].(*protocol.TextEdit).NewText
				e.open(properties, blank)
			} else {
				blank = apply(before, action)
				e.change(properties, blank)
			}
			e.expect(model, `1 .* mask-required .*\n`)
			e.expect(properties, `2 .*reason.*\n`)
			e.change(properties, strings.ReplaceAll(blank, `""`, "privacy"))
			e.expect(model, ``)
		})
	}
}
