package history

import (
	"bufio"
	"bytes"
	"compress/bzip2"
	"compress/gzip"
	"context"
	"fmt"
	"io"
	"strings"
	"time"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// A file is one input, as it is being read.
type file struct {
	*reading
	name   string
	source Source
	// read reads the whole file in the format that was recognised. It is nil for an empty file.
	read func()
	// start is the first time in the file, by which logs are put in order.
	start time.Time
	lines *lineReader
	clock *clock
	// lastDamaged is the number of the last line that could not be read.
	lastDamaged int
	// message is the part of a message of PostgreSQL's that has been read.
	message *message
	payload *payload
	// caveats say what this format cannot show.
	caveats []string
}

// reading is what all the files of a run share.
type reading struct {
	ctx  context.Context
	emit func(Entry) error
	// err ends the run.
	err      error
	prefix   prefixReader
	postgres *postgresLog
	rows     *sorter
}

func (r *reading) stop(err error) {
	if r.err == nil {
		r.err = err
	}
}

func (r *reading) stopped() bool {
	r.stop(r.ctx.Err())
	return r.err != nil
}

// openText returns the text of an input, which may be compressed.
func openText(in io.Reader) (io.Reader, error) {
	buffered := bufio.NewReader(in)
	magic, _ := buffered.Peek(3) // a shorter file is not compressed, and any error comes again
	var plain io.Reader = buffered
	switch {
	case bytes.HasPrefix(magic, []byte{0x1f, 0x8b}):
		unzipped, err := gzip.NewReader(buffered)
		if err != nil {
			return nil, fmt.Errorf("it starts as gzip does, but is damaged: %w", err)
		}
		plain = unzipped
	case bytes.Equal(magic, []byte("BZh")):
		plain = bzip2.NewReader(buffered)
	}
	return transform.NewReader(plain, unicode.BOMOverride(transform.Nop)), nil
}

func (f *file) entry(kind Kind, line int) Entry {
	return Entry{Kind: kind, Path: f.name, Line: line, Dialect: dialects[f.source]}
}

// damaged reports a line that cannot be read. Of a run of such lines, it reports the first.
func (f *file) damaged(line int, why string) {
	continues := f.lastDamaged > 0 && line == f.lastDamaged+1
	f.lastDamaged = line
	if !continues {
		f.report(line, why)
	}
}

func (f *file) report(line int, why string) {
	entry := f.entry(Damaged, line)
	entry.Fault = why
	f.stop(f.emit(entry))
}

// gather joins a line and those that continue it. continues returns what a line adds. The text is not whole if it is past the limit.
func (f *file) gather(first line, continues func(string) (string, bool)) (text string, whole bool) {
	var joined strings.Builder
	whole = !first.tooLong
	for {
		next, ok := f.lines.next()
		if !ok {
			break
		}
		added, ok := continues(next.text)
		if !ok && !next.tooLong {
			f.lines.unread(next)
			break
		}
		whole = whole && !next.tooLong && joined.Len()+len(added) <= maxRecord
		if whole {
			joined.WriteString(added)
		}
	}
	return first.text + joined.String(), whole
}

// readAll reads the file to its end, or to where it breaks off.
func (f *file) readAll() {
	if f.read != nil {
		f.read()
	}
	f.endPayload()
	f.endMessage()
	if f.lines.err != nil {
		f.report(f.lines.count+1, "the file cannot be read past here: "+f.lines.err.Error())
	}
}
