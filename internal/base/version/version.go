// Package version names the running build.
package version

import (
	"runtime/debug"
	"sync"
)

// String returns the version that the go command stamped from the module or
// its git tags. pre-commit builds without linker flags, so none are needed.
func String() string { return stamped() }

var stamped = sync.OnceValue(func() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" && info.Main.Version != "(devel)" {
		return info.Main.Version
	}
	return "devel"
})
