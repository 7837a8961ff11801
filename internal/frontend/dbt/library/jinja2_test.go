package library

import (
	"bytes"
	"encoding/json"
	"flag"
	"math/rand/v2"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/govlint/govlint/internal/dev/testenv"
	"github.com/govlint/govlint/internal/frontend/jinja"
)

var (
	seed      = flag.Uint64("seed", 1, "the seed of the generated templates")
	templates = flag.Int("templates", 2000, "how many templates to compare with Jinja2")
	refusals  = flag.Bool("refusals", false, "log the templates that only Jinja2 renders")
)

type grammar map[string][]string

func readGrammar(t *testing.T) grammar {
	t.Helper()
	data, err := os.ReadFile("testdata/grammar.txt")
	if err != nil {
		t.Fatal(err)
	}
	g, signs := grammar{}, strings.NewReplacer("∅", "", "␣", " ", "␊", "\n", "␍", "\r")
	for line := range strings.Lines(string(data)) {
		if symbol, alternatives, ok := strings.Cut(strings.TrimSpace(line), ": "); ok && line[0] != '#' {
			g[symbol] = append(g[symbol], strings.Split(signs.Replace(alternatives), " ¦ ")...)
		}
	}
	return g
}

var symbolPattern = regexp.MustCompile(`<[a-z]+0?>`)

func (g grammar) expand(r *rand.Rand, text string, depth int) string {
	return symbolPattern.ReplaceAllStringFunc(text, func(written string) string {
		symbol := strings.Trim(written, "<>")
		if depth <= 0 && g[symbol+"0"] != nil {
			symbol += "0"
		}
		if g[symbol] == nil {
			return written
		}
		return g.expand(r, g[symbol][r.IntN(len(g[symbol]))], depth-1)
	})
}

// template returns one expression, or statements between some that set variables and some that show what became of them.
func (g grammar) template(r *rand.Rand) string {
	const (
		before = `{% set l, d, s, t, ns = [2, 'a', 1], {'a': 1, 'n': 'v'}, 'a_b', set(['a', 'b']), namespace(v=0) %}{% set g = l | select %}`
		after  = `|{{ l }}{{ d }}{{ ns.v }}{{ g | list }}{{ t | length }}`
	)
	start := []string{"<body>{{ x }}", "<body>{{ x }}", "{{ [<any>] }}", "{{ [<str>] }}", "{{ <list> }}", "{{ [<regex>] }}"}[r.IntN(6)]
	return before + g.expand(r, start, 2+r.IntN(4)) + after
}

func pythonWithJinja2(t *testing.T) string {
	t.Helper()
	for _, python := range []string{"python3", "/usr/bin/python3"} { // the system's packages are for the second
		if exec.CommandContext(t.Context(), python, "-c", "import jinja2, yaml").Run() == nil {
			return python
		}
	}
	testenv.Missing(t, "needs a python3 with Jinja2 and PyYAML")
	return ""
}

// askJinja2 returns nil for a template that fails.
func askJinja2(t *testing.T, python string, sources []string) (texts []*string) {
	t.Helper()
	input, err := json.Marshal(sources)
	if err != nil {
		t.Fatal(err)
	}
	cmd := exec.CommandContext(t.Context(), python, "testdata/render.py")
	cmd.Stdin, cmd.Stderr, cmd.Env = bytes.NewReader(input), os.Stderr, append(os.Environ(), "PYTHONHASHSEED=1")
	output, err := cmd.Output()
	if err != nil {
		t.Fatal(err)
	}
	if err := json.Unmarshal(output, &texts); err != nil {
		t.Fatal(err)
	}
	return texts
}

func render(source string) (string, error) {
	var l Library
	template, err := jinja.Parse(source)
	if err != nil {
		return "", err
	}
	path := &jinja.Path{Explorer: &jinja.Explorer{}}
	out, err := template.Render(func(_ *jinja.State, name string) jinja.Value {
		if f := l.Function(name, true); f != nil {
			return f
		}
		switch name {
		case "modules":
			return jinja.NewDict("re", l.Re(), "itertools", Itertools())
		case "given":
			return "global"
		}
		return jinja.Undefined{}
	}, path)
	if len(path.Choices) > 0 {
		return jinja.UnknownText, err
	}
	return out.Text, err
}

// The rule is Jinja2's text, an unknown or a failure. Run it for longer with -templates and -seed.
func TestAgainstJinja2(t *testing.T) {
	python := pythonWithJinja2(t)
	g, r := readGrammar(t), rand.New(rand.NewPCG(*seed, 0))
	sources := make([]string, *templates)
	for i := range sources {
		sources[i] = g.template(r)
	}
	var rendered, agreed int
	for i, want := range askJinja2(t, python, sources) {
		if want == nil || strings.Contains(strings.ToLower(*want), " at 0x") { // an address is no text to agree on
			continue
		}
		rendered++
		got, err := render(sources[i])
		switch {
		case err == nil && got == *want:
			agreed++
		case err != nil || strings.Contains(strings.ToLower(got), jinja.UnknownPrefix):
			if *refusals {
				t.Logf("refused: %q: %v", sources[i], err)
			}
		default:
			t.Errorf("%q\n got %q\nwant %q", sources[i], got, *want)
		}
	}
	t.Logf("Jinja2 renders %d of %d templates, and %d give the same text here", rendered, len(sources), agreed)
	if rendered < len(sources)/2 || agreed < rendered*95/100 {
		t.Error("too few templates are compared")
	}
}

// Python 3.10 leaves nothing in the iterator, and 3.11 leaves the 3.
func TestWhatAnIntersectionLeavesOfAnIteratorIsNotGuessed(t *testing.T) {
	const source = `{% set rest = [2, 3] | select %}{{ set([2]).intersection(rest) }}`
	if got, err := render(source); got != "{2}" || err != nil {
		t.Errorf("got %q, %v", got, err)
	}
	if got, err := render(source + `{{ rest | list }}`); err == nil {
		t.Errorf("got %q", got)
	}
}

func TestAZipThatHasEndedStillTakesAnItemWhenAsked(t *testing.T) {
	got, err := render(`{% set rest = [1, 2, 3, 4] | select %}{% for pair in zip(rest, 'a') %}{{ loop.last }}{% endfor %}{{ rest | list }}`)
	if got != "True[4]" || err != nil {
		t.Errorf("got %q, %v", got, err)
	}
}
