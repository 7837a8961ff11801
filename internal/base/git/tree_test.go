package git

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/govlint/govlint/internal/dev/testenv"
)

func TestTreeReadsTheIndexAndFallsBackOnTheDisk(t *testing.T) {
	testenv.Program(t, "git")
	repo := &Repo{t.TempDir()}
	must := func(errs ...error) {
		t.Helper()
		if err := errors.Join(errs...); err != nil {
			t.Fatal(err)
		}
	}
	write := func(name, text string) {
		path := filepath.Join(repo.Root, name)
		must(os.MkdirAll(filepath.Dir(path), 0o750), os.WriteFile(path, []byte(text), 0o644))
	}
	write(".gitignore", "dbt_packages/\n")
	write("shared/policy.yaml", "staged policy")
	write("project/a \"b\"\n.sql", "staged")
	write("project/dbt_packages/utils/macro.sql", "ignored")
	must(os.Symlink("../shared", filepath.Join(repo.Root, "project/policies")), os.Symlink("loop", filepath.Join(repo.Root, "project/loop")))
	for _, args := range [][]string{{"init", "-q"}, {"add", "-A"}} {
		_, err := repo.run(t.Context(), args...)
		must(err)
	}
	write("shared/policy.yaml", "edited")
	write("project/untracked.sql", "new")

	tree, err := repo.Tree(t.Context(), "", "project")
	must(err)
	defer tree.Close()
	for name, want := range map[string]string{
		"a \"b\"\n.sql": "staged", "../shared/policy.yaml": "staged policy", "policies/policy.yaml": "staged policy",
		"dbt_packages/utils/macro.sql": "ignored",
	} {
		got, err := fs.ReadFile(tree, name)
		if info, statErr := fs.Stat(tree, name); err != nil || statErr != nil || string(got) != want || info.Size() != int64(len(want)) {
			t.Errorf("%q: got %q, %v, %v", name, got, err, statErr)
		}
	}
	if _, err := tree.Open("untracked.sql"); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("an untracked file: %v", err)
	}
	if _, err := tree.Open("loop"); err == nil {
		t.Error("a loop of links opened")
	}
	if entries, err := fs.ReadDir(tree, "."); err != nil || len(entries) != 4 {
		t.Errorf("entries: %v, %v", entries, err)
	}
}
