package lint_test

import (
	"os/exec"
	"testing"
	"time"

	"github.com/govlint/govlint/internal/dbt/generate"
	"github.com/govlint/govlint/internal/testenv"
	"github.com/govlint/govlint/lint"
)

func generated(t testing.TB, models int) string {
	t.Helper()
	dir := t.TempDir()
	if err := generate.Project(dir, models); err != nil {
		t.Fatal(err)
	}
	return dir
}

func TestGeneratedDBTProject(t *testing.T) {
	r, err := lint.Check(t.Context(), lint.Options{Project: generated(t, 100)})
	if err != nil {
		t.Fatal(err)
	}
	findings := 0
	for range r.Findings() {
		findings++
	}
	if r.Coverage.Total != 100 || r.Coverage.Analysed != 100 || findings != 2 {
		t.Errorf("coverage %+v and %d findings, want all of 100 models and the 2 marts that show an address", r.Coverage, findings)
	}
}

// BenchmarkDBT runs the binary on 1,000 models, and then a cold "dbt parse" on the same files.
func BenchmarkDBT(b *testing.B) {
	dir, binary := generated(b, 1000), testenv.Binary(b)
	run := func(program string, args ...string) (peak float64) {
		cmd := exec.CommandContext(b.Context(), program, args...)
		cmd.Dir = dir
		if out, err := cmd.CombinedOutput(); err != nil {
			b.Fatalf("%s: %v\n%s", program, err, out)
		}
		return peakMB(cmd.ProcessState)
	}
	peak := 0.0
	for b.Loop() {
		peak = max(peak, run(binary, "check"))
	}
	b.ReportMetric(peak, "peak-MB")
	dbt, err := exec.LookPath("dbt")
	if err != nil {
		b.Log("there is no dbt on PATH, so there is nothing to compare with")
		return
	}
	start := time.Now()
	run(dbt, "parse", "--no-partial-parse", "--no-send-anonymous-usage-stats")
	theirs := time.Since(start).Seconds()
	b.ReportMetric(theirs, "dbt-parse-s")
	b.ReportMetric(theirs/(b.Elapsed().Seconds()/float64(b.N)), "times-faster")
}
