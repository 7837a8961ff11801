package reader

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/govlint/govlint/internal/base/source"
)

// A Listing records which of a project's files bear on which nodes, so that a later read can leave most of them out.
type Listing struct {
	Files []ListedFile
	// Changed holds the ids of what has changed since the manifest was written.
	Changed []string
	// Manifest and Catalog are what is needed of the artifacts, which are slow to parse. Either may be nil.
	Manifest *manifest
	Catalog  *catalog
}

// A ListedFile is a file in one of a package's folders.
type ListedFile struct {
	Path     string
	Sections []Section
	// Stores is set if the file speaks of storing the rows that fail a test.
	Stores bool
	// Versions names the files that it takes for versions of models. They are listed under their models' names.
	Versions []string
}

// A Section is a part of a file that bears only on the nodes with one name, which is in lower case. That of a source table is source.table.
// With no name, it may bear on any. Its span is empty if the file cannot be read without it.
type Section struct {
	Name string
	source.Span
}

// A Selection asks for only the files, and the parts of them, that bear on some names.
type Selection struct {
	// Listing is that of an earlier read, since which no file has come or gone.
	*Listing
	Names map[string]bool
	// Edited are the files whose contents have changed since, and whose sections may therefore have moved.
	Edited map[string]bool
}

func (s *Selection) wants(section Section) bool { return section.Name == "" || s.Names[section.Name] }

// chosen returns the files to read, in the order in which a walk meets them.
func (s *Selection) chosen() []ListedFile {
	var files []ListedFile
	for _, file := range s.Files {
		if s.Edited[file.Path] || slices.ContainsFunc(file.Sections, s.wants) {
			files = append(files, file)
		}
	}
	slices.SortFunc(files, func(a, b ListedFile) int {
		return slices.Compare(strings.Split(a.Path, "/"), strings.Split(b.Path, "/"))
	})
	return files
}

// unwanted returns the parts of a file that need not be parsed.
func (s *Selection) unwanted(file ListedFile) (spans []source.Span) {
	for _, section := range file.Sections {
		if section.End > 0 && !s.wants(section) && !s.Edited[file.Path] {
			spans = append(spans, section.Span)
		}
	}
	slices.SortFunc(spans, func(a, b source.Span) int { return a.Start - b.Start })
	return spans
}

// withoutSpans keeps only the line ends of some parts of a text.
func withoutSpans(text string, spans []source.Span) string {
	if len(spans) == 0 || spans[len(spans)-1].End > len(text) {
		return text
	}
	var kept strings.Builder
	end := 0
	for _, span := range spans {
		kept.WriteString(text[end:span.Start])
		kept.WriteString(strings.Repeat("\n", strings.Count(text[span.Start:span.End], "\n")))
		end = span.End
	}
	kept.WriteString(text[end:])
	return kept.String()
}

// list makes the listing of the files that were read, once their nodes have their names.
func (r *reader) list(files []*packageFile) {
	named := map[*source.File][]Section{}
	for _, n := range r.Nodes {
		if n.HasCode() || n.Kind == Seed {
			named[n.At.File] = append(named[n.At.File], Section{Name: strings.ToLower(n.Name)})
		}
	}
	listed := make(map[string]int, len(files))
	for _, f := range files {
		sections := f.sections
		switch {
		case f.isYAML():
		case f.kind == macros || f.kind == functions || f.kind == Test && f.definesTests():
			sections = []Section{{}}
		default:
			sections = named[f.file]
		}
		if i, twice := listed[f.file.Path]; twice { // a folder may hold both macros and models
			r.Listing.Files[i].Sections = []Section{{}}
			continue
		}
		listed[f.file.Path] = len(r.Listing.Files)
		r.Listing.Files = append(r.Listing.Files, ListedFile{Path: f.file.Path, Sections: sections, Stores: f.stores, Versions: versionFiles(f.yaml)})
	}
}

func versionFiles(properties Entry) (names []string) {
	for _, model := range slices.Concat(properties.List("models"), properties.List("seeds"), properties.List("snapshots")) {
		for _, version := range model.List("versions") {
			names = append(names, versionFile(model, version))
		}
	}
	return names
}

// sectionsOf divides a file of properties by the nodes that they describe.
func sectionsOf(root *yaml.Node, text string, lines *source.Lines) (sections []Section) {
	if len(root.Content) == 0 {
		return nil
	}
	// YAML ends a line at these too.
	countsAlike := strings.Count(text, "\r") == strings.Count(text, "\r\n") && !slices.ContainsFunc([]string{"\u0085", "\u2028", "\u2029"}, func(end string) bool {
		return strings.Contains(text, end)
	})
	addItems := func(list *yaml.Node, prefix string) {
		if list.Kind == yaml.AliasNode {
			sections = append(sections, Section{})
		}
		for i, item := range list.Content {
			var section Section
			if name := plainName(item); name != "" {
				section.Name = prefix + name
			}
			if countsAlike && list.Style == 0 && i+1 < len(list.Content) {
				section.Span = spanBetween(item, list.Content[i+1], text, lines)
			}
			sections = append(sections, section)
		}
	}
	top := root.Content[0].Content
	for i := 0; i+1 < len(top); i += 2 {
		switch list := top[i+1]; top[i].Value {
		case "models", "seeds", "snapshots", "data_tests":
			addItems(list, "")
		case "sources":
			for _, src := range list.Content {
				name, tables := plainName(src), valueAt(src, "tables")
				if name != "" && tables != nil && valueAt(src, "overrides") == nil && valueAt(src, "<<") == nil {
					addItems(tables, name+".")
				} else {
					sections = append(sections, Section{})
				}
			}
			if list.Kind == yaml.AliasNode {
				sections = append(sections, Section{})
			}
		case "exposures", "semantic_models", "metrics", "saved_queries", "functions", "<<":
			sections = append(sections, Section{})
		}
	}
	return sections
}

// valueAt returns the last value of a key, which is the one that counts.
func valueAt(mapping *yaml.Node, key string) (value *yaml.Node) {
	for i := 0; i+1 < len(mapping.Content); i += 2 {
		if mapping.Content[i].Value == key {
			value = mapping.Content[i+1]
		}
	}
	return value
}

// plainName returns the name of the one node that an entry is about, or "" if that is not plain to see.
func plainName(entry *yaml.Node) string {
	name := valueAt(entry, "name")
	if name == nil || name.Kind != yaml.ScalarNode || valueAt(entry, "semantic_model") != nil {
		return ""
	}
	text, isText := scalar(name).(string)
	if !isText || strings.Contains(text, "{") {
		return ""
	}
	return strings.ToLower(text)
}

// spanBetween returns the lines of an item of a list, if the rest can be read without them.
func spanBetween(item, next *yaml.Node, text string, lines *source.Lines) source.Span {
	startsItem := func(n *yaml.Node) bool {
		return n.Line <= lines.Count() && strings.HasPrefix(strings.TrimLeft(lines.Line(n.Line), " "), "- ")
	}
	if item.Line >= next.Line || !startsItem(item) || !startsItem(next) {
		return source.Span{}
	}
	span := source.Span{Start: lines.Start(item.Line), End: lines.Start(next.Line)}
	if strings.Contains(text[span.Start:span.End], "&") { // another item may use its anchor
		return source.Span{}
	}
	return span
}
