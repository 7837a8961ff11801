// Package testenv finds the outside parts that tests use: servers, programs
// and shared test data. A test that lacks one skips and says why, unless
// GOVLINT_TEST_REQUIRE is set, as it is in CI; then it fails.
package testenv

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// Missing ends a test that cannot run on this machine.
func Missing(t testing.TB, why string) {
	t.Helper()
	if os.Getenv("GOVLINT_TEST_REQUIRE") != "" {
		t.Fatal(why)
	}
	t.Skip(why)
}

// root is found before any test changes the current folder.
var root = findRoot()

// findRoot returns the nearest folder upward that holds go.mod. Source paths would not do: -trimpath removes them.
func findRoot() string {
	start, _ := os.Getwd()
	for dir := start; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			return dir
		}
	}
	return start
}

// Root returns a path inside the repository.
func Root(parts ...string) string {
	return filepath.Join(append([]string{root}, parts...)...)
}

// Shared returns a path inside the outside test data, ../shared.
func Shared(t testing.TB, parts ...string) string {
	t.Helper()
	path := Root(append([]string{"..", "shared"}, parts...)...)
	if _, err := os.Stat(path); err != nil {
		Missing(t, "needs the test data in ../shared: "+err.Error())
	}
	return path
}

// Program returns the path of a program on PATH.
func Program(t testing.TB, name string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	if err != nil {
		Missing(t, "needs "+name+" on PATH")
	}
	return path
}

// Setting returns an environment variable that points at what, an outside part.
func Setting(t testing.TB, name, what string) string {
	t.Helper()
	value := os.Getenv(name)
	if value == "" {
		Missing(t, "needs "+what+" in "+name)
	}
	return value
}
