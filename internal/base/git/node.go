package git

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"slices"
	"time"
)

// A node is a file, a link or a folder of a Tree.
type node struct {
	tree     *Tree
	name     string
	mode     fs.FileMode
	blob     string
	onDisk   bool
	children []fs.DirEntry
}

func (n *node) Name() string { return n.name }

func (n *node) Mode() fs.FileMode { return n.mode | 0o555 }

func (n *node) ModTime() time.Time { return time.Time{} }

func (n *node) IsDir() bool { return n.mode.IsDir() }

func (n *node) Sys() any { return nil }

// Size asks git, since the index does not list sizes. An open file knows its own.
func (n *node) Size() int64 {
	if n.blob == "" || n.onDisk {
		return 0
	}
	data, _ := n.tree.read(n.blob)
	return int64(len(data))
}

// A file is an open node, and its own fs.FileInfo.
type file struct {
	*bytes.Reader
	*node
	unread []fs.DirEntry
}

func (f *file) Stat() (fs.FileInfo, error) { return f, nil }

func (f *file) Size() int64 { return f.Reader.Size() }

func (f *file) Close() error { return nil }

func (f *file) ReadDir(n int) ([]fs.DirEntry, error) {
	switch {
	case !f.IsDir():
		return nil, &fs.PathError{Op: "readdir", Path: f.name, Err: errors.New("not a directory")}
	case n > 0 && len(f.unread) == 0:
		return nil, io.EOF
	case n <= 0 || n > len(f.unread):
		n = len(f.unread)
	}
	entries := slices.Clone(f.unread[:n])
	f.unread = f.unread[n:]
	return entries, nil
}
