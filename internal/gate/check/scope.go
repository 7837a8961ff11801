package check

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/govlint/govlint/internal/frontend"
	"github.com/govlint/govlint/internal/frontend/sqlfile"
	"github.com/govlint/govlint/internal/project"
	"github.com/govlint/govlint/internal/project/locate"
)

// A scope is what a run reports on. All its names are names in the project.
type scope struct {
	// files are given to the front ends.
	files []string
	// whole is set when all of the project is reported.
	whole bool
	// demanded is set when the whole project was asked for, and not brought in by a hook's files.
	demanded bool
	// excluded is set when the config left something out of the search.
	excluded bool
	// touched are the framework's files that were named or staged. The models that depend on them are reported.
	touched    map[string]bool
	folders    []string
	downstream downstream
	// others and unlisted are as in a locate.Selection.
	others   []string
	unlisted map[string]error
	// modelFiles are the framework's files that were found.
	modelFiles []string
}

// isInput reports whether a file that is named is a setting, a seed or a Python model, and so is not SQL.
func isInput(name string) bool {
	return slices.Contains([]string{".yaml", ".yml", ".py", ".csv", ".json", ".md", ".js", ".baseline", ".dbtignore"}, strings.ToLower(path.Ext(name)))
}

// claims reports whether a front end may find SQL in a file.
func (c *checker) claims(name string) bool { return c.project.Frontends.Claims(name) }

// definesRules reports whether a change to a file can alter the verdict of any SQL.
func (c *checker) definesRules(name string) bool {
	p := c.project
	for _, file := range p.PolicyFiles {
		if file.Path == name {
			return true
		}
	}
	return slices.Contains([]string{p.ConfigFile, project.DBTFile, c.baselineName()}, name) || c.catalog[name]
}

// scope works out what paths, as typed, ask for.
func (c *checker) scope(paths []string, trees *trees) (*scope, error) {
	staged := c.opts.Staged && c.opts.Since == ""
	s := &scope{touched: map[string]bool{}}
	skip := func(name string) bool {
		if c.project.Config.Excluded(name) {
			s.excluded = true
			return true
		}
		return c.catalog[name] && c.opts.fixing != nil || c.ws.Foreign(name) || c.claims(name) && !trees.tracks(name)
	}
	selected, err := c.ws.Select(paths, skip)
	if err != nil {
		return nil, err
	}
	s.demanded = !c.opts.Staged && withinAny(".", selected.Folders)
	c.noteUnsearched(selected)
	s.others = selected.Others
	s.unlisted = selected.Unlisted
	selected.Found = append(selected.Found, c.committedSQL(selected.Folders, trees.tracked, skip)...)
	if staged {
		selected = c.onlyStaged(selected, trees.changed)
	}
	if i := slices.IndexFunc(selected.Named, c.definesRules); i >= 0 && c.opts.fixing == nil { // a fix changes only what was asked for
		c.note(c.ws.Show(selected.Named[i]) + " bears on every file, so the whole project was checked")
		whole, err := c.ws.Select(nil, skip)
		if err != nil {
			return nil, err
		}
		selected.Found = append(selected.Found, whole.Found...)
		selected.Folders = whole.Folders
	}
	s.folders = selected.Folders
	s.whole = withinAny(".", s.folders)
	if selected.Stdin {
		s.files = append(s.files, locate.StdinName)
	}
	for _, name := range selected.Files() {
		switch {
		case isInput(name) && !c.claims(name) || c.owned(name) && !c.wasPlain(name):
			s.modelFiles = append(s.modelFiles, name)
			if !withinAny(name, s.folders) {
				s.touched[name] = true
			}
		case !skip(name):
			s.files = append(s.files, name)
		}
	}
	if !s.whole {
		s.files = c.withFilesRun(s.files, skip)
	}
	c.addDownstream(s, selected.Named, trees)
	return s, nil
}

// noteUnsearched says what a search has passed over that its reader may expect it to obey.
func (c *checker) noteUnsearched(s locate.Selection) {
	for _, link := range s.Links {
		c.note(c.ws.Show(link) + " is a link to a folder elsewhere, and was not searched; name it, or list it under exclude")
	}
	for _, config := range s.Configs {
		if folder := path.Dir(config); !c.hasOwnPolicies(folder) && !c.project.IsInstalled(folder) {
			c.note(c.ws.Show(config) + " was not read, since this project's rules judge all its SQL; to use it, give --project " + c.ws.Show(folder))
		}
	}
}

// committedSQL returns the SQL that a change commits, wherever in the folders it lies. A search
// leaves out what looks like a tool's, and a change could give its own files that look.
func (c *checker) committedSQL(folders, tracked []string, skip func(string) bool) []string {
	rules := cmp.Or(c.trusted, c).project
	return slices.DeleteFunc(slices.Clone(tracked), func(name string) bool {
		generated := withinAny(name, rules.GeneratedFolders())
		return !c.claims(name) || !withinAny(name, folders) || generated || skip(name) || !c.ws.Has(name)
	})
}

// wasPlain reports whether SQL lies in a folder that was not a framework's under the trusted rules.
// A change could otherwise hide it by calling it a macro, or a disabled model.
func (c *checker) wasPlain(name string) bool {
	if c.trusted == nil || c.trusted.owned(name) || !sqlfile.IsSQL(name) {
		return false
	}
	top, _, nested := strings.Cut(name, "/")
	return (!nested || c.trusted.ws.Has(top)) && (c.trusted.build() == nil || !c.isModel(name))
}

func (c *checker) isModel(name string) bool {
	return slices.ContainsFunc(c.build().Models, func(m *frontend.Model) bool { return m.At.File != nil && m.At.File.Path == name })
}

// onlyStaged keeps of a selection what is staged.
func (c *checker) onlyStaged(all locate.Selection, changed []string) locate.Selection {
	staged := locate.Selection{Stdin: all.Stdin}
	listed := setOf(all.Files())
	hasDDL := slices.ContainsFunc(c.project.CatalogFiles, sqlfile.IsSQL)
	for _, name := range changed {
		inFolder := withinAny(name, all.Folders)
		ext := strings.ToLower(path.Ext(name))
		switch {
		case !inFolder && withinAny(".", all.Folders) && (c.owned(name) || isInput(name) && c.project.IsPackage(path.Dir(name))):
			// A local package, or a shared folder, beside the project.
			if !c.ws.Has(name) {
				return all
			}
			staged.Named = append(staged.Named, name)
		case listed[name] || c.definesRules(name) || inFolder && (isInput(name) || c.owned(name) && !sqlfile.IsSQL(name)) && c.ws.Has(name):
			staged.Named = append(staged.Named, name)
		case !inFolder || c.ws.Has(name):
		case ext == ".yaml" || ext == ".yml" || ext == ".dbtignore" || name == c.baselineName() || c.owned(name) || sqlfile.IsSQL(name) && hasDDL:
			// What a deleted file defined is no longer known, so anything may have changed.
			return all
		}
	}
	return staged
}

// within reports whether a name is a folder's, or lies under it.
func within(name, folder string) bool {
	if strings.Trim(folder, "./") == "" && !path.IsAbs(folder) { // the project's folder, or one above it
		return !strings.HasPrefix(name, path.Join("..", folder)+"/") && !path.IsAbs(name)
	}
	return name == folder || strings.HasPrefix(name, folder+"/")
}

func withinAny(name string, folders []string) bool {
	return slices.ContainsFunc(folders, func(folder string) bool { return within(name, folder) })
}

func (s *scope) wantsModels() bool {
	return len(s.folders) > 0 || len(s.touched) > 0 || len(s.downstream.models) > 0
}

func setOf(names []string) map[string]bool {
	set := make(map[string]bool, len(names))
	for _, name := range names {
		set[name] = true
	}
	return set
}
