package jinja

import (
	"fmt"

	"github.com/govlint/govlint/internal/base/source"
)

// An Error says why a template could not be parsed or rendered.
type Error struct {
	// Span is in the template that was rendered, even when a macro failed.
	Span    source.Span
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
	if s.parseOnly {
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
