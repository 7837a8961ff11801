package introspect

import (
	"iter"
	"slices"

	"github.com/govlint/govlint/internal/base/source"
	"github.com/govlint/govlint/internal/sql/detect"
	"github.com/govlint/govlint/internal/sql/redact"
	"github.com/govlint/govlint/internal/sql/resolver"
	"github.com/govlint/govlint/parser"
)

// dialect settles the dialect, from some SQL if need be.
func (b *builder) dialect(texts iter.Seq[string]) parser.Dialect {
	if b.opts.Dialect == nil {
		b.opts.Dialect = new(detect.Dialect(texts))
		if *b.opts.Dialect == parser.Postgres {
			return parser.Postgres // it wins every tie, so that is no evidence to record
		}
	}
	b.Connector = b.opts.Dialect.String()
	return *b.opts.Dialect
}

func (b *builder) readDDL(files []source.File) {
	if len(files) == 0 {
		return
	}
	texts := make([]string, len(files))
	parsed := make([][]parser.Statement, len(files))
	for i, file := range files {
		texts[i] = source.WithoutRollback(file.Text)
	}
	dialect := b.dialect(slices.Values(texts))
	for i, text := range texts {
		parsed[i] = parser.Parse(dialect, text)
	}
	catalog := resolver.NewCatalog(b.Tables...)
	for i, problems := range catalog.Define(parsed, resolver.Options{Database: b.opts.Database, Schema: b.opts.Schema}) {
		lines := source.NewLines(texts[i])
		for _, problem := range problems {
			at := source.Position{Path: files[i].Path}
			at.Line, at.Column = lines.Locate(int(problem.Span.Start))
			problem.Message = redact.Message(problem.Message, texts[i], int(problem.Span.Start), int(problem.Span.End))
			if problem.Kind == resolver.Unparsed {
				problem.Message += "; what this statement defines is not imported (it was read as " + dialect.String() + ")"
			}
			b.warn("%s: %s", at, problem.Message)
		}
	}
	b.Tables = catalog.Tables()
	b.Routines = catalog.Routines()
	b.ListsRoutines = true
}
