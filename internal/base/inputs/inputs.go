// Package inputs records what some work read from a file system, and later tells whether it would read the same.
package inputs

import (
	"crypto/sha256"
	"errors"
	"io"
	"io/fs"
	"path"
	"strings"

	"github.com/govlint/govlint/internal/base/parallel"
)

// An Input is a question that was put to a file system, with a digest of the answer.
type Input struct {
	Name     string
	Question Question
	// Size is that of a file, and Read how many bytes at its start the digest covers.
	Size, Read int64
	Digest     string
	// Stamp changes whenever the file or the folder does. It is empty where that cannot be relied on.
	Stamp string
}

// A Question is one of the ways to look at a name.
type Question uint8

const (
	askContents Question = iota
	askListing
	askStat
	askLstat
	askLink
)

// Changed returns the files whose contents differ from what was read. It returns false if anything else differs.
func Changed(fsys fs.FS, inputs []Input) (files []string, ok bool) {
	same := make([]bool, len(inputs))
	parallel.Each(len(inputs), func(i int) { same[i] = inputs[i].holds(fsys) })
	for i, in := range inputs {
		if same[i] {
			continue
		}
		if in.Question != askContents {
			return nil, false
		}
		files = append(files, in.Name)
	}
	return files, true
}

func (in Input) holds(fsys fs.FS) bool {
	switch in.Question {
	case askStat:
		return in.Digest == describeInfo(fs.Stat(fsys, in.Name))
	case askLstat:
		return in.Digest == describeInfo(fs.Lstat(fsys, in.Name))
	case askLink:
		return in.Digest == describeLink(fs.ReadLink(fsys, in.Name))
	}
	info, err := fs.Stat(fsys, in.Name)
	switch {
	case err != nil:
		return in.Digest == describeError(err)
	case in.Stamp != "" && in.Stamp == stampOf(info):
		return true
	case in.Question == askListing:
		return in.Digest == describeListing(fs.ReadDir(fsys, in.Name))
	}
	return info.Mode().IsRegular() && info.Size() == in.Size && in.Digest == digestStart(fsys, in.Name, in.Read)
}

func digestStart(fsys fs.FS, name string, size int64) string {
	file, err := fsys.Open(name)
	if err != nil {
		return describeError(err)
	}
	defer file.Close()
	hash := sha256.New()
	if _, err := io.CopyBuffer(hash, io.LimitReader(file, size), make([]byte, min(size+1, 64<<10))); err != nil {
		return describeError(err)
	}
	return string(hash.Sum(nil))
}

func describeError(err error) string {
	if errors.Is(err, fs.ErrNotExist) {
		return "missing"
	}
	if inner, ok := errors.AsType[*fs.PathError](err); ok {
		return inner.Err.Error()
	}
	return err.Error()
}

func describeInfo(info fs.FileInfo, err error) string {
	if err != nil {
		return describeError(err)
	}
	return info.Mode().Type().String()
}

func describeLink(target string, err error) string {
	if err != nil {
		return ""
	}
	return target
}

func describeListing(entries []fs.DirEntry, err error) string {
	if err != nil {
		return describeError(err)
	}
	var text []byte
	for _, entry := range entries {
		if !isEditorLock(entry.Name()) {
			text = append(text, entry.Name()...)
			text = append(text, 0, byte(entry.Type()>>24), byte(entry.Type()>>16))
		}
	}
	sum := sha256.Sum256(text)
	return string(sum[:])
}

// isEditorLock reports whether a file is one that Vim or Emacs keeps beside a file that is open.
func isEditorLock(name string) bool {
	return strings.HasPrefix(name, ".#") || strings.HasPrefix(name, ".") && path.Ext(name) == ".swp"
}
