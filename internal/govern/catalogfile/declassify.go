package catalogfile

import (
	"crypto/rand"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/govlint/govlint/internal/base/source"
	"github.com/govlint/govlint/internal/govern/classify"
	"github.com/govlint/govlint/internal/sql/resolver"
)

// DraftDeclassification closes the editor, and returns the file that it has given a decision with a blank reason
// and owner. That file does not load until a person has filled them in. Set open if no DDL lists the table's columns.
func (e *Editor) DraftDeclassification(column resolver.Ref, open bool) (source.File, error) {
	blank := "blank" + rand.Text() // so that all the rest can be read back
	t, i := e.column(classify.Proposal{Ref: column, Open: open})
	t.markEdited()
	set(t.columns().Content[i], "declassify", mapping(yaml.FlowStyle, "reason", blank, "owner", blank))
	changed, err := e.Close()
	if err != nil {
		return source.File{}, err
	}
	changed[0].Text = strings.ReplaceAll(changed[0].Text, blank, `""`)
	return changed[0], nil
}
