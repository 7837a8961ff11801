package history

import (
	"bufio"
	"errors"
	"io"
	"slices"
	"strings"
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
	if r.err != nil {
		return line{}, false
	}
	var text strings.Builder
	length := 0
	err := bufio.ErrBufferFull
	for errors.Is(err, bufio.ErrBufferFull) {
		var part []byte
		part, err = r.in.ReadSlice('\n')
		length += len(part)
		if length <= maxRecord {
			text.Write(part)
		}
	}
	if err != nil && !errors.Is(err, io.EOF) {
		r.err = err
		return line{}, false // what was read of the line may look like a whole statement
	}
	if length == 0 {
		return line{}, false
	}
	r.count++
	if length > maxRecord {
		return line{number: r.count, tooLong: true}, true
	}
	return line{number: r.count, text: strings.TrimSuffix(strings.TrimSuffix(text.String(), "\n"), "\r")}, true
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
	fed   []line
	size  int
	rest  string
}

var errTooLong = errors.New(tooLong)

func (f *lineFeed) Read(p []byte) (int, error) {
	if f.rest == "" {
		l, ok := f.lines.next()
		if !ok {
			return 0, io.EOF
		}
		if len(f.fed) > 0 || l.text != "" || l.tooLong {
			f.fed = append(f.fed, l)
		}
		f.size += len(l.text)
		if l.tooLong || f.size > maxRecord {
			return 0, errTooLong
		}
		f.rest = l.text + "\n"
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
	f.rest = ""
	if len(f.fed) > 1 {
		f.lines.unread(f.fed[1:]...)
	}
}
