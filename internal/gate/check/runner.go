package check

import (
	"path"
	"slices"
	"strings"

	"github.com/govlint/govlint/internal/govern/evaluator"
)

// addContexts says for whom each script of a document is judged. SQL that another file runs is judged
// for that file's context. If its own file has one too, and another, the script is repeated for that.
func (c *checker) addContexts(doc *document, notes comments) {
	own := c.contextOf(doc.path, notes)
	unplaced := c.opts.Context
	runners := map[string]evaluator.Context{"": own}
	for i := range len(doc.scripts) {
		s := doc.scripts[i]
		who, known := runners[s.RunBy]
		if !known {
			who = c.runnerContext(s.RunBy)
			runners[s.RunBy] = who
		}
		switch {
		case who == unplaced:
			who = own
		case own != unplaced && own != who:
			s.who = own
			doc.scripts = append(doc.scripts, s)
		}
		doc.scripts[i].who = who
	}
}

// runnerContext is contextOf for a file that has not been read. One that cannot be is reported when it is checked itself.
func (c *checker) runnerContext(name string) evaluator.Context {
	var notes comments
	if text, err := c.read(name); err == nil && mayHoldDirective(text) {
		if doc, err := c.readDocument(name); err == nil {
			notes = c.readComments(doc)
		}
	}
	return c.contextOf(name, notes)
}

// withFilesRun adds the files that hold SQL which the given ones run.
func (c *checker) withFilesRun(names []string, skip func(name string) bool) []string {
	listed := setOf(names)
	for _, name := range slices.Clone(names) {
		if !isPython(name) {
			continue
		}
		doc, err := c.readDocument(name)
		if err != nil {
			continue // checking it says why
		}
		for _, other := range doc.Runs {
			if !listed[other] && !skip(other) && !c.owned(other) {
				listed[other] = true
				names = append(names, other)
			}
		}
	}
	return names
}

func isPython(name string) bool {
	extension := strings.ToLower(path.Ext(name))
	return extension == ".py" || extension == ".ipynb"
}
