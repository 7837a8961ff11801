package jinja

import (
	"slices"
	"sync"

	"github.com/govlint/govlint/internal/base/source"
)

// Globals returns the value of a name that the template does not set, or Undefined.
type Globals func(s *State, name string) Value

// A State is one render in progress.
type State struct {
	globals Globals
	path    *Path
	bound   map[string]Value // what unknowns were decided to equal
	result  *Output
	out     []byte
	scope   *scope
	at      source.Span // the outermost tag that is running
	macro   *Macro
	called  string // the macro that the outermost tag called last
	depth   int
	// captures counts the macros and blocks that are collecting output as a value.
	captures       int
	printed        Value      // the value that was printed last
	guessesPrinted []*Unknown // the unknowns whose guesses the open captures have printed
	// approximations are the texts that approximate macros gave, and those made from them.
	approximations []string
	// parseOnly is set while dbt would be parsing the project, when undefined names are no error.
	parseOnly bool
	// native is set while dbt would be rendering a YAML value, when the result need not be text.
	native bool
	// mayHoldOthers is set once a list may hold Others.
	mayHoldOthers bool
	flow          controlFlow
	returned      Value
}

// controlFlow says why statements are being skipped.
type controlFlow uint8

const (
	running controlFlow = iota // none are
	breaking
	continuing
	returning
)

// Run calls f with a fresh State. Without a path, each unknown test takes its first side.
// An error is always an *Error.
func Run(globals Globals, path *Path, f func(*State)) error {
	if path == nil {
		path = &Path{Explorer: &Explorer{}}
	}
	s := &State{globals: globals, path: path, result: &Output{}, scope: &scope{}}
	return attempt(func() { f(s) })
}

// A buffer holds the slices that a render grows, so that the next render can reuse them.
type buffer struct {
	text     []byte
	segments source.Map
}

var buffers = sync.Pool{New: func() any { return new(buffer) }}

// Render runs the template along path. After an error, the output holds no text.
func (t *Template) Render(globals Globals, path *Path) (*Output, error) {
	return t.render(globals, path, true)
}

// Rehearse is Render for a caller that wants only what the template calls. The output holds no text.
// As when dbt parses, what is not defined can be called and looked into.
func (t *Template) Rehearse(globals Globals, path *Path) (*Output, error) {
	return t.render(globals, path, false)
}

func (t *Template) render(globals Globals, path *Path, keep bool) (*Output, error) {
	var out *Output
	err := Run(globals, path, func(s *State) {
		buf, _ := buffers.Get().(*buffer)
		out = s.result
		out.Map = buf.segments[:0]
		s.out = buf.text[:0]
		s.scope = t.frame.open(nil, 0)
		s.parseOnly = !keep
		defer func() { // after an error too
			buf.text = s.out
			buf.segments = out.Map
			out.Map = nil
			if keep {
				out.Map = slices.Clone(buf.segments)
			}
			buffers.Put(buf)
		}()
		s.exec(t.body)
		if keep {
			out.Text = string(s.out)
		}
	})
	return out, err
}

// Include renders another template with this render's globals, and returns its text. If native is set, it is
// rendered as dbt renders a YAML value: a value that is printed on its own is returned as it is.
func (s *State) Include(t *Template, native bool) Value {
	s.enter()
	outer := s.scope
	wasNative := s.native
	s.scope = t.frame.open(nil, 0)
	s.native = native
	v := s.captureValue(t.body)
	keepsType := native || firstUnknown(s.printed) != nil
	if text, ok := v.(string); ok && text != "" && keepsType && text == Str(s.printed) {
		v = s.printed
	}
	if t, ok := v.(taggedString); ok && t.tag == nativeTag {
		v = Native(t.text)
	}
	s.scope = outer
	s.native = wasNative
	s.flow = running
	s.leave()
	return v
}

// With calls f while the render has other globals.
func (s *State) With(globals Globals, f func() Value) Value {
	outer := s.globals
	s.globals = globals
	defer func() { s.globals = outer }()
	return f()
}
