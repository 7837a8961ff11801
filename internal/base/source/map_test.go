package source

import (
	"strings"
	"testing"
)

func TestAMapLeadsBackThroughEscapesAndAnotherMap(t *testing.T) {
	const file = `run("SELECT a,\n b FROM " + TABLE)`
	find := func(part string) Span {
		start := strings.Index(file, part)
		return Span{Start: start, End: start + len(part)}
	}
	var inner Builder
	inner.Copy("SELECT ", find("SELECT ").Start)
	inner.Copy("a,", find("a,").Start)
	inner.Write("\n", find(`\n`))
	inner.Copy(" b FROM ", find(" b FROM ").Start)
	inner.Write("people", find("TABLE"))
	if len(inner.Map()) != 4 {
		t.Errorf("neighbouring copies were not joined: %+v", inner.Map())
	}
	var outer Builder
	outer.Write("EXPLAIN ", find("run"))
	outer.Append(inner.String(), inner.Map(), Span{Start: len("SEL"), End: inner.Len()})

	for generated, want := range map[string]string{"CT": "CT", "b FROM": "b FROM", "a,\n b": `a,\n b`, "eop": "TABLE", "PLAIN": "run"} {
		start := strings.Index(outer.String(), generated)
		span := outer.Map().Source(Span{Start: start, End: start + len(generated)})
		if got := file[span.Start:span.End]; got != want {
			t.Errorf("%q leads to %q, not %q", generated, got, want)
		}
	}
}
