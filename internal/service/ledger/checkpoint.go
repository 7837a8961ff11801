package ledger

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/mod/sumdb/tlog"
)

// A Checkpoint is the root hash of a ledger's first Size records. Kept outside the database, it
// exposes even someone who has rewritten every hash inside it.
type Checkpoint struct {
	Workspace string
	Size      int64
	Root      tlog.Hash
}

const (
	checkpointOrigin = "govlint/ledger/v1/"
	checkpointLines  = 3
)

var errNotCheckpoint = errors.New("not a checkpoint: expected the three lines that govlint ledger checkpoint prints")

// String returns three lines: the origin, the size and the root hash.
func (c Checkpoint) String() string {
	return fmt.Sprintf("%s%s\n%d\n%s\n", checkpointOrigin, c.Workspace, c.Size, c.Root)
}

// ParseCheckpoints reads one or more checkpoints, with any white space between their lines.
func ParseCheckpoints(text string) ([]Checkpoint, error) {
	lines := strings.Fields(text)
	if len(lines) == 0 || len(lines)%checkpointLines != 0 {
		return nil, errNotCheckpoint
	}
	var checkpoints []Checkpoint
	for group := range slices.Chunk(lines, checkpointLines) {
		checkpoint, err := parseCheckpoint(group[0], group[1], group[2])
		if err != nil {
			return nil, err
		}
		checkpoints = append(checkpoints, checkpoint)
	}
	return checkpoints, nil
}

func parseCheckpoint(originLine, sizeLine, rootLine string) (Checkpoint, error) {
	workspace, ok := strings.CutPrefix(originLine, checkpointOrigin)
	if !ok {
		return Checkpoint{}, errNotCheckpoint
	}
	size, err := strconv.ParseInt(sizeLine, 10, 64)
	if err != nil || size < 0 {
		return Checkpoint{}, errNotCheckpoint
	}
	root, err := tlog.ParseHash(rootLine)
	if err != nil {
		return Checkpoint{}, errNotCheckpoint
	}
	return Checkpoint{Workspace: workspace, Size: size, Root: root}, nil
}
