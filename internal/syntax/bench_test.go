package syntax

import "testing"

// BenchmarkParse is for profiling. internal/bench compares the parser with its peers.
func BenchmarkParse(b *testing.B) {
	cases, size := corpusCases(b, "reads/tpc*.jsonl"), 0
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
