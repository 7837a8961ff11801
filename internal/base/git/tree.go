package git

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
)

const (
	maxBlob  = 1 << 30
	maxLinks = 40
)

// The modes by which git marks entries that are not plain files.
const (
	modeSymlink   = "120000"
	modeSubmodule = "160000"
)

// A Tree is a commit or the index as a file system, seen from one of its folders. Names may
// lead above that folder. What git does not keep comes from the disk: ignored files such as
// dbt_packages, submodules, and anything outside the repository. It is safe for concurrent use.
type Tree struct {
	repo  *Repo
	dir   string
	nodes map[string]*node

	mu        sync.Mutex
	catFile   *exec.Cmd
	requests  io.WriteCloser
	responses *bufio.Reader
}

// Tree returns the files of a commit or, given "", of the index. dir is a path from Root. The caller closes it.
func (r *Repo) Tree(ctx context.Context, commit, dir string) (*Tree, error) {
	args := []string{"ls-tree", "-r", "-z", "--full-tree", commit}
	if commit == "" {
		args = []string{"ls-files", "--stage", "-z"}
	}
	lines, err := r.list(ctx, args...)
	if err != nil {
		return nil, err
	}
	t := &Tree{repo: r, dir: dir, nodes: map[string]*node{".": {name: ".", mode: fs.ModeDir}}}
	for _, line := range lines {
		head, name, _ := strings.Cut(line, "\t")
		fields := strings.Fields(head) // ls-tree gives mode, type and id; ls-files gives mode, id and stage
		if len(fields) != 3 {
			return nil, fmt.Errorf("git %s gave an unexpected line: %q", args[0], line)
		}
		n := &node{blob: fields[2]}
		if commit == "" {
			n.blob = fields[1]
			if stage := fields[2]; stage != "0" {
				return nil, fmt.Errorf("%s has a merge conflict; resolve it and git add it first", name)
			}
		}
		switch fields[0] {
		case modeSymlink:
			n.mode = fs.ModeSymlink
		case modeSubmodule:
			n.mode = fs.ModeDir
			n.onDisk = true
		}
		t.add(name, n)
	}
	if err := t.addIgnored(ctx); err != nil {
		return nil, err
	}
	for _, n := range t.nodes {
		slices.SortFunc(n.children, func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
	}
	return t, t.start(ctx)
}

func (t *Tree) addIgnored(ctx context.Context) error {
	ignored, err := t.repo.list(ctx, "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
	for _, name := range ignored {
		n := &node{onDisk: true}
		if strings.HasSuffix(name, "/") {
			n.mode = fs.ModeDir
		}
		t.add(path.Clean(name), n)
	}
	return err
}

func (t *Tree) add(name string, n *node) {
	if t.nodes[name] != nil {
		return
	}
	n.tree = t
	n.name = path.Base(name)
	t.nodes[name] = n
	t.add(path.Dir(name), &node{mode: fs.ModeDir})
	parent := t.nodes[path.Dir(name)]
	parent.children = append(parent.children, fs.FileInfoToDirEntry(n))
}

// start runs one git process for all reads.
func (t *Tree) start(ctx context.Context) (err error) {
	t.catFile = t.repo.command(ctx, "cat-file", "--batch")
	t.requests, err = t.catFile.StdinPipe()
	if err != nil {
		return err
	}
	answers, err := t.catFile.StdoutPipe()
	if err != nil {
		return err
	}
	t.responses = bufio.NewReader(answers)
	return t.catFile.Start()
}

// Close ends the git process.
func (t *Tree) Close() error { return errors.Join(t.requests.Close(), t.catFile.Wait()) }

func (t *Tree) read(blob string) ([]byte, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if _, err := io.WriteString(t.requests, blob+"\n"); err != nil {
		return nil, err
	}
	head, err := t.responses.ReadString('\n')
	if err != nil {
		return nil, fmt.Errorf("git cat-file: %w", err)
	}
	size, err := strconv.Atoi(strings.TrimSpace(head[strings.LastIndexByte(head, ' ')+1:]))
	if err != nil {
		return nil, errors.New("this clone lacks the file's content; run git fetch")
	}
	if size > maxBlob {
		_, err = t.responses.Discard(size + 1)
		return nil, errors.Join(errors.New("too large: the limit is 1 GiB"), err)
	}
	data := make([]byte, size+1)
	_, err = io.ReadFull(t.responses, data)
	return data[:size], err
}

// find follows links. It returns a node, or else the path on the disk that stands in for one.
func (t *Tree) find(name string) (*node, string, error) {
	if filepath.IsAbs(name) {
		return nil, name, nil
	}
	at := "."
	rest := path.Join(t.dir, name)
	links := 0
	for links < maxLinks {
		n := t.nodes[at]
		switch {
		case !filepath.IsLocal(at) || (n != nil && n.onDisk):
			return nil, filepath.Join(t.repo.Root, at, rest), nil
		case n == nil:
			return nil, "", &fs.PathError{Op: "open", Path: name, Err: fs.ErrNotExist}
		case n.mode == fs.ModeSymlink:
			target, err := t.read(n.blob)
			if err != nil || filepath.IsAbs(string(target)) {
				return nil, filepath.Join(string(target), rest), err
			}
			links++
			rest = path.Join(path.Dir(at), string(target), rest)
			at = "."
		case rest == "":
			return n, "", nil
		default:
			first, others, _ := strings.Cut(rest, "/")
			at = path.Join(at, first)
			rest = others
		}
	}
	return nil, "", &fs.PathError{Op: "open", Path: name, Err: errors.New("too many levels of symbolic links")}
}

// Tracks reports whether git keeps a file, so that it does not come from the disk.
func (t *Tree) Tracks(name string) bool {
	n, _, _ := t.find(name)
	return n != nil
}

// Open implements fs.FS.
func (t *Tree) Open(name string) (fs.File, error) {
	n, onDisk, err := t.find(name)
	switch {
	case err != nil:
		return nil, err
	case n == nil:
		return os.Open(onDisk)
	case n.IsDir():
		return &file{Reader: bytes.NewReader(nil), node: n, unread: n.children}, nil
	}
	data, err := t.read(n.blob)
	if err != nil {
		return nil, &fs.PathError{Op: "read", Path: name, Err: err}
	}
	return &file{Reader: bytes.NewReader(data), node: n}, nil
}

// Stat implements fs.StatFS.
func (t *Tree) Stat(name string) (fs.FileInfo, error) {
	n, onDisk, err := t.find(name)
	switch {
	case err != nil:
		return nil, err
	case n == nil:
		return os.Stat(onDisk)
	}
	return n, nil
}
