package approval

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/govlint/govlint/internal/base/atomicfile"
	"github.com/govlint/govlint/internal/base/source"
	"github.com/govlint/govlint/internal/govern/fix"
	"github.com/govlint/govlint/internal/project/locate"
	"github.com/govlint/govlint/internal/service/draft"
)

// A Pulled is a policy that was written to a file. Path is the file's name in the project.
type Pulled struct{ Policy, Path string }

// Pull writes the changes that a project's policy files lack, all or none. Unless force is set,
// it refuses to overwrite an edit. Paths come from the project, never from the database.
func Pull(ctx context.Context, folder *locate.Workspace, files []source.File, changes []Change, force bool) ([]Pulled, error) {
	var pulled []Pulled
	var conflicts []string
	texts := map[string]string{}
	loaded := map[string]bool{}
	for _, file := range files {
		loaded[file.Path] = true
	}
	for _, c := range slices.Backward(changes) {
		if c.In(files) {
			continue
		}
		if c.Overwrites(files) && !force {
			conflicts = append(conflicts, fmt.Sprintf("\n  policy %s, from draft %s", c.Policy, c.ID))
		}
		file := draft.Place(files, c.Policy, draft.Mark(c.Text, c.ID))
		files = append(slices.DeleteFunc(slices.Clone(files), func(f source.File) bool { return f.Path == file.Path }), file)
		texts[file.Path] = file.Text
		pulled = append(pulled, Pulled{c.Policy, file.Path})
	}
	if conflicts != nil {
		return nil, fmt.Errorf("the files have edits of their own to policies that approved drafts change, so nothing was written:%s\n"+
			"Commit them, run govlint pull --force, and make them again", strings.Join(conflicts, ""))
	}
	var writes []atomicfile.File
	for _, name := range slices.Sorted(maps.Keys(texts)) {
		path := folder.Path(name)
		original, err := os.ReadFile(path)
		if errors.Is(err, fs.ErrNotExist) {
			err = os.MkdirAll(filepath.Dir(path), 0o755)
		} else if err == nil && !loaded[name] {
			err = fmt.Errorf("%s is in the way, and is not one of the project's policy files, so nothing was written", folder.Show(name))
		}
		if err != nil {
			return nil, err
		}
		data, err := fix.Encode(texts[name], original)
		if err != nil {
			return nil, err
		}
		writes = append(writes, atomicfile.File{Path: path, Data: data})
	}
	return pulled, atomicfile.WriteAll(ctx, writes, 0o644)
}
