package source

import (
	"io/fs"
	"slices"
	"testing"
	"testing/fstest"
)

func TestOverlayReplacesAndAddsFiles(t *testing.T) {
	base := fstest.MapFS{"a/old.sql": {Data: []byte("old")}, "a/same.sql": {Data: []byte("same")}}
	fsys := Overlay(base, []File{{Path: "a/old.sql", Text: "new"}, {Path: "b/c/added.sql", Text: "added"}})
	var got []string
	err := fs.WalkDir(fsys, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		text, err := ReadFile(fsys, name, MaxSQL)
		got = append(got, name+"="+text)
		return err
	})
	if want := []string{"a/old.sql=new", "a/same.sql=same", "b/c/added.sql=added"}; err != nil || !slices.Equal(got, want) {
		t.Errorf("got %v, %v; want %v", got, err, want)
	}
}
