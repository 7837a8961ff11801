// Package git reads commits and the index through the git program, without checking anything out.
package git

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// A Repo is a repository with a working tree.
type Repo struct {
	// Root is the top of the working tree, with links resolved.
	Root string
}

// Open returns the repository that holds dir.
func Open(ctx context.Context, dir string) (*Repo, error) {
	// In a hook, GIT_DIR makes git take whatever folder it starts in for the top. The hook's own is right.
	if os.Getenv("GIT_DIR") != "" {
		dir = "."
	}
	out, err := (&Repo{dir}).run(ctx, "rev-parse", "--show-toplevel")
	if errors.Is(err, exec.ErrNotFound) {
		return nil, errors.New("git is not installed, or not on PATH")
	}
	if err != nil {
		return nil, fmt.Errorf("this needs a git repository; run it in a clone, or git init first (%w)", err)
	}
	root, err := filepath.EvalSymlinks(strings.TrimSuffix(out, "\n"))
	return &Repo{root}, err
}

// RootOf returns the top of the working tree that holds dir. It needs no git program.
func RootOf(dir string) (string, bool) {
	for at := dir; ; at = filepath.Dir(at) {
		if _, err := os.Lstat(filepath.Join(at, ".git")); err == nil {
			return at, true
		}
		if at == filepath.Dir(at) {
			return "", false
		}
	}
}

func (r *Repo) command(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "git", append([]string{"--no-optional-locks"}, args...)...)
	cmd.Dir = r.Root
	return cmd
}

func (r *Repo) run(ctx context.Context, args ...string) (string, error) {
	var stderr bytes.Buffer
	cmd := r.command(ctx, args...)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil && stderr.Len() > 0 {
		err = fmt.Errorf("git %s: %s", args[0], strings.TrimSpace(stderr.String()))
	}
	return string(out), err
}

// list runs a command whose output is separated by NUL, so that no path is quoted.
func (r *Repo) list(ctx context.Context, args ...string) ([]string, error) {
	out, err := r.run(ctx, args...)
	return strings.FieldsFunc(out, func(r rune) bool { return r == 0 }), err
}

const fetchHistoryHelp = "fetch the history: `git fetch --unshallow origin '+refs/heads/*:refs/remotes/origin/*'`, " +
	"`fetch-depth: 0` for actions/checkout, or `GIT_DEPTH: 0` on GitLab"

func (r *Repo) isShallow(ctx context.Context) bool {
	out, _ := r.run(ctx, "rev-parse", "--is-shallow-repository")
	return strings.TrimSpace(out) == "true"
}

// Commit returns the id of the commit that ref names.
func (r *Repo) Commit(ctx context.Context, ref string) (string, error) {
	out, err := r.run(ctx, "rev-parse", "--verify", "--quiet", "--end-of-options", ref+"^{commit}")
	if err == nil {
		return strings.TrimSpace(out), nil
	}
	if _, err := r.run(ctx, "rev-parse", "--verify", "--quiet", "refs/remotes/origin/"+ref); err == nil {
		return "", fmt.Errorf("unknown git ref %q; did you mean origin/%s?", ref, ref)
	}
	if base, _, isRange := strings.Cut(ref, ".."); isRange && base != "" {
		return "", fmt.Errorf("%q is a range; name only the base, as in %s", ref, base)
	}
	if r.isShallow(ctx) {
		return "", fmt.Errorf("this shallow clone does not have %q; %s", ref, fetchHistoryHelp)
	}
	return "", fmt.Errorf("unknown git ref %q; check the name with `git branch --all`, or get it with `git fetch`", ref)
}

// Base returns the merge base of HEAD and ref, so that later work on ref is not taken for a change.
func (r *Repo) Base(ctx context.Context, ref string) (string, error) {
	commit, err := r.Commit(ctx, ref)
	if err != nil {
		return "", err
	}
	out, err := r.run(ctx, "merge-base", commit, "HEAD")
	switch {
	case err == nil:
		return strings.TrimSpace(out), nil
	case r.isShallow(ctx):
		return "", fmt.Errorf("this shallow clone does not reach back to where HEAD parted from %q; %s", ref, fetchHistoryHelp)
	}
	return "", fmt.Errorf("%q and HEAD have no commit in common; name the branch that this one was made from", ref)
}

// Files lists the paths, from Root, of all the files at a ref.
func (r *Repo) Files(ctx context.Context, ref string) ([]string, error) {
	commit, err := r.Commit(ctx, ref)
	if err != nil {
		return nil, err
	}
	return r.list(ctx, "ls-tree", "-r", "-z", "--name-only", commit)
}

// Changed lists the paths, from Root, that differ between a commit and the index or else the
// working tree. Deleted files are among them. An empty commit means HEAD.
func (r *Repo) Changed(ctx context.Context, commit string, staged bool) ([]string, error) {
	args := []string{"diff", "--name-only", "--no-renames", "--no-ext-diff", "-z"}
	if staged {
		args = append(args, "--cached")
	}
	if commit != "" {
		args = append(args, commit)
	}
	return r.list(ctx, append(args, "--")...)
}

// Untracked lists the paths, from Root, of the files that git neither keeps nor ignores.
func (r *Repo) Untracked(ctx context.Context) ([]string, error) {
	return r.list(ctx, "ls-files", "-z", "--others", "--exclude-standard")
}

// Rel returns the path from Root, with slashes, of an existing folder.
func (r *Repo) Rel(dir string) (string, error) {
	dir, err := filepath.EvalSymlinks(dir)
	if err != nil {
		return "", err
	}
	rel, err := filepath.Rel(r.Root, dir)
	if err != nil || !filepath.IsLocal(rel) {
		return "", fmt.Errorf("%s is outside the repository at %s", dir, r.Root)
	}
	return filepath.ToSlash(rel), nil
}
