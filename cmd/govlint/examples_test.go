package main

import (
	"fmt"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/govlint/govlint/internal/dev/testenv"
)

// An example is a command in a page's console block, with the lines that follow it.
type example struct {
	command, status string
	output          []string
}

var (
	consoleBlock = regexp.MustCompile("(?ms)^```console\n(.*?)^```$")
	exitComment  = regexp.MustCompile(`# exits (\d+)$`)
)

func examplesIn(page string) (all []example) {
	for _, block := range consoleBlock.FindAllStringSubmatch(strings.ReplaceAll(page, "\r\n", "\n"), -1) {
		for line := range strings.Lines(block[1]) {
			line = strings.TrimSuffix(line, "\n")
			if command, ok := strings.CutPrefix(line, "$ "); ok {
				all = append(all, example{command: command, status: "0"})
				if m := exitComment.FindStringSubmatch(command); m != nil {
					all[len(all)-1].status = m[1]
				}
			} else if len(all) > 0 {
				all[len(all)-1].output = append(all[len(all)-1].output, line)
			}
		}
	}
	return all
}

// matches compares output with the example's, in which a line of "..." stands for any lines.
func (e example) matches(output string) bool {
	pattern := ""
	for _, line := range e.output {
		if line == "..." {
			pattern += `(?:.*\n)*`
		} else {
			pattern += regexp.QuoteMeta(strings.TrimRight(line, " ")) + ` *\n`
		}
	}
	return len(e.output) == 0 || regexp.MustCompile(`\A`+pattern+`\z`).MatchString(output)
}

// TestDocsExamples runs the console blocks of each page in one shell, beside a copy of examples/.
// A command exits 0 unless it ends in "# exits N", and prints the lines that follow it, if any do.
func TestDocsExamples(t *testing.T) {
	testenv.Program(t, "bash")
	const mark = "\x1e"
	ran := 0
	for _, page := range manualPages() {
		examples := examplesIn(readFile(t, page))
		if ran += len(examples); len(examples) == 0 {
			continue
		}
		name, _ := filepath.Rel(testenv.Root(), page)
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := newRepo(t)
			r.copy(testenv.Root("examples"), "examples")
			script := ""
			for _, e := range examples {
				script += fmt.Sprintf("%s\nprintf '%s%%d%[2]s' $?\n", strings.ReplaceAll(e.command, "go run ./cmd/govlint", "govlint"), mark)
			}
			results := strings.Split(r.run(0, "bash", "--noprofile", "--norc", "-c", script), mark)
			if len(results) != 2*len(examples)+1 {
				t.Fatalf("the shell stopped early:\n%q", results)
			}
			for i, e := range examples {
				if output, status := results[2*i], results[2*i+1]; status != e.status || !e.matches(output) {
					t.Errorf("$ %s\nexits %s, want %s; it prints:\n%s\nthe page has:\n%s", e.command, status, e.status, output, strings.Join(e.output, "\n"))
				}
			}
		})
	}
	if ran == 0 {
		t.Error("no page has an example")
	}
}
