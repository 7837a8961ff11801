package check

import (
	"io/fs"
	"os"
	"testing"
	"time"

	"github.com/govlint/govlint/internal/dev/dbtgen"
	"github.com/govlint/govlint/internal/project/session"
)

// BenchmarkEdit times a whole check, and then an edit of one file with the check of that file in an open session.
func BenchmarkEdit(b *testing.B) {
	b.Run("5000 queries", func(b *testing.B) { benchmarkEdit(b, manyFiles(b, 5000), "reports/*.sql") })
	b.Run("5000 models", func(b *testing.B) {
		dir := b.TempDir()
		if err := dbtgen.Project(dir, 5000); err != nil {
			b.Fatal(err)
		}
		benchmarkEdit(b, dir, "models/*/*/*.sql")
	})
}

func benchmarkEdit(b *testing.B, dir, pattern string) {
	names, err := fs.Glob(os.DirFS(dir), pattern)
	if err != nil || len(names) == 0 {
		b.Fatal("nothing to edit", err)
	}
	opts := Options{Project: dir, SkipFixes: true}
	start := time.Now()
	if _, err := Check(b.Context(), opts); err != nil {
		b.Fatal(err)
	}
	whole := time.Since(start)
	s, err := NewSession(opts)
	if err != nil {
		b.Fatal(err)
	}
	text, err := s.Snapshot().Workspace().Read(names[0])
	if err != nil {
		b.Fatal(err)
	}
	opts.Paths = names[:1]
	edit := func() {
		text += " "
		if _, err := Snapshot(b.Context(), s.Update(session.Change{Path: names[0], Text: text}), opts); err != nil {
			b.Fatal(err)
		}
	}
	edit()
	for b.Loop() {
		edit()
	}
	b.ReportMetric(float64(whole)*float64(b.N)/float64(b.Elapsed()), "times-faster")
}
