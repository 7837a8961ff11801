package jinja

import "slices"

// A frame is what the parser knows of a scope. Jinja settles which names are a frame's own when it
// compiles it, so a block that reads such a name before it is set finds it undefined, and not the global.
type frame struct {
	parent *frame
	named  []string // what its own statements have read or set so far
	inner  []string // what the frames inside it have read so far
	// branches counts the ifs that the parser is inside. What they set is not surely the frame's own.
	branches int
	// unset lists its own names that a frame inside it reads early.
	unset []string
}

func (f *frame) open(parent *scope, room int) *scope {
	c := &scope{parent: parent}
	if room > 0 {
		c.vars = make([]variable, 0, room+1)
	}
	f.reset(c)
	return c
}

// reset leaves a scope with no variable set.
func (f *frame) reset(c *scope) {
	c.vars = c.vars[:0]
	for _, name := range f.unset {
		c.vars = append(c.vars, variable{name, Undefined{Name: name}})
	}
}

// maxNamed bounds the names that a frame keeps, which are searched one by one.
const maxNamed = 1000

func withName(names []string, name string) []string {
	if len(names) == maxNamed || slices.Contains(names, name) {
		return names
	}
	return append(names, name)
}

func (f *frame) note(name string) { f.named = withName(f.named, name) }

// store notes that a statement sets a name.
func (p *parser) store(name string) {
	f := p.frame
	if f.branches == 0 && slices.Contains(f.inner, name) && !slices.Contains(f.named, name) {
		f.unset = append(f.unset, name)
		p.framesWithUnset = append(p.framesWithUnset, f)
	}
	f.note(name)
}

// inFrame runs parse in a new frame, which it returns.
func (p *parser) inFrame(parse func()) *frame {
	f := &frame{parent: p.frame}
	p.frame = f
	parse()
	p.frame = f.parent
	for _, names := range [][]string{f.named, f.inner} {
		for _, name := range names {
			p.frame.inner = withName(p.frame.inner, name)
		}
	}
	return f
}

// finishFrames is called at the end of the text. A name that an outer frame has, anywhere in it, starts with that frame's value.
func (p *parser) finishFrames() {
	for _, f := range p.framesWithUnset {
		for outer := f.parent; outer != nil; outer = outer.parent {
			f.unset = slices.DeleteFunc(f.unset, func(name string) bool { return slices.Contains(outer.named, name) })
		}
	}
}
