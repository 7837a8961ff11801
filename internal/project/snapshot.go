package project

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/govlint/govlint/internal/base/source"
	"github.com/govlint/govlint/internal/govern/binding"
	"github.com/govlint/govlint/internal/govern/catalogfile"
	"github.com/govlint/govlint/internal/govern/evaluator"
	"github.com/govlint/govlint/internal/govern/policy"
	"github.com/govlint/govlint/internal/sql/resolver"
	"github.com/govlint/govlint/parser"
)

// snapshotVersion rises when a release could misread a snapshot. Stored snapshots of every version must stay readable.
// Format 2 has the tables that scripts create or fill. A snapshot without any stays in format 1.
const snapshotVersion = 2

// A Snapshot holds all that a publication is compiled from. Equal inputs encode to equal bytes.
type Snapshot struct {
	Version     int                      `json:"version"`
	Dialect     string                   `json:"dialect"`
	Database    string                   `json:"database,omitempty"`
	Schema      string                   `json:"schema,omitempty"`
	Policies    []source.File            `json:"policies,omitempty"`
	Tables      []*resolver.Table        `json:"tables,omitempty"`
	Routines    []*resolver.Routine      `json:"routines,omitempty"`
	Collections []evaluator.Collection   `json:"collections,omitempty"`
	CustomTypes []catalogfile.CustomType `json:"custom_types,omitempty"`
	Audiences   []Audience               `json:"audiences,omitempty"`
}

// Snapshot returns the project's inputs. The embedded policy is never among them.
func (p *Project) Snapshot() *Snapshot {
	s := &Snapshot{
		Version: 1, Dialect: p.Dialect.String(), Database: p.Database, Schema: p.Schema,
		Policies: slices.Clone(p.PolicyFiles), Tables: p.wholeCatalog().Tables(), Routines: resolver.WithoutSecrets(p.wholeCatalog().Routines()),
		Collections: p.Collections, CustomTypes: p.CustomTypes, Audiences: p.audiences(),
	}
	if slices.ContainsFunc(s.Tables, func(t *resolver.Table) bool { return t.Scripted || t.Filled }) {
		s.Version = snapshotVersion
	}
	slices.SortFunc(s.Policies, byPath)
	// dbt models are added in the order in which they finish.
	slices.SortFunc(s.Tables, func(a, b *resolver.Table) int { return binding.CompareRefs(a.Ref(""), b.Ref("")) })
	return s
}

func byPath(a, b source.File) int { return strings.Compare(a.Path, b.Path) }

// Encode returns the bytes to store.
func (s *Snapshot) Encode() ([]byte, error) { return json.Marshal(s) }

// DecodeSnapshot reads what Encode wrote, in this release or an earlier one.
func DecodeSnapshot(data []byte) (*Snapshot, error) {
	var s Snapshot
	err := json.Unmarshal(data, &s)
	switch {
	case s.Version > snapshotVersion:
		return nil, fmt.Errorf("the publication is in format %d, and this govlint reads up to format %d; upgrade govlint", s.Version, snapshotVersion)
	case err != nil:
		return nil, fmt.Errorf("the stored publication is damaged: %w", err)
	case s.Version < 1 || slices.Contains(s.Tables, nil) || slices.Contains(s.Routines, nil):
		return nil, errors.New("the stored publication is damaged")
	}
	return &s, nil
}

// SnapshotID returns the publication id, a UUID, of an encoded snapshot.
func SnapshotID(data []byte) string { return policy.UUID("publication", string(data)).String() }

// WithPolicy returns a copy in which the file at path has the given text. Empty text removes the file.
func (s *Snapshot) WithPolicy(path, text string) *Snapshot {
	changed := *s
	changed.Policies = slices.DeleteFunc(slices.Clone(s.Policies), func(f source.File) bool { return f.Path == path })
	if text != "" {
		changed.Policies = append(changed.Policies, source.File{Path: path, Text: text})
		slices.SortFunc(changed.Policies, byPath)
	}
	return &changed
}

// Compile rebuilds the project, without its Config, as the publication id: SnapshotID's, or any for a trial.
func (s *Snapshot) Compile(id string) (*Project, error) {
	dialect, err := parser.DialectNamed(s.Dialect)
	if err != nil {
		return nil, err
	}
	policies, err := parsePolicies(s.Policies)
	if err != nil {
		return nil, err
	}
	p := &Project{
		Dialect: dialect, Database: s.Database, Schema: s.Schema, PolicyFiles: s.Policies,
		Catalog: resolver.NewCatalog(s.Tables...), Collections: s.Collections, CustomTypes: s.CustomTypes,
	}
	p.Catalog.AddRoutines(s.Routines...)
	opts := p.compileOptions()
	opts.ID = id
	p.Publication, err = evaluator.Compile(slices.Concat(policies...), opts)
	if err != nil {
		return nil, err
	}
	p.Warnings = p.Publication.Warnings()
	return p, nil
}
