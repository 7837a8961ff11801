//go:build bench

package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"
)

// editorRows measures govlint lsp from outside, as an editor meets it.
func editorRows(b *bench) {
	dir := b.dbtProject(5000)
	full := process(dir, "env", "GOVLINT_CACHE_DIR=off", b.binary, "check")
	for _, c := range []struct{ what, name, old string }{
		{"a staging model", "models/staging/layer0/m0_0000.sql", "lower(email) as contact,"},
		{"a mart", "models/marts/layer4/m4_0000.sql", "a.country,"},
	} {
		e := b.openEditor(dir, c.name)
		times := inTurn(3, func() usage { return e.medianEdit(c.old) }, full)
		note := fmt.Sprintf("%s of CPU; %s", brief(times[0].cpu), times[0].memory())
		b.compare("`govlint lsp` on 5,000 dbt models, from an edit of "+c.what+" to its diagnostics", times[0].wall, note,
			rival{"`govlint check` there, with no cache", times[1].wall})
		e.close()
	}
}

// editorMemoryRows waits for the diagnostics of each edit, so that none is skipped.
func editorMemoryRows(b *bench) {
	e := b.openEditor(b.dbtProject(10), "models/staging/layer0/m0_0000.sql")
	defer e.close()
	start := time.Now()
	after := func(edits int32) usage {
		for e.version < edits {
			e.addColumn("lower(email) as contact,")
		}
		return usage{wall: time.Since(start), peakMB: e.peakMB()}
	}
	b.grew("`govlint lsp`, edits to a dbt model: 1,000 to 10,000", after(1000), after(10_000))
}

// An editor has one file open in a language server.
type editor struct {
	cmd     *exec.Cmd
	conn    jsonrpc2.Conn
	file    uri.URI
	saved   string
	version int32
	// diagnosed gets the version of each set of diagnostics for the file.
	diagnosed chan int32
}

type pipes struct {
	io.Reader
	io.WriteCloser
}

type protocolCodec struct{}

func (protocolCodec) Marshal(v any) ([]byte, error)      { return protocol.Marshal(v) }
func (protocolCodec) Unmarshal(data []byte, v any) error { return protocol.Unmarshal(data, v) }

func (b *bench) openEditor(dir, name string) *editor {
	ctx := context.Background()
	path := filepath.Join(dir, name)
	e := &editor{cmd: exec.Command(b.binary, "lsp"), file: uri.File(path), saved: string(must(os.ReadFile(path))), diagnosed: make(chan int32, 16)}
	e.cmd.Dir = dir
	e.cmd.Stderr = os.Stderr
	stream := jsonrpc2.NewHeaderStream(pipes{must(e.cmd.StdoutPipe()), must(e.cmd.StdinPipe())})
	check(e.cmd.Start())
	e.conn = jsonrpc2.NewConn(stream, jsonrpc2.WithCodec(protocolCodec{}))
	e.conn.Go(ctx, e.receive)
	watches := &protocol.WorkspaceClientCapabilities{DidChangeWatchedFiles: &protocol.DidChangeWatchedFilesClientCapabilities{DynamicRegistration: new(true)}}
	must(e.conn.Call(ctx, protocol.MethodInitialize, &protocol.InitializeParams{Capabilities: protocol.ClientCapabilities{Workspace: watches}}, nil))
	item := protocol.TextDocumentItem{URI: e.file, Text: e.saved}
	check(e.conn.Notify(ctx, protocol.MethodTextDocumentDidOpen, &protocol.DidOpenTextDocumentParams{TextDocument: item}))
	e.awaitDiagnostics()
	return e
}

func (e *editor) receive(_ context.Context, req *jsonrpc2.Request) (any, error) {
	if req.Method() != protocol.MethodTextDocumentPublishDiagnostics {
		return nil, nil
	}
	var params protocol.PublishDiagnosticsParams
	check(protocol.Unmarshal(req.Params(), &params))
	for _, d := range params.Diagnostics {
		if d.Code == nil {
			panic(fmt.Sprint("the project did not load: ", d.Message))
		}
	}
	version, ok := params.Version.Get()
	if ok && params.URI == e.file {
		e.diagnosed <- version
	}
	return nil, nil
}

func (e *editor) awaitDiagnostics() {
	for {
		select {
		case version := <-e.diagnosed:
			if version == e.version {
				return
			}
		case <-e.conn.Done():
			panic("the language server has ended")
		}
	}
}

// addColumn gives the model a column that it has never had, after some text, and waits for the diagnostics.
func (e *editor) addColumn(after string) {
	e.version++
	text := strings.Replace(e.saved, after, fmt.Sprintf("%s %d as extra_%[2]d,", after, e.version), 1)
	if text == e.saved {
		panic("the model has no " + after)
	}
	check(e.conn.Notify(context.Background(), protocol.MethodTextDocumentDidChange, &protocol.DidChangeTextDocumentParams{
		TextDocument:   protocol.VersionedTextDocumentIdentifier{TextDocumentIdentifier: protocol.TextDocumentIdentifier{URI: e.file}, Version: e.version},
		ContentChanges: []protocol.TextDocumentContentChangeEvent{&protocol.TextDocumentContentChangeWholeDocument{Text: text}},
	}))
	e.awaitDiagnostics()
}

// medianEdit edits for two seconds. Its CPU is the mean, so that collecting garbage is counted.
func (e *editor) medianEdit(after string) usage {
	before := e.cpu()
	var edits []usage
	for end := time.Now().Add(2 * time.Second); time.Now().Before(end); {
		start := time.Now()
		e.addColumn(after)
		edits = append(edits, usage{wall: time.Since(start)})
	}
	return usage{wall: median(edits).wall, cpu: (e.cpu() - before) / time.Duration(len(edits)), peakMB: e.peakMB()}
}

func (e *editor) procFile(name string) []byte {
	return must(os.ReadFile(fmt.Sprintf("/proc/%d/%s", e.cmd.Process.Pid, name)))
}

func (e *editor) peakMB() float64 { return numberAfter("VmHWM:", e.procFile("status")) / 1024 }

// cpu reads the 14th and 15th fields of the process's stat, which count hundredths of a second.
func (e *editor) cpu() time.Duration {
	var user, system time.Duration
	must(fmt.Sscan(strings.Join(strings.Fields(string(e.procFile("stat")))[13:15], " "), &user, &system))
	return (user + system) * 10 * time.Millisecond
}

func (e *editor) close() {
	ctx := context.Background()
	must(e.conn.Call(ctx, protocol.MethodShutdown, nil, nil))
	check(e.conn.Notify(ctx, protocol.MethodExit, nil))
	<-e.conn.Done()
	check(e.cmd.Wait())
}
