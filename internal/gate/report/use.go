package report

import "iter"

// A Usage tells one use from others with the same Key, so that a baseline covers only those that it saw.
type Usage struct {
	// In says what the statement does with the data, as in "select" or "insert:audit_log". It is empty for a dbt model.
	In string
	// Digest is that of the statement's words, or of the model's.
	Digest string
}

// A Follower is a leak in a dbt model that is left out because a model upstream is reported for it.
// It is reported itself if that one is accepted by a baseline that did not see this one.
type Follower struct {
	Finding
	// Leader is the key of the finding upstream, which has the same rule.
	Leader Key
}

// Places yields each place of a finding with its key, and then the keys that it covers.
func Places(f *Finding) iter.Seq2[Location, Key] {
	return func(yield func(Location, Key) bool) {
		if !yield(f.Location, f.Key) {
			return
		}
		for _, place := range f.Also {
			if !yield(place.Location, f.keyAt(place)) {
				return
			}
		}
		for _, key := range f.Covers {
			if !yield(f.Location, key) {
				return
			}
		}
	}
}
