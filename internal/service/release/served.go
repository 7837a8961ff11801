package release

import (
	"sync"
	"time"

	"github.com/govlint/govlint/internal/govern/evaluator"
	"github.com/govlint/govlint/internal/govern/policy"
	"github.com/govlint/govlint/internal/project"
	"github.com/govlint/govlint/internal/service/store"
	"github.com/govlint/govlint/parser"
)

// A Compiled is a publication, compiled. It never changes.
type Compiled struct {
	*project.Project
	// ID is empty for an environment that has no publication yet.
	ID string
	At time.Time
	// Source is what it was compiled from.
	Source *project.Snapshot

	versions   map[*policy.Policy]Version
	parameters sync.Map // of *policy.Instruction to its JSON
}

// Compile builds a stored publication.
func Compile(stored store.StoredPublication) (*Compiled, error) {
	snapshot, err := project.DecodeSnapshot(stored.Snapshot)
	if err != nil {
		return nil, err
	}
	compiled, err := snapshot.Compile(stored.ID)
	if err != nil {
		return nil, err
	}
	s := &Compiled{Project: compiled, ID: stored.ID, At: stored.At, Source: snapshot, versions: map[*policy.Policy]Version{}}
	for _, pol := range compiled.Publication.Policies() {
		s.versions[pol] = versionOf(pol, stored.Versions)
	}
	return s, nil
}

// nothing is what an environment serves until its first release.
var nothing = sync.OnceValues(func() (*Compiled, error) {
	var dialect parser.Dialect
	empty, err := (&project.Snapshot{Version: 1, Dialect: dialect.String()}).Encode()
	if err != nil {
		return nil, err
	}
	return Compile(store.StoredPublication{Snapshot: empty})
})

// Empty reports whether there are no policies.
func (s *Compiled) Empty() bool { return len(s.versions) == 0 }

// CheckPurpose accepts a purpose that a caller can be pinned to. Until there are policies, that
// is any well-formed key but a slip for a standard one, since a policy may yet name it.
func (s *Compiled) CheckPurpose(purpose string) error {
	if s.Empty() && policy.PurposeKey(purpose) && policy.Hint(purpose, policy.Purposes()) == "" {
		return nil
	}
	return s.Publication.Validate(evaluator.Context{Purpose: purpose})
}

// Version returns the version of one of the publication's policies.
func (s *Compiled) Version(pol *policy.Policy) Version { return s.versions[pol] }

// Parameters returns in.Parameters, which it encodes only once.
func (s *Compiled) Parameters(in *policy.Instruction) []byte {
	encoded, ok := s.parameters.Load(in)
	if !ok {
		encoded, _ = s.parameters.LoadOrStore(in, []byte(in.Parameters()))
	}
	return encoded.([]byte)
}
