package check

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/govlint/govlint/internal/base/git"
	"github.com/govlint/govlint/internal/base/source"
	"github.com/govlint/govlint/internal/project"
	"github.com/govlint/govlint/internal/project/locate"
)

// trees are the versions of a project that a run looks at.
type trees struct {
	// head is what is checked. base is that of Since and rules that of PolicyRef, or nil.
	head, base, rules *locate.Workspace
	baseCommit        string
	// changed names the files that differ from base or else, when staged, from HEAD.
	changed []string
	// tracked are the changed files that git keeps. With only rules, they are those that differ from it.
	tracked []string
	index   *git.Tree
	open    []*git.Tree
}

func openTrees(ctx context.Context, ws *locate.Workspace, opts *Options) (*trees, error) {
	t := &trees{head: ws}
	if opts.comparesNothing() {
		return t, nil
	}
	if err := t.fromGit(ctx, opts); err != nil {
		t.close()
		return nil, err
	}
	var tracked []string
	for _, name := range t.tracked { // a search leaves out the folders that look like a tool's
		tracked = append(tracked, t.head.Path(name))
	}
	t.head = t.head.Linking(tracked).Keeping(t.tracks)
	return t, nil
}

// A repository is the git repository around a project, which lies in its folder dir.
type repository struct {
	*git.Repo
	dir string
}

func (t *trees) fromGit(ctx context.Context, opts *Options) error {
	disk := t.head
	opened, err := git.Open(ctx, disk.Dir)
	if err != nil {
		return err
	}
	repo := repository{Repo: opened}
	repo.dir, err = repo.Rel(disk.Dir)
	if err != nil {
		return err
	}
	at := func(commit string) (*locate.Workspace, error) {
		tree, err := repo.Tree(ctx, commit, repo.dir)
		if err != nil {
			return nil, err
		}
		t.open = append(t.open, tree)
		return disk.With(tree), nil
	}
	if opts.Staged {
		t.head, err = at("")
		if err != nil {
			return err
		}
		t.index = t.open[0]
	}
	var rulesCommit string
	if opts.PolicyRef != "" {
		rulesCommit, err = repo.Commit(ctx, opts.PolicyRef)
		if err != nil {
			return err
		}
		t.rules, err = at(rulesCommit)
		if err != nil {
			return err
		}
	}
	if opts.Since != "" {
		t.baseCommit, err = repo.Base(ctx, opts.Since)
		if err != nil {
			return err
		}
		t.base, err = at(t.baseCommit)
		if err != nil {
			return err
		}
	}
	if !opts.Staged && opts.Since == "" {
		t.tracked, err = repo.changed(ctx, rulesCommit, false)
		return err
	}
	return t.listChanges(ctx, repo, opts.Staged)
}

// listChanges finds the files that differ from the base or, without one, from HEAD.
func (t *trees) listChanges(ctx context.Context, repo repository, staged bool) error {
	var err error
	t.tracked, err = repo.changed(ctx, t.baseCommit, staged)
	if err != nil {
		return err
	}
	var untracked []string
	if !staged {
		untracked, err = repo.Untracked(ctx)
	}
	t.changed = slices.Concat(t.tracked, repo.inProject(untracked))
	return err
}

func (r repository) changed(ctx context.Context, commit string, staged bool) ([]string, error) {
	paths, err := r.Changed(ctx, commit, staged)
	return r.inProject(paths), err
}

// inProject turns paths from the repository's root into names in the project.
func (r repository) inProject(paths []string) []string {
	for i, path := range paths {
		name, _ := filepath.Rel(r.dir, path) // both are relative to the root
		paths[i] = filepath.ToSlash(name)
	}
	return paths
}

// settledProjects returns the folders that are projects at a ref, and are still there.
// What is wrong with the ref or the repository is said when its tree is opened.
func settledProjects(ctx context.Context, ref string) (folders []string) {
	if ref == "" {
		return nil
	}
	repo, err := git.Open(ctx, ".")
	if err != nil {
		return nil
	}
	files, _ := repo.Files(ctx, ref)
	for _, file := range files {
		if !slices.Contains(project.Markers, filepath.Base(file)) {
			continue
		}
		folder := filepath.Join(repo.Root, filepath.Dir(file))
		if info, err := os.Stat(folder); err == nil && info.IsDir() {
			folders = append(folders, folder)
		}
	}
	return folders
}

func (t *trees) close() {
	for _, tree := range t.open {
		_ = tree.Close() // all that was needed has been read
	}
}

// tracks is false for the files that git ignores, when the index is what is checked.
func (t *trees) tracks(name string) bool { return t.index == nil || t.index.Tracks(name) }

// checkers loads the project under its own rules, and under those that are to judge it.
// Its own must load in any case, or a broken policy could be merged.
func (t *trees) checkers(ctx context.Context, opts *Options) (own, judge *checker, err error) {
	own, err = ownChecker(ctx, t.head, opts)
	if err != nil || t.rules == nil {
		return own, own, err
	}
	trusted, err := newChecker(ctx, t.rules, opts, nil)
	if err != nil {
		return nil, nil, fmt.Errorf("at %s: %w", opts.PolicyRef, err)
	}
	if trusted.project.DefaultPolicy && trusted.project.ConfigFile == "" && len(trusted.baseline) == 0 {
		// The change that brings govlint in has nothing to be held to but itself.
		if !own.project.DefaultPolicy || own.project.ConfigFile != "" {
			own.note(opts.PolicyRef + " has no config or policies for this project yet, so its own were used")
			return own, own, nil
		}
	}
	judge, err = newChecker(ctx, withCatalogOf(t.head, trusted), opts, trusted)
	if err != nil {
		return nil, nil, fmt.Errorf("under the rules of %s: %w", opts.PolicyRef, err)
	}
	judge.note("judged by the config, policies, marks and baseline of " + opts.PolicyRef)
	return own, judge, nil
}

// withCatalogOf puts back the catalog files that a change has moved or removed, since the trusted config still names them.
func withCatalogOf(head *locate.Workspace, trusted *checker) *locate.Workspace {
	var gone []source.File
	for _, name := range trusted.project.CatalogFiles {
		if !head.Has(name) {
			if data, err := fs.ReadFile(trusted.ws.FS, name); err == nil {
				gone = append(gone, source.File{Path: name, Text: string(data)})
			}
		}
	}
	if len(gone) == 0 {
		return head
	}
	return head.With(source.Overlay(head.FS, gone))
}
