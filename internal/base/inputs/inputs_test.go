package inputs

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"
)

func TestChanged(t *testing.T) {
	write := func(name, text string) func(string) error {
		return func(dir string) error { return os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644) }
	}
	keepingTime := func(dir string) error {
		path := filepath.Join(dir, "a/one.sql")
		info, _ := os.Stat(path)
		if err := write("a/one.sql", "select 2")(dir); err != nil {
			return err
		}
		return os.Chtimes(path, info.ModTime(), info.ModTime())
	}
	cases := []struct {
		name   string
		change func(dir string) error
		files  []string
		ok     bool
	}{
		{"the same text again", write("a/one.sql", "select 1"), nil, true},
		{"other text of the same size and time", keepingTime, []string{"a/one.sql"}, true},
		{"more text", write("a/one.sql", "select 1, 2"), []string{"a/one.sql"}, true},
		{"a file that was not read", write("a/unread.sql", "select 3"), nil, true},
		{"the part of a file that was not read", write("seed.csv", "id\n2\n"), nil, true},
		{"the part that was", write("seed.csv", "no\n1\n"), []string{"seed.csv"}, true},
		{"a file that was missing", write("config.yaml", ""), []string{"config.yaml"}, true},
		{"a file that was looked for", write("marker", ""), nil, false},
		{"a new file in a listed folder", write("a/two.sql", ""), nil, false},
		{"a swap file there", write("a/.one.sql.swp", ""), nil, true},
		{"a removed file", func(dir string) error { return os.Remove(filepath.Join(dir, "a/unread.sql")) }, nil, false},
	}
	for _, settled := range []bool{false, true} {
		dirs := make([]string, len(cases))
		for i := range cases {
			dirs[i] = t.TempDir()
			if err := os.Mkdir(filepath.Join(dirs[i], "a"), 0o755); err != nil {
				t.Fatal(err)
			}
			for name, text := range map[string]string{"a/one.sql": "select 1", "a/unread.sql": "", "seed.csv": "id\n1\n"} {
				if err := write(name, text)(dirs[i]); err != nil {
					t.Fatal(err)
				}
			}
		}
		if settled {
			time.Sleep(60 * time.Millisecond)
		}
		for i, c := range cases {
			r := NewRecorder(os.DirFS(dirs[i]))
			_, _ = fs.ReadDir(r, "a")
			_, _ = fs.ReadFile(r, "a/one.sql")
			_, _ = fs.ReadFile(r, "config.yaml")
			_, _ = fs.Stat(r, "marker")
			seed, _ := r.Open("seed.csv")
			_, _ = seed.Read(make([]byte, 3))
			seed.Close()
			recorded, steady := r.Inputs()
			if err := c.change(dirs[i]); err != nil || !steady {
				t.Fatal(err, steady)
			}
			if files, ok := Changed(os.DirFS(dirs[i]), recorded); ok != c.ok || !slices.Equal(files, c.files) {
				t.Errorf("%s: got %v, %v; want %v, %v", c.name, files, ok, c.files, c.ok)
			}
		}
	}
}

func TestFileThatChangesWhileItIsRecorded(t *testing.T) {
	dir := t.TempDir()
	r := NewRecorder(os.DirFS(dir))
	for _, text := range []string{"select 1", "select 2"} {
		if err := os.WriteFile(filepath.Join(dir, "q.sql"), []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
		_, _ = fs.ReadFile(r, "q.sql")
	}
	if _, steady := r.Inputs(); steady {
		t.Error("two texts of one file were taken for one")
	}
}
