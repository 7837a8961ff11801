// Package draft edits one policy's YAML, puts it among the other policy files,
// and works out what that would change. It is pure.
package draft

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/govlint/govlint/internal/base/source"
)

// marker begins the comment that names the draft which a policy came from. It travels
// with the file, so any checkout can show that it has a change, even one edited since.
const marker = "# From govlint draft "

// Mark returns a draft's text as it is published.
func Mark(text, id string) string { return marker + id + "\n" + text }

// Marked reports whether a policy's text descends from the draft with this id.
func Marked(text, id string) bool { return strings.Contains(text, marker+id) }

// Unmark returns a published text without the comment that Mark adds.
func Unmark(text string) string {
	lines := slices.DeleteFunc(slices.Collect(strings.Lines(text)), func(line string) bool { return strings.HasPrefix(line, marker) })
	return strings.Join(lines, "")
}

// A span is the bytes of one document in a file, without its --- line.
type span struct{ start, end int }

// documents relies on YAML's rule that --- at the start of a line always begins a document.
func documents(text string) []span {
	var all []span
	start, at := 0, 0
	for line := range strings.Lines(text) {
		if rest, ok := strings.CutPrefix(line, "---"); ok && (rest == "" || strings.ContainsAny(rest[:1], " \t\r\n")) {
			all = append(all, span{start, at})
			start = at + len(line)
			if content := strings.TrimSpace(rest); content != "" && content[0] != '#' {
				start = at + len("---")
			}
		}
		at += len(line)
	}
	return append(all, span{start, len(text)})
}

func locate(files []source.File, name string) (source.File, span, bool) {
	// Parsing is the cost, so the files that spell the name out come first.
	for _, spelt := range []bool{true, false} {
		for _, file := range files {
			if strings.Contains(file.Text, name) != spelt {
				continue
			}
			for _, s := range documents(file.Text) {
				var head struct{ Metadata struct{ Name string } }
				if yaml.Unmarshal([]byte(file.Text[s.start:s.end]), &head) == nil && head.Metadata.Name == name {
					return file, s, true
				}
			}
		}
	}
	return source.File{}, span{}, false
}

// Find returns the named policy's own text, with plain line ends, and its file's path. Both are empty if no file has it.
func Find(files []source.File, name string) source.File {
	file, s, ok := locate(files, name)
	if !ok {
		return source.File{}
	}
	return source.File{Path: file.Path, Text: strings.TrimSpace(strings.ReplaceAll(file.Text[s.start:s.end], "\r\n", "\n")) + "\n"}
}

// Published is Find, but gives a new policy the path that it would get.
func Published(files []source.File, name string) source.File {
	found := Find(files, name)
	if found.Path == "" {
		found.Path = path.Join(folder(files), fileName(name))
	}
	return found
}

// Place returns the file that holds text as the named policy: the one that has the policy now,
// or else a new one beside the others. Other policies in that file stay byte for byte.
func Place(files []source.File, name, text string) source.File {
	file, s, ok := locate(files, name)
	if !ok {
		file.Path = path.Join(folder(files), fileName(name))
		if i := slices.IndexFunc(files, func(f source.File) bool { return strings.EqualFold(f.Path, file.Path) }); i >= 0 {
			file = files[i]
			text = "---\n" + text
		}
		s = span{len(file.Text), len(file.Text)}
	}
	if s.start > 0 && file.Text[s.start-1] != '\n' {
		text = "\n" + text
	}
	if strings.Contains(file.Text, "\r\n") {
		text = strings.ReplaceAll(text, "\n", "\r\n")
	}
	file.Text = file.Text[:s.start] + text + file.Text[s.end:]
	return file
}

// folder is the least deep one that holds a policy file, and inside the project if any is.
func folder(files []source.File) string {
	if len(files) == 0 {
		return "policies"
	}
	rank := func(f source.File) int {
		if path.IsAbs(f.Path) || strings.HasPrefix(f.Path, "../") {
			return 1 << 20
		}
		return strings.Count(f.Path, "/")
	}
	return path.Dir(slices.MinFunc(files, func(a, b source.File) int { return cmp.Or(rank(a)-rank(b), strings.Compare(a.Path, b.Path)) }).Path)
}

func fileName(policy string) string {
	return strings.Map(func(r rune) rune {
		if r >= 'a' && r <= 'z' || r >= '0' && r <= '9' || r == '_' {
			return r
		}
		return '-'
	}, strings.ToLower(policy)) + ".yaml"
}
