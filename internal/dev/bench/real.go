//go:build bench

package main

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
)

// realRows measures the projects that -project names. It writes nothing into them.
func realRows(b *bench) {
	for _, dir := range b.projects {
		files := sqlFiles(dir)
		file := files[len(files)/2]
		contenders := []func() usage{b.coldCheck(dir, b.binary), process(dir, b.binary, "check", file)}
		if b.other != "" {
			contenders = append(contenders, b.coldCheck(dir, b.other))
		}
		times := inTurn(5, contenders...)
		cold := times[0]
		work := fmt.Sprintf("A cold `govlint check` of %s, %d SQL files", filepath.Base(dir), len(files))
		if b.other != "" {
			other := times[2]
			name := filepath.Base(b.other)
			b.compare(work, cold.wall, cold.memory(), rival{name + "; " + other.memory(), other.wall})
			b.compare("The same, in CPU", cold.cpu, "", rival{name, other.cpu})
		}
		b.compare(fmt.Sprintf("`govlint check` of `%s` in %s, unedited, cache warm", path.Base(file), filepath.Base(dir)),
			times[1].wall, times[1].memory(), rival{"a cold check of the project; " + cold.memory(), cold.wall})
	}
}

// coldCheck gives each run an empty cache, so that the cost of filling it is counted.
func (b *bench) coldCheck(dir, binary string) func() usage {
	return func() usage {
		return process(dir, "env", "GOVLINT_CACHE_DIR="+b.folder(nil), binary, "check")()
	}
}

// sqlFiles lists a dbt project's models, or else all the SQL files in dir.
func sqlFiles(dir string) []string {
	tree := os.DirFS(dir)
	root := "."
	if _, err := fs.Stat(tree, "models"); err == nil {
		root = "models"
	}
	var files []string
	check(fs.WalkDir(tree, root, func(name string, _ fs.DirEntry, err error) error {
		if path.Ext(name) == ".sql" {
			files = append(files, name)
		}
		return err
	}))
	if len(files) == 0 {
		panic(fmt.Errorf("%s holds no SQL file", filepath.Join(dir, root)))
	}
	return files
}
