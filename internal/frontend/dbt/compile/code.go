package compile

import (
	"github.com/govlint/govlint/internal/base/source"
	"github.com/govlint/govlint/internal/frontend/dbt/reader"
	"github.com/govlint/govlint/internal/frontend/jinja"
)

// Code is a node's SQL or one of its hooks.
type Code struct {
	template *jinja.Template
	// foreign takes the place of template for another tool than dbt.
	foreign reader.Template
	err     error
	at      source.Range
	// inFile is set when the template's spans are those of the file.
	inFile bool
	// incomplete is set when the parse pass did not get to the end.
	incomplete bool
	// isMaterialization is set on a materialization.
	isMaterialization bool
}

// Place returns where the code begins.
func (c *Code) Place() source.Range {
	if c.inFile {
		return source.Range{File: c.at.File, Span: source.Span{Start: c.at.Start, End: c.at.Start}}
	}
	return c.at
}

func (c *Code) locate(span source.Span) source.Range {
	if c.inFile {
		return source.Range{File: c.at.File, Span: span}
	}
	return c.at
}

// fileCode returns the code that is written at a location.
func fileCode(at source.Range) *Code {
	code := &Code{at: at, inFile: true}
	code.template, code.err = jinja.ParseSpan(at.File.Text, at.Span)
	code.incomplete = code.err != nil
	return code
}

// generatedCode returns code whose text is in no file. Anything found in it is reported at one location.
func (c *Compiler) generatedCode(source string, at source.Range) *Code {
	code := &Code{at: at}
	code.template, code.err = c.template(source)
	return code
}

func (c *Compiler) codeOf(n *Node) *Code {
	switch {
	case n.HasCode() && !n.Python:
		return fileCode(n.At)
	case n.Query != "":
		return c.generatedCode(n.Query, n.At)
	case n.Generic != nil:
		return c.generatedCode("{{ "+n.Generic.Macro+"(**"+testArguments+") }}", n.At)
	case n.Kind == reader.Snapshot && !n.Python:
		return c.generatedCode("select * from {{ "+n.Entry.Text("relation")+" }}", n.At)
	}
	return nil
}
