//go:build unix

package atomicfile

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// otherOwner returns a user and a group that this process may give a file to.
func otherOwner() (uid, gid int) {
	if os.Geteuid() == 0 {
		return 4321, 8765
	}
	groups, _ := os.Getgroups()
	groups = append([]int{os.Getegid()}, groups...)
	return os.Geteuid(), groups[len(groups)-1]
}

func TestAFileKeepsItsOwnerAndPermissions(t *testing.T) {
	dir := t.TempDir()
	path, link := filepath.Join(dir, "a.sql"), filepath.Join(dir, "link.sql")
	uid, gid := otherOwner()
	must(t, os.WriteFile(path, []byte("old"), 0o600))
	must(t, os.Chmod(path, 0o662))
	must(t, os.Chown(path, uid, gid))
	must(t, os.Symlink("a.sql", link))

	must(t, Write(link, []byte("new"), 0o644))

	info, err := os.Stat(path)
	must(t, err)
	owner := info.Sys().(*syscall.Stat_t)
	if int(owner.Uid) != uid || int(owner.Gid) != gid || info.Mode() != 0o662 {
		t.Errorf("got %d:%d %v, want %d:%d -rw-rw--w-", owner.Uid, owner.Gid, info.Mode(), uid, gid)
	}
	if data, _ := os.ReadFile(path); string(data) != "new" {
		t.Errorf("the file behind the link holds %q", data)
	}
}

func TestANewFileObeysTheUmask(t *testing.T) {
	defer syscall.Umask(syscall.Umask(0o077))
	path := filepath.Join(t.TempDir(), "report.json")
	must(t, Write(path, []byte("{}"), 0o666))
	info, err := os.Stat(path)
	must(t, err)
	if info.Mode() != 0o600 {
		t.Errorf("got %v", info.Mode())
	}
}

func TestAPipeIsWrittenAndNotReplaced(t *testing.T) {
	path := filepath.Join(t.TempDir(), "pipe")
	must(t, syscall.Mkfifo(path, 0o600))
	reader, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	must(t, err)
	defer reader.Close()
	must(t, Write(path, []byte("report"), 0o644))
	if data, err := io.ReadAll(reader); string(data) != "report" {
		t.Errorf("read %q, %v", data, err)
	}
}

func TestAFullDiskIsNamed(t *testing.T) {
	err := describe("a.sql", &os.PathError{Op: "write", Path: ".govlint-1", Err: syscall.ENOSPC})
	if !strings.HasPrefix(err.Error(), "a.sql: the disk is full") {
		t.Errorf("got %v", err)
	}
}
