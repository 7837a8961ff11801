// Package lsp is govlint's language server. It shows the findings on unsaved text in an editor.
package lsp

import (
	"bytes"
	"context"
	"errors"
	"io"
	"path/filepath"
	"sync"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/govlint/govlint/internal/base/version"
	"github.com/govlint/govlint/internal/gate/check"
)

// A server answers one editor.
type server struct {
	conn jsonrpc2.Conn
	opts check.Options
	// wake has a value when diagnostics are due. exited is closed when the editor says exit.
	wake   chan struct{}
	exited chan struct{}

	// mu guards what follows. It is held while a notification is taken.
	mu sync.Mutex
	// roots are the editor's folders.
	roots     []string
	canWatch  bool
	shutDown  bool
	documents map[uri.URI]*document
	// folders holds those of each document's projects, by its path, and projects are by folder.
	folders  map[string][]string
	projects map[string]*openProject
	// diskChanged is set when files that are not open may have changed.
	diskChanged bool
	// stopRound cancels the diagnostics that are being worked out.
	stopRound context.CancelFunc
	// calls cancels each call that is being answered.
	calls map[jsonrpc2.ID]context.CancelFunc
}

var errNoShutdown = errors.New("the editor said exit before shutdown")

// Serve answers an editor until it exits, in ends or ctx does. Projects are loaded and checked as opts say.
func Serve(ctx context.Context, in io.Reader, out io.Writer, opts check.Options) error {
	if opts.Project != "" {
		var err error
		opts.Project, err = filepath.Abs(opts.Project)
		if err != nil {
			return err
		}
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	s := &server{
		conn:      jsonrpc2.NewConn(jsonrpc2.NewHeaderStream(stdio{in, out}), jsonrpc2.WithCodec(codec{})),
		opts:      opts,
		wake:      make(chan struct{}, 1),
		exited:    make(chan struct{}),
		documents: map[uri.URI]*document{},
		folders:   map[string][]string{},
		projects:  map[string]*openProject{},
		calls:     map[jsonrpc2.ID]context.CancelFunc{},
		stopRound: func() {},
	}
	go s.runRounds(ctx)
	s.conn.Go(ctx, func(call context.Context, req *jsonrpc2.Request) (any, error) {
		// A call's own context is recycled when it is answered, so no other may be derived from it.
		return s.handle(ctx, req, func() { jsonrpc2.Async(call) })
	})
	select {
	case <-s.conn.Done():
		return s.conn.Err()
	case <-ctx.Done():
		return nil
	case <-s.exited:
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.shutDown {
		return errNoShutdown
	}
	return nil
}

// stdio leaves its streams open, since they are the caller's.
type stdio struct {
	io.Reader
	io.Writer
}

func (stdio) Close() error { return nil }

// codec encodes the protocol's unions.
type codec struct{}

func (codec) Marshal(v any) ([]byte, error)      { return protocol.Marshal(v) }
func (codec) Unmarshal(data []byte, v any) error { return protocol.Unmarshal(data, v) }

// handle takes notifications one by one, since edits must keep their order.
// Questions about a file run beside them, once release has let the next message in.
func (s *server) handle(ctx context.Context, req *jsonrpc2.Request, release func()) (any, error) {
	if !req.IsCall() {
		s.notified(ctx, req)
		return nil, nil
	}
	switch req.Method() {
	case protocol.MethodInitialize:
		return answer(ctx, req, s.initialize)
	case protocol.MethodShutdown:
		s.mu.Lock()
		defer s.mu.Unlock()
		s.shutDown = true
		return nil, nil
	}
	ctx, done := s.beginCall(ctx, req.ID())
	defer done()
	release()
	switch req.Method() {
	case protocol.MethodTextDocumentCodeAction:
		return answer(ctx, req, s.codeActions)
	case protocol.MethodTextDocumentHover:
		return answer(ctx, req, s.hover)
	case protocol.MethodTextDocumentDefinition:
		return answer(ctx, req, s.definition)
	}
	return jsonrpc2.MethodNotFoundHandler(ctx, req)
}

// beginCall returns a context that the editor can cancel, until done is called.
func (s *server) beginCall(ctx context.Context, id jsonrpc2.ID) (_ context.Context, done func()) {
	ctx, cancel := context.WithCancel(ctx)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.calls[id] = cancel
	return ctx, func() {
		cancel()
		s.mu.Lock()
		defer s.mu.Unlock()
		delete(s.calls, id)
	}
}

func (s *server) cancel(params *protocol.CancelParams) {
	var id jsonrpc2.ID
	switch given := params.ID.(type) {
	case protocol.Integer:
		id = jsonrpc2.NewNumberID(int64(given))
	case protocol.String:
		id = jsonrpc2.NewStringID(string(given))
	}
	if cancel := s.calls[id]; cancel != nil {
		cancel()
	}
}

func answer[P, R any](ctx context.Context, req *jsonrpc2.Request, do func(context.Context, *P) (R, error)) (any, error) {
	var params P
	if err := protocol.Unmarshal(bytes.Clone(req.Params()), &params); err != nil {
		return nil, jsonrpc2.NewError(jsonrpc2.InvalidParams, err.Error())
	}
	result, err := do(ctx, &params)
	if ctx.Err() != nil {
		return nil, protocol.ErrRequestCancelled
	}
	return result, err
}

func (s *server) notified(ctx context.Context, req *jsonrpc2.Request) {
	var err error
	s.mu.Lock()
	switch req.Method() {
	case protocol.MethodInitialized:
		go s.watchFiles(ctx)
	case protocol.MethodTextDocumentDidOpen:
		err = receive(req, s.didOpen)
	case protocol.MethodTextDocumentDidChange:
		err = receive(req, s.didChange)
	case protocol.MethodTextDocumentDidClose:
		err = receive(req, s.didClose)
	case protocol.MethodNotebookDocumentDidOpen:
		err = receive(req, s.didOpenNotebook)
	case protocol.MethodNotebookDocumentDidChange:
		err = receive(req, s.didChangeNotebook)
	case protocol.MethodNotebookDocumentDidClose:
		err = receive(req, s.didCloseNotebook)
	case protocol.MethodTextDocumentDidSave, protocol.MethodNotebookDocumentDidSave:
		s.didSave()
	case protocol.MethodWorkspaceDidChangeWatchedFiles:
		err = receive(req, s.didChangeFiles)
	case protocol.MethodWorkspaceDidChangeWorkspaceFolders:
		err = receive(req, s.didChangeFolders)
	case protocol.MethodCancelRequest:
		err = receive(req, s.cancel)
	case protocol.MethodExit:
		s.exit()
	}
	s.mu.Unlock()
	if err != nil {
		s.log(ctx, req.Method()+": "+err.Error())
	}
}

func receive[P any](req *jsonrpc2.Request, do func(*P)) error {
	var params P
	if err := protocol.Unmarshal(bytes.Clone(req.Params()), &params); err != nil { // the request only lends its bytes
		return err
	}
	do(&params)
	return nil
}

func (s *server) exit() {
	select {
	case <-s.exited:
	default:
		close(s.exited)
	}
}

// notify drops its error. If the editor cannot be reached, the connection ends.
func (s *server) notify(ctx context.Context, method string, params any) {
	_ = s.conn.Notify(ctx, method, params)
}

func (s *server) log(ctx context.Context, message string) {
	s.notify(ctx, protocol.MethodWindowLogMessage, &protocol.LogMessageParams{Type: protocol.MessageTypeError, Message: message})
}

func (s *server) initialize(_ context.Context, params *protocol.InitializeParams) (*protocol.InitializeResult, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	folders, _ := params.WorkspaceFolders.Get()
	if root := params.RootURI; len(folders) == 0 && root != nil { //nolint:staticcheck // some editors send no more
		folders = []protocol.WorkspaceFolder{{URI: *root}}
	}
	s.addRoots(folders)
	if workspace := params.Capabilities.Workspace; workspace != nil && workspace.DidChangeWatchedFiles != nil {
		dynamic := workspace.DidChangeWatchedFiles.DynamicRegistration
		s.canWatch = dynamic != nil && *dynamic
	}
	return &protocol.InitializeResult{
		ServerInfo: protocol.ServerInfo{Name: "govlint", Version: protocol.NewOptional(version.String())},
		Capabilities: protocol.ServerCapabilities{
			PositionEncoding: protocol.PositionEncodingKindUTF16,
			TextDocumentSync: &protocol.TextDocumentSyncOptions{
				OpenClose: new(true),
				Change:    new(protocol.TextDocumentSyncKindIncremental),
				Save:      protocol.Boolean(true),
			},
			NotebookDocumentSync: &protocol.NotebookDocumentSyncOptions{
				NotebookSelector: []protocol.NotebookSelector{&protocol.NotebookDocumentFilterWithNotebook{Notebook: protocol.String("jupyter-notebook")}},
				Save:             new(true),
			},
			Workspace: &protocol.WorkspaceOptions{
				WorkspaceFolders: &protocol.WorkspaceFoldersServerCapabilities{Supported: new(true), ChangeNotifications: protocol.Boolean(true)},
			},
			CodeActionProvider: &protocol.CodeActionOptions{CodeActionKinds: []protocol.CodeActionKind{protocol.CodeActionKindQuickFix}},
			HoverProvider:      protocol.Boolean(true),
			DefinitionProvider: protocol.Boolean(true),
		},
	}, nil
}

// watchFiles asks the editor to say when a file changes on the disk.
func (s *server) watchFiles(ctx context.Context) {
	s.mu.Lock()
	canWatch := s.canWatch
	s.mu.Unlock()
	if !canWatch {
		return
	}
	params := &protocol.RegistrationParams{Registrations: []protocol.Registration{{
		ID:              "govlint-files",
		Method:          protocol.MethodWorkspaceDidChangeWatchedFiles,
		RegisterOptions: protocol.LSPAny(`{"watchers":[{"globPattern":"**/*"}]}`),
	}}}
	if _, err := s.conn.Call(ctx, protocol.MethodClientRegisterCapability, params, nil); err != nil {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.canWatch = false
	}
}
