package git

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/govlint/govlint/internal/base/atomicfile"
)

const hookHeader = "#!/bin/sh\n# Written by govlint hook install, which may replace it.\n"

// hookPath honours core.hooksPath and linked working trees.
func (r *Repo) hookPath(ctx context.Context) (string, error) {
	out, err := r.run(ctx, "rev-parse", "--git-path", "hooks")
	dir := strings.TrimSuffix(out, "\n")
	if !filepath.IsAbs(dir) {
		dir = filepath.Join(r.Root, dir)
	}
	return filepath.Join(dir, "pre-commit"), err
}

// isOthersHook reports whether something that govlint did not write is at path.
func isOthersHook(path string) bool {
	if _, err := os.Lstat(path); errors.Is(err, fs.ErrNotExist) {
		return false
	}
	script, _ := os.ReadFile(path)
	return !strings.HasPrefix(string(script), hookHeader)
}

// InstallHook makes git check the staged files of a project before each commit, and returns the hook's path.
// project is a path from Root. binary is run when govlint is not on PATH, as in many git GUIs.
func (r *Repo) InstallHook(ctx context.Context, binary, project string) (string, error) {
	path, err := r.hookPath(ctx)
	if err != nil {
		return "", err
	}
	check := "check --staged"
	if project != "" {
		check += " --project " + shellQuote(project)
	}
	if isOthersHook(path) {
		return "", fmt.Errorf("%s exists, and was left alone. Add this line to it:\n\n    govlint %s || exit\n\n"+
			"If pre-commit wrote it, add the govlint-system hook to .pre-commit-config.yaml instead", path, check)
	}
	script := hookHeader +
		"govlint=$(command -v govlint) || govlint=" + shellQuote(filepath.ToSlash(binary)) + "\n" +
		`exec "$govlint" ` + check + "\n"
	if err := os.MkdirAll(filepath.Dir(path), 0o750); err != nil {
		return "", err
	}
	if err := atomicfile.Write(path, []byte(script), 0o755); err != nil {
		return "", err
	}
	return path, os.Chmod(path, 0o755) // git passes over a hook that has lost its execute bit
}

// UninstallHook removes the hook that InstallHook wrote, and returns its path.
func (r *Repo) UninstallHook(ctx context.Context) (string, error) {
	path, err := r.hookPath(ctx)
	if err != nil {
		return "", err
	}
	if isOthersHook(path) {
		return "", fmt.Errorf("%s is not govlint's, and was left alone", path)
	}
	if err = os.Remove(path); errors.Is(err, fs.ErrNotExist) {
		err = fmt.Errorf("there is no hook at %s", path)
	}
	return path, err
}

func shellQuote(word string) string { return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'" }
