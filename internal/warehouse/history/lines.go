package history

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"slices"
)

// maxRecord is the most text that one line or one record may have. It is twice the limit on a statement.
const maxRecord = 32 << 20

const tooLong = "it is longer than the limit of 32 MiB"

// A line is one line of a file, without its end.
type line struct {
	number  int
	text    string
	tooLong bool
}

// A lineReader reads lines, and can take some back to be read again.
type lineReader struct {
	in       *bufio.Reader
	count    int
	returned []line // the last is read first
	scratch  []byte
	// err is what ended the input early.
	err error
}

func newLineReader(r io.Reader) *lineReader {
	return &lineReader{in: bufio.NewReaderSize(r, 32<<10)}
}

func (r *lineReader) next() (line, bool) {
	if n := len(r.returned); n > 0 {
		last := r.returned[n-1]
		r.returned = slices.Delete(r.returned, n-1, n)
		return last, true
	}
	text, l, ok := r.appendNext(r.scratch[:0])
	r.scratch = text
	l.text = string(text)
	return l, ok
}

// appendNext is next, but it adds the line's text to a buffer, and makes no string of it.
func (r *lineReader) appendNext(buffer []byte) ([]byte, line, bool) {
	if len(r.returned) > 0 {
		l, _ := r.next()
		return append(buffer, l.text...), line{number: l.number, tooLong: l.tooLong}, true
	}
	if r.err != nil {
		return buffer, line{}, false
	}
	start := len(buffer)
	length := 0
	for {
		part, err := r.in.ReadSlice('\n')
		length += len(part)
		if length <= maxRecord {
			buffer = append(buffer, part...)
		}
		if err == nil || errors.Is(err, io.EOF) {
			break
		}
		if !errors.Is(err, bufio.ErrBufferFull) {
			r.err = err
			return buffer[:start], line{}, false // what was read of the line may look like a whole statement
		}
	}
	if length == 0 {
		return buffer, line{}, false
	}
	r.count++
	if length > maxRecord {
		return buffer[:start], line{number: r.count, tooLong: true}, true
	}
	text := bytes.TrimSuffix(bytes.TrimSuffix(buffer[start:], []byte("\n")), []byte("\r"))
	return buffer[:start+len(text)], line{number: r.count}, true
}

// unread takes back lines, which are in the order in which they were read.
func (r *lineReader) unread(lines ...line) {
	for _, l := range slices.Backward(lines) {
		r.returned = append(r.returned, l)
	}
}

// A lineFeed gives a decoder one line at a time, so that the decoder never reads past the end of a
// record. It keeps the record's lines, which are read again if the record is damaged.
type lineFeed struct {
	lines *lineReader
	// text holds the lines in fed, and rest is the end of it that the decoder has not had.
	text, rest []byte
	fed        []fedLine
	size       int
}

// A fedLine is a line whose text is a span of the feed's.
type fedLine struct {
	number, start, end int
	tooLong            bool
}

var errTooLong = errors.New(tooLong)

func (f *lineFeed) Read(p []byte) (int, error) {
	if len(f.rest) == 0 {
		if len(f.fed) == 0 {
			f.text = f.text[:0]
		}
		start := len(f.text)
		text, l, ok := f.lines.appendNext(f.text)
		if !ok {
			return 0, io.EOF
		}
		if len(f.fed) > 0 || len(text) > start || l.tooLong {
			f.fed = append(f.fed, fedLine{number: l.number, start: start, end: len(text), tooLong: l.tooLong})
		}
		f.size += len(text) - start
		f.text = append(text, '\n') //nolint:gocritic // text is f.text, grown
		if l.tooLong || f.size > maxRecord {
			return 0, errTooLong
		}
		f.rest = f.text[start:]
	}
	n := copy(p, f.rest)
	f.rest = f.rest[n:]
	return n, nil
}

// startRecord forgets the lines of the last record.
func (f *lineFeed) startRecord() {
	f.fed = f.fed[:0]
	f.size = 0
}

// firstLine returns the number of the record's first line.
func (f *lineFeed) firstLine() int {
	if len(f.fed) == 0 {
		return f.lines.count
	}
	return f.fed[0].number
}

// skipLine gives up on the record's first line. A damaged line can seem to run on into good ones.
func (f *lineFeed) skipLine() {
	f.rest = nil
	for _, l := range slices.Backward(f.fed[min(1, len(f.fed)):]) {
		f.lines.unread(line{number: l.number, text: string(f.text[l.start:l.end]), tooLong: l.tooLong})
	}
}
