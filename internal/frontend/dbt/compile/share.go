package compile

import (
	"strings"

	"github.com/govlint/govlint/internal/frontend/dbt/reader"
	"github.com/govlint/govlint/internal/frontend/jinja"
)

// A Share lets a compiler work on some of a project's nodes, and learns of each search for one. It must be safe for concurrent use.
type Share interface {
	// Omits reports whether a node is to be left out.
	Omits(n *reader.Node) bool
	// Seek is told each name by which a node is looked for, which for a source table is source.table. It may have placeholders.
	Seek(name string)
	// SeekAll is called when a template is shown all the nodes.
	SeekAll()
	// AllNames lists the names of the enabled nodes, omitted or not. It may return nil if none is omitted.
	AllNames() []string
}

// allNodes is the Share of a compiler that was given none.
type allNodes struct{}

func (allNodes) Omits(*reader.Node) bool { return false }
func (allNodes) Seek(string)             {}
func (allNodes) SeekAll()                {}
func (allNodes) AllNames() []string      { return nil }

func (c *Compiler) share() Share {
	if c.opts.Share == nil {
		return allNodes{}
	}
	return c.opts.Share
}

func (ref reference) label() string {
	if ref.source == "" {
		return ref.name
	}
	return ref.source + "." + ref.name
}

func (c *Compiler) seekReferences(n *Node) {
	for _, ref := range n.references {
		if !strings.Contains(ref.label(), jinja.UnknownPrefix) { // the parse pass knows less than a render
			c.share().Seek(ref.label())
		}
	}
}

func (c *Compiler) allNames() []string {
	names := c.share().AllNames()
	if names == nil {
		for _, n := range c.Nodes {
			names = append(names, n.Name)
		}
	}
	return names
}

// NamesReferredTo lists the models and tables that some code plainly gives to ref or source.
func NamesReferredTo(code string) (names []string) {
	for _, ref := range scanReferences(code) {
		names = append(names, ref.label())
	}
	return names
}
