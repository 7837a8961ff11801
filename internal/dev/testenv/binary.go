package testenv

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"sync"
	"testing"

	"github.com/rogpeppe/go-internal/lockedfile"
)

// build links govlint into the git-ignored bin folder. The go command leaves
// an up-to-date binary alone, so the test packages share one link.
var build = sync.OnceValues(func() (string, error) {
	path := Root("bin", "test", "govlint")
	if runtime.GOOS == "windows" {
		path += ".exe"
	}
	unlock, err := lockBuild(filepath.Dir(path))
	if err != nil {
		return "", err
	}
	defer unlock()
	cmd := exec.Command("go", "build", "-o", path, "./cmd/govlint")
	cmd.Dir = Root()
	cmd.Stderr = os.Stderr
	return path, cmd.Run()
})

// Binary returns the path of a govlint built from this checkout.
func Binary(t testing.TB) string {
	t.Helper()
	path, err := build()
	if err != nil {
		t.Fatalf("build govlint: %v", err)
	}
	return path
}

// lockBuild keeps test packages that run side by side from linking at once.
func lockBuild(dir string) (func(), error) {
	if err := os.MkdirAll(dir, 0o750); err != nil {
		return nil, err
	}
	return lockedfile.MutexAt(filepath.Join(dir, "lock")).Lock()
}
