package terminal

import (
	"os"
	"strings"
	"testing"
	"testing/synctest"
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
	if _, err := (&Output{To: w}).Write([]byte("x")); err != nil {
		t.Error(err)
	}
	w.Close()
	if _, err := (&Output{To: w}).Write([]byte("x")); err == nil {
		t.Error("other errors must come through")
	}
}

func TestProgressShowsOnlyInLongRunsOnATerminal(t *testing.T) {
	for _, c := range []struct {
		visible     bool
		done, total int
		takes       time.Duration
		want        string
	}{
		{true, 1, 2, progressDelay / 2, ""},
		{false, 1, 2, time.Minute, ""},
		{true, 1, 2, 1050 * time.Millisecond, "checked 1 of 2, 1 s"},
		{true, 0, 0, 2050 * time.Millisecond, "working, 2 s"},
	} {
		synctest.Test(t, func(t *testing.T) {
			var out strings.Builder
			p := NewProgress(&out, c.visible, "checked")
			p.Update(c.done, c.total)
			time.Sleep(c.takes)
			p.Clear()
			if got := out.String(); c.want == "" && got != "" || c.want != "" && !strings.HasSuffix(got, clearLine+c.want+clearLine) {
				t.Errorf("%+v: got %q", c, got)
			}
		})
	}
}

func TestJSONEscapesWhatATerminalObeys(t *testing.T) {
	var out strings.Builder
	if err := JSON(&out).Encode("é\x1b\u009b\u202e."); err != nil || out.String() != `"é\u001b\u009b\u202e."`+"\n" {
		t.Errorf("got %q, %v", out.String(), err)
	}
}
