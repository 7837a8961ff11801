package history

import (
	"context"
	"fmt"
	"io"
	"slices"
	"time"
)

// An Input is a file of history, which may be compressed with gzip or bzip2.
type Input struct {
	Name string
	io.Reader
	// Size is its length in bytes, or 0 if that is not known.
	Size int64
}

// Options say what the shape of a history does not.
type Options struct {
	// Source, if set, is the source of every input.
	Source Source
	// LinePrefix is PostgreSQL's log_line_prefix. The usual ones are recognised without it.
	LinePrefix string
	// Zone is that of the times which give none. The default is UTC.
	Zone *time.Location
	// Now dates the lines that have no year.
	Now time.Time
	// Progress, if set, is told how much of the work is done.
	Progress func(done, total int64)
}

// Read gives emit the entries of the inputs. Those of one source come in order of time, whatever the order
// of the files or of an export's rows. It returns remarks on what the inputs cannot show.
func Read(ctx context.Context, inputs []Input, opts Options, emit func(Entry) error) (notes []string, err error) {
	r := &reading{
		ctx: ctx, emit: emit, prefix: prefixReader{now: opts.Now},
		postgres: &postgresLog{running: map[string]*waiting{}}, rows: &sorter{budget: sortBudget},
	}
	defer r.rows.close()
	if opts.LinePrefix != "" {
		r.prefix.exact = compilePrefix(opts.LinePrefix)
	}
	work := &meter{report: opts.Progress}
	var files []*file
	var exported int64
	for _, in := range inputs {
		f, err := r.open(in, opts, work)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", in.Name, err)
		}
		files = append(files, f)
		work.total += in.Size
		if !f.source.isLog() {
			exported += in.Size
		}
	}
	// An export is read first and replayed afterwards, which takes several times as long.
	const replayCost = 4
	work.total += replayCost * exported

	slices.SortStableFunc(files, func(a, b *file) int { return a.start.Compare(b.start) })
	for _, f := range files {
		f.readAll()
		for _, note := range f.notes() {
			if !slices.Contains(notes, note) {
				notes = append(notes, note)
			}
		}
	}
	if r.stopped() {
		return nil, r.err
	}
	if err := r.postgres.release(emit, 0); err != nil {
		return nil, err
	}
	rows := newAssembler(emit)
	err = r.rows.each(func(next row) error {
		work.add(replayCost * exported / int64(r.rows.count))
		if err := ctx.Err(); err != nil {
			return err
		}
		return rows.add(next)
	})
	if err != nil {
		return nil, err
	}
	return notes, rows.finish()
}

func (r *reading) open(in Input, opts Options, work *meter) (*file, error) {
	text, err := openText(io.TeeReader(in, work))
	if err != nil {
		return nil, err
	}
	f := &file{reading: r, name: in.Name, lines: newLineReader(text), clock: newClock(opts.Zone)}
	err = f.recognise(opts.Source)
	if f.read == nil && f.lines.err != nil {
		return nil, f.lines.err
	}
	return f, err
}

func (f *file) notes() (notes []string) {
	if f.clock.unknownZone != "" {
		notes = append(notes, fmt.Sprintf("the time zone %s was read as UTC; give --time-zone, as in Asia/Kolkata", f.clock.unknownZone))
	}
	return append(notes, f.caveats...)
}

// A meter counts work, in bytes of input.
type meter struct {
	done, total int64
	report      func(done, total int64)
}

func (m *meter) add(n int64) {
	m.done += n
	if m.report != nil {
		m.report(m.done, m.total)
	}
}

func (m *meter) Write(p []byte) (int, error) {
	m.add(int64(len(p)))
	return len(p), nil
}
