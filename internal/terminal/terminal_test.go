package terminal

import (
	"os"
	"strings"
	"testing"
	"time"
)

func TestSafe(t *testing.T) {
	for text, want := range map[string]string{
		"顧客 é \\":       "顧客 é \\",
		"a\x1b[2J\r\nb": `a\x1b[2J\r\nb`,
		"\u009b\u202e":  `\u009b\u202e`,
		"bad \x9b byte": "bad \ufffd byte",
	} {
		if got := Safe(text); got != want {
			t.Errorf("Safe(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestAClosedPipeIsNoError(t *testing.T) {
	r, w, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	r.Close()
	if _, err := IgnoreClosedPipe(w).Write([]byte("x")); err != nil {
		t.Error(err)
	}
	w.Close()
	if _, err := IgnoreClosedPipe(w).Write([]byte("x")); err == nil {
		t.Error("other errors must come through")
	}
}

func TestProgressShowsOnlyInLongRunsOnATerminal(t *testing.T) {
	for _, c := range []struct {
		visible bool
		due     time.Duration
		want    string
	}{{true, time.Hour, ""}, {false, 0, ""}, {true, 0, clearLine + "checked 1 of 2" + clearLine}} {
		var out strings.Builder
		p := NewProgress(&out, c.visible, "checked")
		p.next = time.Now().Add(c.due)
		p.Update(1, 2)
		if p.Clear(); out.String() != c.want {
			t.Errorf("%+v: got %q", c, out.String())
		}
	}
}
