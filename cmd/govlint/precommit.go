package main

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// asPreCommitMeans keeps a file named like -x.sql from being read as a flag. pre-commit puts its
// file names after the user's own arguments, each once, and has no way to put "--" between the two.
func asPreCommitMeans(args []string) []string {
	if os.Getenv("PRE_COMMIT") == "" {
		return args
	}
	args = slices.Clone(args)
	seen := map[string]bool{}
	for i, arg := range slices.Backward(args) {
		if info, err := os.Lstat(arg); err != nil || info.IsDir() || filepath.Ext(arg) == "" || seen[arg] {
			break
		}
		seen[arg] = true
		if strings.HasPrefix(arg, "-") {
			args[i] = "./" + arg
		}
	}
	return args
}
