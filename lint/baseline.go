package lint

import (
	"context"
	"time"

	"github.com/govlint/govlint/internal/gate/check"
)

// BaselineOptions says how UpdateBaseline changes a baseline.
type BaselineOptions struct {
	// Prune only removes the entries that are no longer needed, and accepts nothing new.
	Prune bool
	// Reason, Owner and Until go on the entries that are added or have expired, and make them waivers.
	// Until is the last day on which they hold.
	Reason, Owner string
	Until         time.Time
}

// A BaselineChange says what UpdateBaseline did to one project's file.
type BaselineChange struct {
	Path                           string
	Added, Removed, Total, Expired int
	// Findings counts the warnings and failures that were checked, as Check does. One may need several entries.
	// Repeats counts those that are left out of it, since they have the cause of another.
	Findings, Repeats int
}

// UpdateBaseline accepts today's warnings and failures, so that Check reports only new ones.
// Entries for files outside opts.Paths are left as they are.
func UpdateBaseline(ctx context.Context, opts Options, how BaselineOptions) ([]BaselineChange, error) {
	made, err := check.UpdateBaseline(ctx, opts.internal(), check.BaselineOptions(how))
	var changes []BaselineChange
	for _, change := range made {
		changes = append(changes, BaselineChange(change))
	}
	return changes, err
}
