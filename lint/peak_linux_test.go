package lint_test

import (
	"os"
	"syscall"
)

func peakMB(p *os.ProcessState) float64 { return float64(p.SysUsage().(*syscall.Rusage).Maxrss) / 1024 }
