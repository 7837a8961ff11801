//go:build unix

package check

import (
	"os/exec"
	"runtime"
	"syscall"
	"testing"
	"time"

	"github.com/govlint/govlint/internal/dev/testenv"
)

// BenchmarkTenThousandFiles runs the binary with one job and with two, turn about. Over half of the files have findings.
func BenchmarkTenThousandFiles(b *testing.B) {
	binary, dir := testenv.Binary(b), manyFiles(b, 10_000)
	var peak float64
	run := func(jobs string) time.Duration {
		cmd := exec.CommandContext(b.Context(), binary, "check", "--project", dir, "--jobs", jobs)
		start := time.Now()
		if err := cmd.Run(); cmd.ProcessState.ExitCode() != 1 {
			b.Fatalf("want findings, got %v", err)
		}
		used := float64(cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss)
		if runtime.GOOS != "darwin" {
			used *= 1024
		}
		peak = max(peak, used)
		return time.Since(start)
	}
	var one, two time.Duration
	for b.Loop() {
		one += run("1")
		two += run("2")
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(two.Seconds()/float64(b.N), "s/two-jobs")
	b.ReportMetric(float64(one)/float64(two), "speed-up")
	b.ReportMetric(peak/1e6, "peak-MB")
}
