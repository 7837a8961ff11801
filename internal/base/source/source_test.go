package source

import (
	"errors"
	"strings"
	"testing"
	"testing/fstest"
	"time"
)

func TestDecode(t *testing.T) {
	for _, data := range []string{"é1", "\xef\xbb\xbfé1", "\xff\xfe\xe9\x001\x00", "\xfe\xff\x00\xe9\x001"} {
		if got, err := Decode([]byte(data)); got != "é1" || err != nil {
			t.Errorf("Decode(%q) = %q, %v", data, got, err)
		}
	}
}

func TestLimit(t *testing.T) {
	files := fstest.MapFS{"a": {Data: []byte("1234")}}
	for limit, want := range map[int64]error{3: ErrTooLarge, 4: nil} {
		if _, err := ReadFile(files, "a", limit); !errors.Is(err, want) {
			t.Errorf("file with limit %d: %v", limit, err)
		}
		if _, err := Read(strings.NewReader("1234"), limit); !errors.Is(err, want) {
			t.Errorf("stream with limit %d: %v", limit, err)
		}
	}
}

func TestLines(t *testing.T) {
	long := strings.Repeat("€", 3*stride)
	for _, end := range []string{"\n", "\r\n", "\r"} {
		text := "a" + end + end + "é😀x" + end + long + "y"
		lines := NewLines(text)
		for mark, want := range map[string][2]int{"a": {1, 1}, "x": {3, 3}, "y": {4, 3*stride + 1}} {
			if line, column := lines.Locate(strings.Index(text, mark)); [2]int{line, column} != want {
				t.Errorf("%q after %q is at %d:%d, want %v", mark, end, line, column, want)
			}
		}
		if got := lines.Line(3); got != "é😀x" {
			t.Errorf("line 3 with %q is %q", end, got)
		}
	}
}

func TestParseTime(t *testing.T) {
	want := time.Date(2026, 7, 3, 0, 0, 0, 0, time.UTC)
	for _, text := range []string{
		"2026-07-03", "2026/7/3", "2026-07-03T00:00:00.000Z", "2026-07-03 02:00:00+02:00", "2026-07-03t00:00z",
		"2026-07-03 00:00:00 UTC", "3 Jul 2026", "July 3, 2026",
	} {
		if got, err := ParseTime(text); !got.Equal(want) {
			t.Errorf("ParseTime(%q) = %v, %v", text, got, err)
		}
	}
	for _, text := range []string{"03/07/2026", "2026-13-01", "soon", ""} {
		if got, err := ParseTime(text); err == nil {
			t.Errorf("ParseTime(%q) = %v", text, got)
		}
	}
}
