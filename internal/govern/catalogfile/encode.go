package catalogfile

import (
	"crypto/rand"
	"fmt"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/govlint/govlint/internal/base/source"
)

// encode returns the file's text, with the line ends that it had. With readBack, it makes sure that each table loads.
func (f *file) encode(readBack bool) (string, error) {
	var out strings.Builder
	lines := strings.Split(f.lines(), "\n")
	for i, doc := range f.documents {
		if i > 0 {
			out.WriteString("---\n")
		}
		if err := doc.encode(&out, lines, readBack); err != nil {
			return "", err
		}
	}
	text := out.String()
	if strings.Contains(f.Text, "\r\n") {
		text = strings.ReplaceAll(text, "\n", "\r\n")
	}
	if len(text) > source.MaxYAML {
		return "", unloadable(fmt.Errorf("the limit for a YAML file is %d MiB; import only the schemas that you need, with --schema", source.MaxYAML>>20))
	}
	return text, nil
}

// encode writes the tables one by one, since the YAML library keeps every event of a document until its end.
func (d *document) encode(out *strings.Builder, lines []string, readBack bool) error {
	list := d.tables()
	tables, marker := list.Content, rand.Text()
	d.root.Style = 0
	list.Style = 0
	if len(tables) > 0 {
		list.Content = []*yaml.Node{text(marker)}
	}
	for i := 2; i < len(d.root.Content); i += 2 {
		if key := d.root.Content[i]; afterBlank(key, lines) && d.root.Content[i-2].FootComment == "" {
			key.HeadComment = "\n" + key.HeadComment
		}
	}
	frame, err := marshal(d.whole)
	list.Content = tables
	if err != nil {
		return err
	}
	before, after, _ := strings.Cut(frame, "  - "+marker+"\n")
	out.WriteString(before)
	for i, table := range tables {
		chunk, err := marshal(&yaml.Node{Kind: yaml.SequenceNode, Content: []*yaml.Node{table}})
		if err != nil {
			return err
		}
		if readBack {
			if _, err := Parse([]source.File{{Text: "tables:\n" + chunk}}, "", ""); err != nil {
				return unloadable(err)
			}
		}
		if i > 0 && afterBlank(table, lines) && !strings.HasSuffix(out.String(), "\n\n") {
			out.WriteByte('\n')
		}
		for line := range strings.Lines(chunk) {
			if line != "\n" {
				out.WriteString("  ")
			}
			out.WriteString(line)
		}
	}
	out.WriteString(after)
	return nil
}

// afterBlank reports whether a node and its comment stood below an empty line, which the library forgets.
func afterBlank(n *yaml.Node, lines []string) bool {
	for i := min(n.Line-2, len(lines)-1); i >= 0; i-- {
		if line := strings.TrimSpace(lines[i]); !strings.HasPrefix(line, "#") {
			return line == ""
		}
	}
	return false
}

func marshal(n *yaml.Node) (string, error) {
	var out strings.Builder
	encoder := yaml.NewEncoder(&out)
	encoder.SetIndent(2)
	if err := encoder.Encode(n); err != nil {
		return "", err
	}
	err := encoder.Close()
	return out.String(), err
}
