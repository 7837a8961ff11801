package reader

import (
	"io/fs"
	"testing"
	"testing/fstest"
)

// countingFS counts how often each file is opened.
type countingFS struct {
	fs.FS
	opened chan<- string
}

func (c countingFS) Open(name string) (fs.File, error) {
	c.opened <- name
	return c.FS.Open(name)
}

func TestSharedPackageIsReadOnce(t *testing.T) {
	files := fstest.MapFS{}
	for name, text := range map[string]string{
		"a/dbt_project.yml": "name: a", "a/packages.yml": "packages: [{local: ../p}]",
		"b/dbt_project.yml": "name: b", "b/packages.yml": "packages: [{local: ../p}]",
		"p/dbt_project.yml": "name: p", "p/models/m.sql": "select 1 as id", "p/models/m.yml": "models: [{name: m, columns: [{name: id}]}]",
	} {
		files[name] = &fstest.MapFile{Data: []byte(text)}
	}
	opened := make(chan string, 1000)
	shared := &SharedFiles{}
	for _, dir := range []string{"a", "b"} {
		project, err := Read(countingFS{files, opened}, Options{Dir: dir, Shared: shared})
		if err != nil {
			t.Fatal(err)
		}
		if n := project.Nodes[0]; len(n.Docs) != 1 || n.At.File.Text != "select 1 as id" || n.Package != project.Package("p") {
			t.Errorf("project %s has the model %+v", dir, n)
		}
	}
	close(opened)
	count := map[string]int{}
	for name := range opened {
		count[name]++
	}
	if count["p/models/m.sql"] != 1 || count["p/models/m.yml"] != 1 {
		t.Errorf("files were opened this often: %v", count)
	}
}
