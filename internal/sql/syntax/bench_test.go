package syntax

import (
	"testing"

	"github.com/govlint/govlint/internal/dev/testenv"
)

// BenchmarkParse is for profiling. internal/dev/bench compares the parser with its peers.
func BenchmarkParse(b *testing.B) {
	cases, size := testenv.Corpus(b, "reads/tpc*.jsonl"), 0
	for _, c := range cases {
		size += len(c.SQL)
	}
	for _, d := range Dialects {
		b.Run(d.Name, func(b *testing.B) {
			b.SetBytes(int64(size))
			b.ReportAllocs()
			for b.Loop() {
				for _, c := range cases {
					Parse(d, c.SQL)
				}
			}
		})
	}
}
