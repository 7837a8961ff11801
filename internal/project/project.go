// Package project loads a folder's config, catalog and policies into a publication.
package project

import (
	"io/fs"
	"time"

	"github.com/govlint/govlint/internal/catalogfile"
	"github.com/govlint/govlint/internal/source"
	"github.com/govlint/govlint/parser"
	"github.com/govlint/govlint/resolve"
	"github.com/govlint/govlint/verdict"
)

// A Project is a loaded folder.
type Project struct {
	Config Config
	// Dialect, Database and Schema are settled from the options, the config, dbt and the catalog.
	Dialect parser.Dialect
	// DialectAssumed is set when nothing named a dialect.
	DialectAssumed   bool
	Database, Schema string
	// Catalog holds what the files define. Resolve SQL with Publication.Catalog, which adds what policies declare.
	Catalog     *resolve.Catalog
	Collections []verdict.Collection
	CustomTypes []catalogfile.CustomType
	// CatalogFiles are the paths of the catalog's YAML and DDL.
	CatalogFiles []string
	PolicyFiles  []source.File
	Publication  *verdict.Publication
	// DefaultPolicy is set when the project has no policies and the embedded one stands in.
	DefaultPolicy bool
	// Warnings are to be shown, and stop nothing.
	Warnings []*source.Error
}

// Options override what a project's files say.
type Options struct {
	// Dialect is a dialect's name.
	Dialect, Database, Schema string
	// Catalog, if not empty, replaces the project's catalog files: YAML, or DDL for paths that end in .sql.
	Catalog []source.File
	// DefaultPolicy asks for the embedded policy when the project has none.
	DefaultPolicy bool
	// CacheDir is where a big catalog may be kept in compiled form. Empty means nowhere.
	CacheDir string
}

// Find returns the nearest folder from dir upward that has govlint.yaml, catalog.yaml or dbt_project.yml.
func Find(dir string) (string, bool) { return "", false }

// Dir returns a folder as a file system that, unlike os.DirFS, lets a config name paths above it.
func Dir(dir string) fs.FS { return nil }

// Load reads the project at the root of fsys. A nil fsys is a project without files.
// Mistakes in the files come back as *source.Error values, joined.
func Load(fsys fs.FS, opts Options) (*Project, error) { return &Project{}, nil }

// UserCacheDir returns the value of Options.CacheDir for this user.
func UserCacheDir() string { return "" }

// Now returns the clock, or GOVLINT_NOW if that is set.
func Now() (time.Time, error) { return time.Now(), nil }

// A Snapshot holds all that a publication is compiled from. Equal inputs encode to equal bytes.
type Snapshot struct {
	Version     int                      `json:"version"`
	Dialect     string                   `json:"dialect"`
	Database    string                   `json:"database,omitempty"`
	Schema      string                   `json:"schema,omitempty"`
	Policies    []source.File            `json:"policies,omitempty"`
	Tables      []*resolve.Table         `json:"tables,omitempty"`
	Collections []verdict.Collection     `json:"collections,omitempty"`
	CustomTypes []catalogfile.CustomType `json:"custom_types,omitempty"`
}

// Snapshot returns the project's inputs. The embedded policy is never among them.
func (p *Project) Snapshot() *Snapshot { return &Snapshot{} }

// Encode returns the bytes to store.
func (s *Snapshot) Encode() ([]byte, error) { return nil, nil }

// DecodeSnapshot reads what Encode wrote, in this release or an earlier one.
func DecodeSnapshot(data []byte) (*Snapshot, error) { return &Snapshot{}, nil }

// SnapshotID returns the publication id, a UUID, of an encoded snapshot.
func SnapshotID(data []byte) string { return "" }

// WithPolicy returns a copy in which the file at path has the given text. Empty text removes the file.
func (s *Snapshot) WithPolicy(path, text string) *Snapshot { return s }

// Compile rebuilds the project, without its Config, as the publication id: SnapshotID's, or any for a trial.
func (s *Snapshot) Compile(id string) (*Project, error) { return &Project{}, nil }
