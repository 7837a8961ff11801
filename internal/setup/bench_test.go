package setup

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/govlint/govlint/internal/project/locate"
)

// BenchmarkImport shows that an import costs the same for each column, however many there are.
func BenchmarkImport(b *testing.B) {
	for _, tables := range []int{100, 1000, 10000} {
		b.Run(fmt.Sprint(30*tables, "-columns"), func(b *testing.B) {
			var export strings.Builder
			export.WriteString("table_schema,table_name,column_name,data_type\n")
			for i := range tables {
				fmt.Fprintf(&export, "s,t%d,email,text\n", i)
				for j := 1; j < 30; j++ {
					fmt.Fprintf(&export, "s,t%d,column_%d,integer\n", i, j)
				}
			}
			path := filepath.Join(b.TempDir(), "columns.csv")
			if err := os.WriteFile(path, []byte(export.String()), 0o600); err != nil {
				b.Fatal(err)
			}
			b.ReportAllocs()
			for b.Loop() {
				w, _, err := locate.Open(b.TempDir())
				if err != nil {
					b.Fatal(err)
				}
				if r, err := Import(b.Context(), w, ImportOptions{Sources: []string{path}}); err != nil || len(r.Classes) != tables {
					b.Fatal(err)
				}
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*30*tables), "ns/column")
		})
	}
}
