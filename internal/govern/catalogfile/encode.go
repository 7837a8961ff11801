package catalogfile

import (
	"crypto/rand"
	"fmt"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/govlint/govlint/internal/base/source"
)

// encode returns the file's text, with the line ends that it had.
func (f *file) encode() (string, error) {
	var out strings.Builder
	lines := source.NewLines(f.lines())
	for i, doc := range f.documents {
		if i > 0 {
			out.WriteString("---\n")
		}
		if err := doc.encode(&out, lines); err != nil {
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
func (d *document) encode(out *strings.Builder, lines *source.Lines) error {
	list := d.tables()
	marker := rand.Text()
	d.root.Style = 0
	list.Style = 0
	list.Content = nil
	if len(d.entries) > 0 {
		list.Content = []*yaml.Node{text(marker)}
	}
	for i := 2; i < len(d.root.Content); i += 2 {
		if key := d.root.Content[i]; afterBlank(key, lines) && d.root.Content[i-2].FootComment == "" {
			key.HeadComment = "\n" + key.HeadComment
		}
	}
	frame, err := marshal(d.whole)
	if err != nil {
		return err
	}
	size := len(frame) + len(d.tail)
	for _, t := range d.entries {
		size += len(t.lead) + len(t.text)
	}
	out.Grow(size)
	before, after, _ := strings.Cut(frame, "  - "+marker+"\n")
	out.WriteString(before)
	for i, t := range d.entries {
		if t.opened != nil {
			t.text, err = t.encode()
			if err != nil {
				return err
			}
			if i > 0 && afterBlank(t.node, lines) && !strings.HasSuffix(out.String(), "\n\n") {
				t.lead = "\n"
			}
		}
		out.WriteString(t.lead)
		out.WriteString(t.text)
	}
	out.WriteString(d.tail)
	if d.tail != "" {
		after = strings.TrimLeft(after, "\n") // the tail has the empty lines too
	}
	out.WriteString(after)
	return nil
}

// afterBlank reports whether a node and its comment stood below an empty line, which the library forgets.
func afterBlank(n *yaml.Node, lines *source.Lines) bool {
	for i := min(n.Line-1, lines.Count()); i >= 1; i-- {
		if line := strings.TrimSpace(lines.Line(i)); !strings.HasPrefix(line, "#") {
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
