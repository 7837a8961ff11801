package inputs

import (
	"crypto/sha256"
	"hash"
	"io/fs"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

// A Recorder is a file system that notes the answers that it gives. It is safe for concurrent use if the one below is.
type Recorder struct {
	fsys  fs.FS
	began time.Time
	// stopped is set once nothing more is to be noted.
	stopped atomic.Bool

	mu     sync.Mutex
	inputs map[key]Input
	// unsteady is set when one question got two answers, or was put to a pipe or the like.
	unsteady bool
}

type key struct {
	name     string
	question Question
}

// NewRecorder starts to record what is read from fsys.
func NewRecorder(fsys fs.FS) *Recorder {
	return &Recorder{fsys: fsys, began: time.Now(), inputs: map[key]Input{}}
}

// Inputs returns what has been read so far. It returns false if the files changed meanwhile.
func (r *Recorder) Inputs() ([]Input, bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.AppendSeq(make([]Input, 0, len(r.inputs)), maps.Values(r.inputs)), !r.unsteady
}

// Renew replaces those of some earlier inputs that are about the contents of some files, which have been read again.
// It returns false if the files changed meanwhile.
func (r *Recorder) Renew(earlier []Input, files []string) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	for i, old := range earlier {
		if old.Question == askContents && slices.Contains(files, old.Name) {
			earlier[i] = r.inputs[key{old.Name, askContents}]
			earlier[i].Name = old.Name
		}
	}
	return !r.unsteady
}

// Stop ends the recording. The Recorder is still a file system.
func (r *Recorder) Stop() { r.stopped.Store(true) }

// Unwrap returns the file system below.
func (r *Recorder) Unwrap() fs.FS { return r.fsys }

func (r *Recorder) note(in Input) {
	if r.stopped.Load() {
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	at := key{in.Name, in.Question}
	old, seen := r.inputs[at]
	if seen && (old.Size != in.Size || old.Stamp != in.Stamp || old.Read == in.Read && old.Digest != in.Digest) {
		r.unsteady = true
	}
	if !seen || in.Read > old.Read {
		r.inputs[at] = in
	}
}

// stamp returns no stamp for what changed so lately that it could change again within one tick of the file system's clock.
func (r *Recorder) stamp(info fs.FileInfo) string {
	changed, _ := statusOf(info)
	tick := 50 * time.Millisecond
	if changed.Nanosecond() == 0 {
		tick = 2 * time.Second
	}
	if changed.Add(tick).After(r.began) {
		return ""
	}
	return stampOf(info)
}

// Stat implements fs.StatFS.
func (r *Recorder) Stat(name string) (fs.FileInfo, error) {
	info, err := fs.Stat(r.fsys, name)
	r.note(Input{Name: name, Question: askStat, Digest: describeInfo(info, err)})
	return info, err
}

// Lstat implements fs.ReadLinkFS.
func (r *Recorder) Lstat(name string) (fs.FileInfo, error) {
	info, err := fs.Lstat(r.fsys, name)
	r.note(Input{Name: name, Question: askLstat, Digest: describeInfo(info, err)})
	return info, err
}

// ReadLink implements fs.ReadLinkFS.
func (r *Recorder) ReadLink(name string) (string, error) {
	target, err := fs.ReadLink(r.fsys, name)
	r.note(Input{Name: name, Question: askLink, Digest: describeLink(target, err)})
	return target, err
}

// ReadDir implements fs.ReadDirFS.
func (r *Recorder) ReadDir(name string) ([]fs.DirEntry, error) {
	if r.stopped.Load() {
		return fs.ReadDir(r.fsys, name)
	}
	in := Input{Name: name, Question: askListing}
	if info, err := fs.Stat(r.fsys, name); err == nil {
		in.Stamp = r.stamp(info)
	}
	entries, err := fs.ReadDir(r.fsys, name)
	in.Digest = describeListing(entries, err)
	r.note(in)
	return entries, err
}

// Open implements fs.FS. What is read from a file is noted when it is closed.
func (r *Recorder) Open(name string) (fs.File, error) {
	file, err := r.fsys.Open(name)
	if r.stopped.Load() {
		return file, err
	}
	if err != nil {
		r.note(Input{Name: name, Question: askContents, Digest: describeError(err)})
		return nil, err
	}
	info, err := file.Stat()
	switch {
	case err == nil && info.Mode().IsRegular():
		return &recordedFile{File: file, recorder: r, name: name, info: info, hash: sha256.New()}, nil
	case err == nil && info.IsDir():
		_, _ = r.ReadDir(name) // its reader may go on to list it
	default:
		r.mu.Lock()
		defer r.mu.Unlock()
		r.unsteady = true
	}
	return file, nil
}

type recordedFile struct {
	fs.File
	recorder *Recorder
	name     string
	info     fs.FileInfo
	hash     hash.Hash
	read     int64
}

func (f *recordedFile) Stat() (fs.FileInfo, error) { return f.info, nil }

func (f *recordedFile) Read(p []byte) (int, error) {
	n, err := f.File.Read(p)
	f.hash.Write(p[:n])
	f.read += int64(n)
	return n, err
}

func (f *recordedFile) Close() error {
	f.recorder.note(Input{
		Name:     f.name,
		Question: askContents,
		Size:     f.info.Size(),
		Read:     f.read,
		Digest:   string(f.hash.Sum(nil)),
		Stamp:    f.recorder.stamp(f.info),
	})
	return f.File.Close()
}
