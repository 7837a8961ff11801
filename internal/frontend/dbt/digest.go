package dbt

import (
	"encoding/binary"
	"hash/fnv"
	"slices"
	"strconv"
	"strings"

	"github.com/govlint/govlint/internal/frontend"
	"github.com/govlint/govlint/internal/frontend/dbt/compile"
	"github.com/govlint/govlint/internal/frontend/dbt/reader"
	"github.com/govlint/govlint/internal/frontend/jinja"
)

// Digests sum up a node, by who could notice a change.
type Digests struct {
	// Public covers what bears on the project as a whole: names, settings, marks, warnings and what hooks do.
	Public uint64
	// Columns covers their names, and those in the tables that it writes, which a policy may select.
	Columns uint64
	// Named covers the full names of the tables that only its SQL names, which may be another project's.
	Named uint64
	// Needs covers the references that a template sees in dbt's graph.
	Needs uint64
	// Analysis is a sample of all the rest. It shows if a node that no edit has reached came out differently.
	Analysis uint64
}

// A digest is the text that is to be hashed.
type digest []byte

func (d *digest) add(texts ...string) {
	*d = binary.AppendUvarint(*d, uint64(len(texts)))
	for _, text := range texts {
		*d = append(append(*d, text...), 0)
	}
}

func (d *digest) addFlags(flags ...bool) {
	for _, flag := range flags {
		*d = strconv.AppendBool(*d, flag)
	}
}

// take returns the hash, and starts anew.
func (d *digest) take() uint64 {
	hash := fnv.New64a()
	hash.Write(*d)
	*d = (*d)[:0]
	return hash.Sum64()
}

func (n *Node) digests(dependencies []*Node) (sums Digests) {
	d := make(digest, 0, 1024)
	n.addPublic(&d)
	sums.Public = d.take()
	d.add(n.columnNames()...)
	for i, table := range n.written {
		if !slices.Contains(n.written[:i], table) {
			d.add(table.columnNames()...)
		}
	}
	sums.Columns = d.take()
	var named []string
	for _, other := range dependencies {
		if other.Kind == reader.Table {
			named = append(named, other.Ref.String())
		}
	}
	slices.Sort(named)
	d.add(slices.Compact(named)...)
	sums.Named = d.take()
	for _, needed := range n.Needs {
		d.add(needed.ID)
	}
	sums.Needs = d.take()
	for _, c := range n.Columns {
		d = binary.AppendUvarint(d, uint64(len(c.Inputs)))
	}
	for _, fault := range []*frontend.Fault{n.Unknown, n.HookFault, n.SupposedFault} {
		if fault != nil {
			d.add(fault.Message, fault.Help)
		}
	}
	sums.Analysis = d.take()
	return sums
}

func (n *Node) addPublic(d *digest) {
	d.add(n.ID, n.Ref.String(), refOf(n.Relation).String(), n.Pointer, n.Supposed.String(), jinja.Repr(n.Config))
	d.addFlags(n.Latest, n.same != nil, n.unjudged, n.linked, n.mayBeRaw, n.Served, n.idleMark, n.Unknown != nil && n.Unknown.Raised, n.Built != nil && n.Built.Stale)
	if n.idleMark { // a warning gives its place
		d.add(n.Entry.Place().Position().String())
	}
	if n.base != nil {
		d.add(n.base.Ref("").String())
	}
	for _, other := range n.alsoListed {
		d.add(other.Ref("").String())
	}
	for _, warning := range n.warnings {
		d.add(warning.Error())
	}
	var sorted []string
	for _, c := range n.Columns {
		if c.any() || len(c.Fields) > 0 {
			sorted = append(sorted, strings.ToLower(c.Name)+" "+c.describeMarks())
		}
	}
	for _, acted := range n.acts {
		sorted = append(sorted, acted.String())
	}
	for _, parent := range slices.Concat(n.Parents, n.HookReads) {
		if parent.Kind == reader.Table && parent.base != nil { // the catalog is checked against the tables that are named
			sorted = append(sorted, parent.Ref.String())
		}
	}
	slices.Sort(sorted)
	d.add(slices.Compact(sorted)...)
}

// digestDisabled covers what a disabled node still bears on: the contexts that select it, and the age of the manifest.
func digestDisabled(n *compile.Node) uint64 {
	var d digest
	d.add(n.Tags...)
	d.addFlags(n.Built != nil && n.Built.Stale)
	return d.take()
}

func (c *Column) describeMarks() string {
	words := append([]string{c.Class}, c.Tags...)
	for _, field := range c.Fields {
		words = append(append(words, field.Class), field.Tags...)
	}
	return strings.Join(words, " ")
}
