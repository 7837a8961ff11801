package reader

import (
	"regexp"
	"strings"
	"sync"

	"github.com/govlint/govlint/internal/base/source"
	"github.com/govlint/govlint/internal/frontend/jinja"
)

// A Macro is a macro's text, parsed on first use.
type Macro struct {
	File   *source.File
	Text   string
	Parsed func() (*jinja.Macro, error)
}

// AddMacros adds the macros, generic tests and materializations that a file defines.
func (p *Package) AddMacros(file *source.File) {
	p.addBlocks(file, "macro", "")
	if strings.Contains(file.Text, "endtest") {
		p.addBlocks(file, "test", "test_")
	}
	if strings.Contains(file.Text, "endmaterialization") {
		for _, b := range jinja.Blocks(file.Text, "materialization") {
			adapter := "default"
			if named := adapterArgument().FindStringSubmatch(file.Text[b.Whole.Start:b.Body.Start]); named != nil {
				adapter = named[1]
			}
			p.addBlock(file, b, MaterializationName(b.Name, adapter))
		}
	}
}

var adapterArgument = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\badapter\s*=\s*['"](\w+)`) })

// MaterializationName returns the name that a materialization has among the macros.
func MaterializationName(name, adapter string) string {
	return "materialization_" + name + "_" + adapter
}

func (p *Package) addBlocks(file *source.File, tag, prefix string) {
	for _, b := range jinja.Blocks(file.Text, tag) {
		p.addBlock(file, b, prefix+b.Name)
	}
}

func (p *Package) addBlock(file *source.File, b jinja.Block, name string) {
	text := file.Text[b.Whole.Start:b.Whole.End]
	p.Macros[name] = &Macro{File: file, Text: text, Parsed: sync.OnceValues(func() (*jinja.Macro, error) {
		m, err := jinja.ParseMacro(text)
		if err == nil {
			m.Package = p.Name
			m.Approximate = p.Approximate
		}
		return m, err
	})}
}
