package dataform

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"runtime/metrics"
	"strings"
	"time"

	"github.com/dop251/goja"
	"github.com/dop251/goja/parser"
)

// A project's JavaScript runs in an interpreter that has no files, network, environment or processes.
// All that it can reach is what this package gives it, and it is stopped at these limits.
const (
	maxFile      = 16 << 20
	maxMemory    = 1 << 30
	maxCallDepth = 1000
	// maxLength bounds what one built-in call makes, since such a call cannot be interrupted.
	maxLength = 16 << 20
	// DefaultTimeout is how long a project's JavaScript may run.
	DefaultTimeout = 30 * time.Second
)

// newInterpreter returns an interpreter whose results depend only on the project and the clock.
func newInterpreter(now time.Time) *goja.Runtime {
	vm := goja.New()
	vm.SetParserOptions(parser.WithDisableSourceMaps) // a comment could otherwise name a file to read
	vm.SetMaxCallStackSize(maxCallDepth)
	vm.SetTimeSource(func() time.Time { return now })
	vm.SetRandSource(rand.New(rand.NewPCG(1, 1)).Float64)
	global := vm.GlobalObject()
	for _, name := range global.GetOwnPropertyNames() {
		if name == "ArrayBuffer" || name != "Array" && strings.HasSuffix(name, "Array") {
			must(global.Delete(name))
		}
	}
	limitLengths(vm)
	return vm
}

// limitLengths refuses the built-in calls that would make a vast value out of a small one.
func limitLengths(vm *goja.Runtime) {
	lengthOf := func(v goja.Value) float64 {
		if length := v.ToObject(vm).Get("length"); length != nil {
			return length.ToFloat()
		}
		return 0
	}
	limit := func(owner *goja.Object, name string, size func(goja.FunctionCall) float64) {
		original, _ := goja.AssertFunction(owner.Get(name))
		must(owner.Set(name, func(call goja.FunctionCall) goja.Value {
			if size(call) > maxLength {
				panic(vm.NewTypeError("%s would make a value of more than %d items", name, maxLength))
			}
			result, err := original(call.This, call.Arguments...)
			must(err)
			return result
		}))
	}
	array := vm.Get("Array").ToObject(vm)
	limit(array, "from", func(call goja.FunctionCall) float64 { return lengthOf(call.Argument(0)) })
	for _, name := range []string{"fill", "join"} {
		limit(array.Get("prototype").ToObject(vm), name, func(call goja.FunctionCall) float64 { return lengthOf(call.This) })
	}
	text := vm.Get("String").ToObject(vm).Get("prototype").ToObject(vm)
	limit(text, "repeat", func(call goja.FunctionCall) float64 { return lengthOf(call.This) * call.Argument(0).ToFloat() })
	for _, name := range []string{"padStart", "padEnd"} {
		limit(text, name, func(call goja.FunctionCall) float64 { return call.Argument(0).ToFloat() })
	}
}

// must passes an error of the interpreter's on to the script that is running.
func must(err error) {
	if err != nil {
		panic(err)
	}
}

// supervise calls run, which uses vm, and gives up on it at the deadline or when it has taken too much memory.
// After an error, run may still be going, so nothing that it writes may be read.
func supervise(vm *goja.Runtime, deadline time.Time, run func()) error {
	done := make(chan error, 1)
	go func() {
		defer func() {
			if failure := recover(); failure != nil {
				done <- fmt.Errorf("its JavaScript failed: %v", failure)
			}
		}()
		run()
		done <- nil
	}()
	before := heapSize()
	ticker := time.NewTicker(10 * time.Millisecond)
	defer ticker.Stop()
	var err error
	for err == nil {
		select {
		case failure := <-done:
			return failure
		case now := <-ticker.C:
			if now.After(deadline) {
				err = errors.New("its JavaScript does not end in time")
			} else if heapSize() > before+maxMemory {
				err = fmt.Errorf("its JavaScript takes more than %d MiB of memory", maxMemory>>20)
			}
		}
	}
	vm.Interrupt(err)
	return err
}

func heapSize() uint64 {
	sample := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
	metrics.Read(sample)
	return sample[0].Value.Uint64()
}
