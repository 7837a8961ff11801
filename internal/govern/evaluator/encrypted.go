package evaluator

import (
	"slices"

	"github.com/govlint/govlint/internal/govern/classify"
	"github.com/govlint/govlint/internal/sql/resolver"
)

// staysEncrypted reports whether a read only copies or compares a column that is guessed to hold ciphertext.
// Any function may be the one that decrypts it.
func staysEncrypted(row *Row, read *resolver.Read) bool {
	if !classify.IsGuess(row.Guess) || row.Field != "" || read.Routines != "" || read.Function != "" {
		return false
	}
	return classify.IsEncrypted(read.Table, columnNamed(read.Table, row.Scope.Column), row.Class)
}

func columnNamed(table *resolver.Table, name string) resolver.Column {
	if listed := table.Column(name); listed != nil {
		return *listed
	}
	return resolver.Column{Name: name}
}

// findCiphertext reports whether any column that the catalog knows of is guessed to hold ciphertext.
// Where none does, a function that is no mask cannot change a verdict.
func (p *Publication) findCiphertext() bool {
	catalog := p.Catalog()
	isEncrypted := func(table *resolver.Table, column resolver.Column) bool {
		class, _ := classify.Unreviewed(table, column)
		return column.Class == "" && classify.IsEncrypted(table, column, class)
	}
	hinted := map[[2]string]bool{} // by name and type, which most columns share with others
	hints := func(column resolver.Column) bool {
		key := [2]string{column.Name, column.Type}
		found, known := hinted[key]
		if !known {
			found = classify.HintsAtCipher(column)
			hinted[key] = found
		}
		return found
	}
	for _, table := range catalog.Tables() {
		isHinted := slices.ContainsFunc(table.Columns, hints)
		for _, column := range table.Columns {
			if isHinted && isEncrypted(table, column) {
				return true
			}
			for i := range column.Origins { // a source need not list the columns that are read from it
				o := &column.Origins[i]
				if source := (resolver.Column{Name: o.Column}); hints(source) && isEncrypted(catalog.TableOrUnlisted(o.Ref), source) {
					return true
				}
			}
		}
	}
	return false
}
