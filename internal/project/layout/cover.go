package layout

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// Cover returns few folders, globs and files that select all of some files and none of others.
func Cover(files, others []string) []string {
	holdsOther := map[string]bool{".": true}
	for _, name := range others {
		for dir := path.Dir(name); !holdsOther[dir] && dir != "/"; dir = path.Dir(dir) {
			holdsOther[dir] = true
		}
	}
	var paths []string
	byName := map[string][]string{}
	for _, name := range files {
		dir := path.Dir(name)
		if holdsOther[dir] {
			paths = append(paths, escape(name))
		} else {
			byName[path.Base(dir)] = append(byName[path.Base(dir)], dir)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		paths = append(paths, coverNamesakes(byName[name], others)...)
	}
	slices.Sort(paths)
	paths = slices.Compact(paths)
	return slices.DeleteFunc(slices.Clone(paths), func(name string) bool {
		return slices.ContainsFunc(paths, func(wider string) bool { return wider != name && doublestar.MatchUnvalidated(wider+"/**", name) })
	})
}

// coverNamesakes gives one glob for three or more folders of the same name.
func coverNamesakes(folders, others []string) []string {
	slices.Sort(folders)
	folders = slices.Compact(folders)
	above := path.Dir(folders[0])
	for _, folder := range folders {
		for above != "." && above != "/" && !strings.HasPrefix(folder, above+"/") {
			above = path.Dir(above)
		}
	}
	glob := path.Join(escape(above), "**", escape(path.Base(folders[0])))
	const many = 3
	if len(folders) >= many && !slices.ContainsFunc(others, func(name string) bool { return doublestar.MatchUnvalidated(glob+"/**", name) }) {
		return []string{glob}
	}
	for i := range folders {
		folders[i] = escape(folders[i])
	}
	return folders
}

// escape makes a glob that matches only a name.
func escape(name string) string {
	return strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`, "{", `\{`).Replace(name)
}
