package jinja

import (
	"fmt"
	"slices"
	"sort"
	"sync"
)

// The limits on one template.
const (
	MaxSteps  = 20_000_000 // over all of its paths
	MaxDepth  = 200        // of macro calls, of nested syntax and of nested values
	MaxOutput = 16 << 20   // bytes in the output, or in any one string
	MaxPaths  = 256
	// MaxCombined is how many of an Explorer's minor tests are tried in every combination.
	MaxCombined = 5
)

// A Span is a half-open range of bytes in a template's source.
type Span struct{ Start, End int }

// An Error says why a template could not be parsed or rendered.
type Error struct {
	// Span is in the template that was rendered, even when a macro failed.
	Span    Span
	Message string
	Macro   string // the innermost macro that was running
	// Undefined is the name that was called or looked into without being defined.
	Undefined string
	// Raised is set when the template itself asked to stop.
	Raised bool
	// Frozen is set when it tried to change a frozen value.
	Frozen bool
	// Unordered is set when it depends on the order of a list that is only partly known.
	Unordered bool
}

func (e *Error) Error() string {
	if e.Macro != "" {
		return fmt.Sprintf("%s, in macro %s", e.Message, e.Macro)
	}
	return e.Message
}

// Globals returns the value of a name that the template does not set, or Undefined.
type Globals func(s *State, name string) Value

// An Output is a rendered template.
type Output struct {
	Text   string
	pieces []piece
	// Calls lists the text that each macro call gave.
	Calls []Call
	// Mentioned lists the strings that were compared with Others.
	Mentioned []string
	// Incomplete is set when a rehearsal went on past something that is not defined.
	Incomplete bool
}

// A Call is a macro and the text that it gave.
type Call struct {
	Macro *Macro
	Args  Args
	Text  string
}

// A piece is a run of output with one source.
type piece struct {
	offset  int
	source  Span
	macro   string
	literal bool
}

// Source maps a range of the output to the template. Literal text maps byte for byte,
// and printed text to its tag; macro names the macro that the tag called, if any.
func (o *Output) Source(start, end int) (span Span, macro string) {
	if len(o.pieces) == 0 {
		return Span{}, ""
	}
	at := func(offset int) piece {
		return o.pieces[max(0, sort.Search(len(o.pieces), func(i int) bool { return o.pieces[i].offset > offset })-1)]
	}
	first, last := at(start), at(max(start, end-1))
	span = Span{first.source.Start, last.source.End}
	if first.literal {
		span.Start = min(first.source.Start+start-first.offset, first.source.End)
	}
	if last.literal {
		span.End = min(last.source.Start+end-last.offset, last.source.End)
	}
	if span.End < span.Start { // the range wraps round a loop
		span.End = first.source.End
	}
	return span, first.macro
}

// A State is one render in progress.
type State struct {
	globals Globals
	path    *Path
	bound   map[string]Value // what unknowns were decided to equal
	result  *Output
	out     []byte
	scope   *scope
	at      Span // the outermost tag that is running
	macro   *Macro
	called  string // the macro that the outermost tag called last
	depth   int
	// captures counts the macros and blocks that are collecting output as a value.
	captures int
	printed  Value      // the last one
	held     []*Unknown // those whose guesses the open captures have printed
	// rehearsing is set while dbt would be parsing, and native while it would be rendering a YAML value.
	rehearsing, native bool
	open               bool // a list may hold Others
	flow               flow
	returned           Value
}

// flow says why statements are being skipped.
type flow uint8

const (
	flowing flow = iota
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
	return attempt(func() { f(&State{globals: globals, path: path, result: &Output{}, scope: &scope{}}) })
}

func attempt(f func()) (err error) {
	defer catch(&err)
	f()
	return nil
}

// catch turns the panic with which parsing and rendering stop into an error.
func catch(err *error) {
	if r := recover(); r != nil {
		e, ok := r.(*Error)
		if !ok {
			panic(r)
		}
		*err = e
	}
}

// A buffer is the room that a render grows, kept for the next.
type buffer struct {
	text   []byte
	pieces []piece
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
		room, _ := buffers.Get().(*buffer)
		out = s.result
		out.pieces = room.pieces[:0]
		s.out = room.text[:0]
		s.scope = t.frame.open(nil, 0)
		s.rehearsing = !keep
		defer func() { // after an error too
			room.text = s.out
			room.pieces = out.pieces
			out.pieces = nil
			if keep {
				out.pieces = slices.Clone(room.pieces)
			}
			buffers.Put(room)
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
	outer, wasNative := s.scope, s.native
	s.scope = t.frame.open(nil, 0)
	s.native = native
	v := s.captureValue(t.body)
	if text, ok := v.(string); ok && text != "" && (native || firstUnknown(s.printed) != nil) && text == Str(s.printed) {
		v = s.printed
	}
	if t, ok := v.(tagged); ok && t.tag == nativeTag {
		v = Native(t.text)
	}
	s.scope, s.native = outer, wasNative
	s.flow = flowing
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

// Fail stops the render with an error.
func (s *State) Fail(format string, args ...any) {
	panic(s.newError(fmt.Sprintf(format, args...)))
}

// Raise stops the render at the template's own request.
func (s *State) Raise(message string) {
	e := s.newError(message)
	e.Raised = true
	panic(e)
}

// unsupported stops where Jinja would give a text that this package cannot be sure of.
func (s *State) unsupported(what string) { s.Fail("%s is not supported", what) }

// useUndefined is called when an undefined value is called or looked into.
func (s *State) useUndefined(u Undefined) Value {
	if s.rehearsing {
		s.result.Incomplete = true
		return u
	}
	e := s.newError(fmt.Sprintf("%q is not defined", u.Name))
	e.Undefined = u.Name
	panic(e)
}

func (s *State) newError(message string) *Error {
	e := &Error{Span: s.at, Message: message}
	if s.macro != nil {
		e.Macro = s.macro.Name
	}
	return e
}

// Charge counts work against MaxSteps.
func (s *State) Charge(steps int) {
	s.path.steps += steps
	if s.path.steps > MaxSteps {
		s.Fail("the template takes more than %d steps", MaxSteps)
	}
}

// reserve accounts for a string of n bytes, before it is built where it could be large.
func (s *State) reserve(n int) {
	if n > MaxOutput || n < 0 {
		s.Fail("the template makes more than %d MiB of text", MaxOutput>>20)
	}
	s.Charge(1 + n/8)
}

// Text is Str, counted against the limits.
func (s *State) Text(v Value) string {
	text := Str(v)
	s.reserve(len(text))
	return text
}

func (s *State) enter() {
	s.Charge(4)
	s.depth++
	if s.depth > MaxDepth {
		s.Fail("macros or values nest more than %d deep", MaxDepth)
	}
}

func (s *State) leave() { s.depth-- }

func (s *State) write(text string, from piece) {
	if text == "" {
		return
	}
	s.Charge(len(text) / 16)
	if len(s.out)+len(text) > MaxOutput {
		s.reserve(len(s.out) + len(text))
	}
	if s.captures == 0 {
		s.Charge(8)
		from.offset = len(s.out)
		s.result.pieces = append(s.result.pieces, from)
	}
	s.out = append(s.out, text...)
}
