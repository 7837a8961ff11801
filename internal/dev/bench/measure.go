//go:build bench

package main

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"syscall"
	"time"
)

// A usage is what one run of a program cost.
type usage struct {
	wall   time.Duration
	cpu    time.Duration // user and system; only of a whole process
	peakMB float64
}

func (u usage) memory() string { return fmt.Sprintf("%.0f MB", u.peakMB) }

// mostRounds is the flag -rounds, or 0 for no limit.
var mostRounds uint

// inTurn runs each contender in turn, rounds times after one round to warm up, and returns their median costs.
func inTurn(rounds int, contenders ...func() usage) []usage {
	if mostRounds > 0 {
		rounds = min(rounds, int(mostRounds))
	}
	return takeTurns(rounds, contenders)
}

// takeTurns is inTurn without the limit on rounds.
func takeTurns(rounds int, contenders []func() usage) []usage {
	runs := make([][]usage, len(contenders))
	for range rounds + 1 {
		for i, run := range contenders {
			runs[i] = append(runs[i], run())
		}
	}
	medians := make([]usage, len(runs))
	for i, all := range runs {
		medians[i] = median(all[1:])
	}
	return medians
}

// median sorts the runs by time, and returns the middle one.
func median(runs []usage) usage {
	slices.SortFunc(runs, func(a, b usage) int { return cmp.Compare(a.wall, b.wall) })
	return runs[len(runs)/2]
}

// oneCore times work in this process. The garbage collector shares its one core, and so is counted.
func oneCore(work func()) func() usage {
	return func() usage {
		defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
		runtime.GC()
		start, runs := time.Now(), 0
		for ; time.Since(start) < 200*time.Millisecond; runs++ {
			work()
		}
		return usage{wall: time.Since(start) / time.Duration(runs)}
	}
}

// process times a whole program in dir. It may exit with 1, as govlint does when it has findings.
func process(dir string, command ...string) func() usage {
	return func() (u usage) {
		cmd := exec.Command(must(os.Executable()), append([]string{measureWord}, command...)...)
		cmd.Dir = dir
		must(fmt.Sscan(string(output(cmd)), &u.wall, &u.cpu, &u.peakMB))
		return u
	}
}

// measureWord makes this program a small parent for another. Linux
// counts the parent's peak memory at the fork into the child's own.
const measureWord = "measure-process"

func measure(command []string) {
	var stderr bytes.Buffer
	cmd := exec.Command(command[0], command[1:]...)
	cmd.Stderr = &stderr
	start := time.Now()
	err := cmd.Run()
	wall := time.Since(start)
	if exit := (*exec.ExitError)(nil); err != nil && (!errors.As(err, &exit) || exit.ExitCode() != 1 || bytes.Contains(stderr.Bytes(), []byte("Traceback"))) {
		panic(fmt.Errorf("%s: %w\n%s", cmd, err, &stderr))
	}
	cpu := cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
	fmt.Println(int64(wall), int64(cpu), float64(cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss)/1024)
}
