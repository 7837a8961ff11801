// Package inspect answers a steward's questions about a project: whether its policies are sound, whether
// their tests pass, who may do what with an asset, and which sensitive columns no policy protects.
package inspect

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/govlint/govlint/internal/base/terminal"
	"github.com/govlint/govlint/internal/govern/evaluator"
	"github.com/govlint/govlint/internal/govern/policy"
	"github.com/govlint/govlint/internal/project"
	"github.com/govlint/govlint/internal/sql/resolver"
)

// inspect finds the table or, failing that, the column that a dotted name stands for.
func inspect(p *project.Project, name string, ctx evaluator.Context) (*evaluator.Inspection, error) {
	var refs []resolver.Ref
	for _, parse := range []func(string) (resolver.Ref, bool){policy.TableRef, policy.ColumnRef} {
		if ref, ok := parse(name); ok {
			refs = append(refs, withDefaults(p, ref))
		}
	}
	err := fmt.Errorf("%q is not the name of a table or column; write [database.][schema.]table[.column]", name)
	for i, ref := range refs {
		in, missing := p.Publication.Inspect(ref, evaluator.Context{Now: ctx.Now, AsOf: ctx.AsOf})
		if !errors.Is(missing, evaluator.ErrAssetNotFound) {
			return in, missing
		}
		// Of two failed readings, the one that found its table has the better message.
		if i == 0 || len(p.Publication.Catalog().Find(ref)) > 0 {
			err = missing
		}
	}
	return nil, err
}

// withDefaults completes a name as SQL would: with the project's defaults, if they lead to a table.
func withDefaults(p *project.Project, ref resolver.Ref) resolver.Ref {
	full := ref
	if full.Database == "" {
		full.Database = p.Database
	}
	if full.Schema == "" {
		full.Schema = p.Schema
	}
	if len(p.Publication.Catalog().Find(full)) == 1 {
		return full
	}
	return ref
}

// A printer writes lines whose cells line up. Cells come from users' files, so it keeps them text.
type printer struct {
	buffer *bufio.Writer
	table  *tabwriter.Writer
}

func newPrinter(w io.Writer) *printer {
	buffer := bufio.NewWriter(w)
	return &printer{buffer, tabwriter.NewWriter(buffer, 0, 0, 2, ' ', 0)}
}

func (p *printer) line(cells ...string) {
	for i, cell := range cells {
		cells[i] = terminal.Safe(strings.Join(strings.Fields(cell), " "))
	}
	fmt.Fprintln(p.table, strings.TrimRight(strings.Join(cells, "\t"), "\t"))
}

func (p *printer) heading(text string) {
	p.line()
	p.line(text)
}

func (p *printer) flush() error { return errors.Join(p.table.Flush(), p.buffer.Flush()) }

// Count returns a number and the noun that agrees with it.
func Count(n int, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return fmt.Sprintf("%d %s", n, many)
}

func day(t time.Time) string { return t.UTC().Format(time.DateOnly) }
