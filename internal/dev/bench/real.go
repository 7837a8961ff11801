//go:build bench

package main

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
)

// realRows measures the projects that -project names. It writes nothing into them.
func realRows(b *bench) {
	for _, dir := range b.projects {
		files := sqlFiles(dir)
		contenders := []func() usage{b.coldCheck(dir, b.binary)}
		if b.other != "" {
			contenders = append(contenders, b.coldCheck(dir, b.other))
		}
		times := inTurn(5, contenders...)
		cold := times[0]
		work := fmt.Sprintf("A cold `govlint check` of %s, %d SQL files", filepath.Base(dir), len(files))
		if b.other != "" {
			other := times[1]
			name := filepath.Base(b.other)
			b.compare(work, cold.wall, cold.memory(), rival{name + "; " + other.memory(), other.wall})
			b.compare("The same, in CPU", cold.cpu, "", rival{name, other.cpu})
		}
		warm := b.warmChecks(dir, files, false)
		b.compareWarm("one model of "+filepath.Base(dir), warm, cold)
	}
}

// warmRows measures a check of one edited model in a large generated project.
func warmRows(b *bench) {
	dir := b.dbtProject(10_000)
	cold := inTurn(3, b.coldCheck(dir, b.binary))[0]
	b.compareWarm("one edited model of 10,000", b.warmChecks(dir, sqlFiles(dir), true), cold)
}

// warmChecks checks some files from all over a project, each by itself, after a check of all. The quickest comes first.
func (b *bench) warmChecks(dir string, files []string, edit bool) (runs []usage) {
	const sample = 21
	cache := "GOVLINT_CACHE_DIR=" + b.folder(nil)
	process(dir, "env", cache, b.binary, "check")()
	for i := range min(sample, len(files)) {
		file := files[i*len(files)/min(sample, len(files))]
		if edit {
			path := filepath.Join(dir, file)
			check(os.WriteFile(path, append([]byte("-- edited\n"), must(os.ReadFile(path))...), 0o600))
		}
		runs = append(runs, process(dir, "env", cache, b.binary, "check", file)())
	}
	slices.SortFunc(runs, func(a, b usage) int { return cmp.Compare(a.wall, b.wall) })
	return runs
}

func (b *bench) compareWarm(what string, runs []usage, cold usage) {
	middle := runs[len(runs)/2]
	spread := fmt.Sprintf("a quarter take under %s, and a quarter over %s", brief(runs[len(runs)/4].wall), brief(runs[3*len(runs)/4].wall))
	b.compare("`govlint check` of "+what+", cache warm", middle.wall, spread, rival{"a cold check of all; " + cold.memory(), cold.wall})
	b.compare("The same, in CPU", median(runs).cpu, "", rival{"a cold check of all", cold.cpu})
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
