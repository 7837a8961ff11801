package compile

import (
	"regexp"
	"strings"
	"sync"

	"github.com/govlint/govlint/internal/base/source"
)

// functionHead finds where a function is created, or is named by dbt's function().
var functionHead = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\bcreate\b[\w\s]{0,40}\b(?:function|macro)\b[^;]{0,150}|\bfunction\(['"][^)]*`)
})

func functionHeads(text string) string {
	return strings.Join(functionHead().FindAllString(strings.ToLower(text), -1), "\n")
}

func (c *Compiler) findFunctionsMade() string {
	var heads strings.Builder
	for _, pkg := range c.Packages {
		if pkg.File != nil {
			heads.WriteString(functionHeads(pkg.File.Text) + "\n")
		}
		for _, macro := range pkg.Macros {
			heads.WriteString(functionHeads(macro.Text) + "\n")
		}
	}
	return heads.String()
}

// MakesFunction reports whether a macro, a hook or a node's own file makes the function of a name, which is in lower case.
// What such a function reads is judged where it is made.
func (c *Compiler) MakesFunction(n *Node, name string) bool {
	heads := &source.File{Text: c.functionsMade()}
	if n.At.File != nil {
		heads.Text += functionHeads(n.At.File.Text)
	}
	return heads.Find(name).End > 0
}
