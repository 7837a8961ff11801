package resolver

import "github.com/govlint/govlint/parser"

// A Script is the statements of one text, as the public package resolve was given them.
type Script struct {
	Parsed   []parser.Statement
	Options  Options
	Resolved []Statement
}

// A Sealed statement travels inside a public one, from package resolve to package verdict.
// A program between the two can neither see nor change it, and so cannot make it read less.
type Sealed struct {
	script *Script
	index  int
}

// Seal returns one statement of a script.
func Seal(script *Script, index int) Sealed { return Sealed{script, index} }

func (s Sealed) open() (*Script, int) { return s.script, s.index }

// Unseal returns the script and the index of a value that embeds a Sealed. The script of a zero value is nil.
func Unseal(holder interface{ open() (*Script, int) }) (*Script, int) { return holder.open() }
