package locate

import (
	"errors"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/govlint/govlint/internal/frontend"
	"github.com/govlint/govlint/internal/frontend/sqlfile"
	"github.com/govlint/govlint/internal/project"
)

// Stdin is the argument that stands for standard input, and StdinName what reports call it.
const (
	Stdin     = "-"
	StdinName = "<stdin>"
)

// A Selection is what some arguments name. All names are names in the project.
type Selection struct {
	// Named are the files that arguments name one by one, of any kind.
	Named []string
	// Found are the SQL files in the folders and globs.
	Found []string
	// Folders are the folders that arguments name.
	Folders []string
	// Links lead to folders outside the project, and Configs are those of projects further down. A search obeys neither.
	Links, Configs []string
	// Others are the files in the folders that no front end claims, and that are of a kind that may hold SQL.
	Others []string
	// Unlisted says why some folders further down could not be searched.
	Unlisted map[string]error
	Stdin    bool
}

// Files returns the named and the found files in order, each once.
func (s Selection) Files() []string {
	files := slices.Concat(s.Named, s.Found)
	slices.Sort(files)
	return slices.Compact(files)
}

// Claiming returns the same folder, in which a search finds the files that a project's front ends claim.
// Without it, a search finds plain SQL.
func (w *Workspace) Claiming(frontends frontend.List) *Workspace {
	other := *w
	other.frontends = frontends
	return &other
}

func (w *Workspace) claims(name string) bool { return sqlfile.IsSQL(name) || w.frontends.Claims(name) }

// Select expands files, folders and globs as typed; none at all means the whole project.
// The search leaves out the files and folders for which skip is true.
func (w *Workspace) Select(args []string, skip func(name string) bool) (Selection, error) {
	var s Selection
	if len(args) == 0 {
		args = []string{w.Dir}
	}
	for _, arg := range args {
		if arg == Stdin {
			s.Stdin = true
			continue
		}
		name := w.Name(arg)
		info, err := fs.Stat(w.FS, name)
		switch {
		case arg == "":
			err = errors.New("a path is empty")
		case err != nil && strings.ContainsAny(arg, "*?[{"):
			err = w.glob(&s, arg, skip)
		case err != nil:
			err = describe(arg, err)
		case info.IsDir():
			s.Folders = append(s.Folders, name)
			err = w.search(&s, name, skip)
		default:
			s.Named = append(s.Named, name)
			w.typed[name] = filepath.ToSlash(filepath.Clean(arg))
		}
		if err != nil {
			return s, err
		}
	}
	return s, nil
}

func (w *Workspace) search(s *Selection, folder string, skip func(string) bool) error {
	return w.walk(s, folder, skip, func(name string, link bool) {
		switch base := path.Base(name); {
		case w.claims(name):
			s.Found = append(s.Found, name)
		case link && base[0] != '.' && w.isFolder(name) && !holds(w.Dir, w.Path(name)):
			s.Links = append(s.Links, name)
		case name != base && (base == "govlint.yaml" || base == "govlint.yml"):
			s.Configs = append(s.Configs, name)
		case !link && mayHoldSQL(name):
			s.Others = append(s.Others, name)
		}
	})
}

// glob takes the SQL files that match, and any that match a pattern with an extension of its own.
func (w *Workspace) glob(s *Selection, arg string, skip func(string) bool) error {
	base, pattern := doublestar.SplitPattern(filepath.ToSlash(arg))
	if !doublestar.ValidatePattern(pattern) {
		return describe(arg, errors.New("no such file, and not a valid glob"))
	}
	folder, matched := w.Name(base), false
	anyKind := path.Ext(pattern) != "" && path.Ext(pattern) != ".*"
	err := w.walk(s, folder, func(string) bool { return false }, func(name string, _ bool) {
		rel := strings.TrimPrefix(name, folder+"/")
		if w.claims(name) && doublestar.MatchUnvalidated(pattern+"/**", rel) || (anyKind || w.claims(name)) && doublestar.MatchUnvalidated(pattern, rel) {
			matched = true
			if !skip(name) {
				s.Found = append(s.Found, name)
			}
		}
	})
	if err == nil && !matched {
		err = describe(arg, errors.New("no SQL file matches"))
	}
	return err
}

func (w *Workspace) walk(s *Selection, folder string, skip func(string) bool, visit func(name string, link bool)) error {
	return fs.WalkDir(w.FS, folder, func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil && name == folder:
			return describe(w.Show(name), err)
		case err != nil:
			if s.Unlisted == nil {
				s.Unlisted = map[string]error{}
			}
			s.Unlisted[name] = describe(w.Show(name), err)
		case entry.IsDir():
			if name != folder && (project.IsGenerated(w.FS, name) && !w.holdsSettled(name) || skip(name)) {
				return fs.SkipDir
			}
		// Editors and macOS leave lock files and resource forks beside the real ones.
		case !strings.HasPrefix(entry.Name(), ".#") && !strings.HasPrefix(entry.Name(), "._") && !skip(name):
			if entry.Type()&^fs.ModeSymlink == 0 {
				visit(name, entry.Type() != 0)
			}
		}
		return nil
	})
}

// Has reports whether a file or a folder exists.
func (w *Workspace) Has(name string) bool {
	_, err := fs.Stat(w.FS, name)
	return err == nil
}

func (w *Workspace) isFolder(name string) bool {
	info, err := fs.Stat(w.FS, name)
	return err == nil && info.IsDir()
}
