package inputs

import (
	"encoding/binary"
	"io/fs"
)

// stampOf returns what the system changes with every write to a file, as git's index has it. No
// program can set the time of the last change of status. It returns "" where there is no such time.
func stampOf(info fs.FileInfo) string {
	changed, inode := statusOf(info)
	if changed.IsZero() {
		return ""
	}
	stamp := make([]byte, 0, 32)
	stamp = binary.BigEndian.AppendUint64(stamp, inode)
	for _, number := range []int64{info.Size(), info.ModTime().UnixNano(), changed.UnixNano()} {
		stamp = binary.AppendVarint(stamp, number)
	}
	return string(stamp)
}
