package catalogfile_test

import (
	"testing"

	"github.com/govlint/govlint/internal/base/source"
	"github.com/govlint/govlint/internal/govern/catalogfile"
)

func TestAMisspeltClassIsWarnedOfOnce(t *testing.T) {
	contents, err := catalogfile.Parse([]source.File{{Path: "catalog.yaml", Text: `tables:
  - name: users
    columns:
      - {name: phone, classification: {dataTypeId: pi.contact.phone}}
      - {name: fax, classification: {dataTypeId: pi.contact.phone}}
      - {name: email, classification: {dataTypeId: PII.contact.email}}
      - {name: spent, classification: {dataTypeId: financial.revenue}}
      - {name: note, classification: {dataTypeId: none}}
`}}, "", "")
	if err != nil {
		t.Fatal(err)
	}
	got := contents.Doubtful
	if len(got) != 1 || got[0].At.Line != 4 || got[0].Name != "pi.contact.phone" {
		t.Errorf("got %v", got)
	}
}
