package reader

import (
	"maps"
	"slices"
	"strings"

	"github.com/govlint/govlint/internal/base/source"
	"github.com/govlint/govlint/internal/frontend"
)

// Merge returns what several projects have on the disk, as one. It has no nodes.
func Merge(projects []*Project) *Project {
	all := &Project{Tool: projects[0].Tool, files: map[string]bool{}}
	for _, p := range projects {
		all.Packages = append(all.Packages, p.Packages...)
		all.Missing = append(all.Missing, p.Missing...)
		all.folders = append(all.folders, p.folders...)
		maps.Copy(all.files, p.files)
		for _, fault := range p.Faults {
			// A package's broken file is a fault of each project that installs it.
			same := func(other *frontend.Fault) bool {
				return other.At.Position() == fault.At.Position() && other.Message == fault.Message
			}
			if !slices.ContainsFunc(all.Faults, same) {
				all.Faults = append(all.Faults, fault)
			}
		}
	}
	slices.Sort(all.Missing)
	all.Missing = slices.Compact(all.Missing)
	slices.Sort(all.folders)
	all.folders = slices.Compact(all.folders)
	return all
}

// MayBuild reports whether the project may build a table with one of some names, which are in lower case. It renders nothing.
func (p *Project) MayBuild(names map[string]bool) bool {
	mentions := func(text string) bool {
		words := strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return r < 0x80 && !source.IsWordByte(byte(r)) })
		return slices.ContainsFunc(words, func(word string) bool { return names[word] })
	}
	if len(names) > 0 && p.Packages[0].Macros["generate_alias_name"] != nil {
		return true
	}
	aliases := strings.Contains(p.Packages[0].File.Text, "alias") && mentions(p.Packages[0].File.Text)
	return aliases || slices.ContainsFunc(p.Nodes, func(n *Node) bool {
		if n.Kind == Source || n.Kind == Test {
			return false
		}
		if mentions(n.Name+" "+n.Name+"_v"+n.Version) || mentions(n.Entry.Map("config").Text("alias")) {
			return true
		}
		mayName := n.HasCode() && strings.Contains(n.At.File.Text, "alias")
		return mayName && mentions(n.At.File.Text)
	})
}
