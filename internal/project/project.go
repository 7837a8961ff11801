// Package project loads a folder's config, catalog and policies into a publication.
package project

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/govlint/govlint/internal/base/source"
	"github.com/govlint/govlint/internal/base/yamlfile"
	"github.com/govlint/govlint/internal/frontend"
	"github.com/govlint/govlint/internal/frontend/dbt"
	"github.com/govlint/govlint/internal/frontend/dbt/reader"
	"github.com/govlint/govlint/internal/govern/catalogfile"
	"github.com/govlint/govlint/internal/govern/engine"
	"github.com/govlint/govlint/internal/govern/evaluator"
	"github.com/govlint/govlint/internal/govern/link"
	"github.com/govlint/govlint/internal/sql/resolver"
	"github.com/govlint/govlint/parser"
)

// A Project is a loaded folder.
type Project struct {
	Config Config
	// ConfigFile is the path of govlint.yaml, or "" if there is none.
	ConfigFile string
	// Dialect, Database and Schema are settled from the options, the config, dbt and the catalog.
	Dialect parser.Dialect
	// DialectAssumed is set when nothing named a dialect.
	DialectAssumed   bool
	Database, Schema string
	// Catalog holds what the catalog's files and the models define. Resolve SQL with
	// Publication.Catalog, which adds what scripts create and fill, and what policies declare.
	Catalog     *resolver.Catalog
	Collections []evaluator.Collection
	CustomTypes []catalogfile.CustomType
	// CatalogFiles are the paths of the catalog's YAML and DDL.
	CatalogFiles []string
	// ScriptFiles are the paths of the files that were searched for SQL which creates or fills a table.
	ScriptFiles []string
	PolicyFiles []source.File
	Publication *evaluator.Publication
	// Frontends read the project's files.
	Frontends frontend.List
	// Framework is the one among them that builds models, or nil.
	Framework frontend.Framework
	// DBT has the models of dbt, Dataform and SQLMesh, here and in the folders below. It is nil if there are none.
	DBT *dbt.Graph
	// Tool builds the models in the project's own folder. It is empty if there are none, or only further down.
	Tool reader.Tool
	// Unloaded says, by folder, why a project of models further down could not be read.
	Unloaded map[string]error
	// DefaultPolicy is set when the project has no policies and the embedded one stands in.
	DefaultPolicy bool
	// Warnings are to be shown, and stop nothing.
	Warnings []*source.Error

	// documents has an entry for each of ScriptFiles, which may be empty.
	documents []document
	// linked is nil if no scripts were asked for.
	linked         *link.Result
	skipCrossCheck bool
	// dialectFlag is set when an option names the dialect, and guesser when nothing does.
	dialectFlag bool
	guesser     *guesser
	configDoc   yamlfile.Document
	// gateFaults stop a check, and not the tools, which have answers of their own for such policies.
	gateFaults []*source.Error
	// indexing is nil unless the project may be asked for an index, and focus is nil unless it was loaded in part.
	indexing *indexing
	focus    *focus
	// scriptIndexing and scriptFocus are the same for scripts.
	scriptIndexing *scriptIndexing
	scriptFocus    *ScriptFocus
}

// Engine returns what reads and judges the project's SQL.
func (p *Project) Engine() engine.Engine {
	settings := engine.Settings{Dialect: p.Dialect, Database: p.Database, Schema: p.Schema, SkipCrossCheck: p.skipCrossCheck}
	if p.Publication == nil {
		return engine.WithoutPolicies(p.Catalog, settings)
	}
	return engine.New(p.Publication, settings)
}

// Options override what a project's files say.
type Options struct {
	// Dialect is a dialect's name.
	Dialect, Database, Schema string
	// Catalog, if not empty, replaces the project's catalog files: YAML, or DDL for paths that end in .sql.
	Catalog []source.File
	// DefaultPolicy asks for the embedded policy: for all columns when the project has no
	// policies, and otherwise for the unreviewed ones that none of them guards.
	DefaultPolicy bool
	// WritesNames is for a command that stores the names of tables, which must then be those that policies will see.
	WritesNames bool
	// SkipCrossCheck leaves out the second parse, by PostgreSQL's or MySQL's own grammar.
	SkipCrossCheck bool
	// SkipPolicies loads only the config and the catalog. The project then has no Publication.
	SkipPolicies bool
	// Lenient makes warnings of the files and names that load, but protect nothing. It is
	// for an earlier commit, which cannot be mended, and for the commands that mend.
	Lenient bool
	// CacheDir is where a big catalog may be kept in compiled form. Empty means nowhere.
	CacheDir string
	DBT      DBTOptions
	// LocateViews gives the origins of the catalog's views their places in its DDL. The cache holds none, and so is not used.
	LocateViews bool
	// Scripts, if set, lists in order the files whose tables, views and routines are to join the graph. It is given the project as loaded so far.
	Scripts func(*Project) []string
	// ScriptsFS, if set, is where those files are found and read, for a caller that keeps the project while they change.
	ScriptsFS  fs.FS
	Repository Repository
	// Show, if set, turns the name of a file in the project into the one that a message should give.
	Show func(name string) string
	// Rules, if set, is where the config and the policies are read from. The classes, tags and
	// collections of Keep are added to the catalog's. So a change can be held to the rules before it.
	Rules fs.FS
	Keep  *Project
	// Indexed lets the project be asked for its Index.
	Indexed bool
	// IndexScripts lets one without models be asked for its ScriptIndex.
	IndexScripts bool
	// WithoutIndex, if set, is called as soon as the project is known to have no index of either kind.
	WithoutIndex func()
	// ScriptFocus, if set, leaves the scripts outside it unread.
	ScriptFocus *ScriptFocus

	focus *focus
}

// Markers are the files that make a folder a project.
var Markers = []string{"govlint.yaml", "govlint.yml", "catalog.yaml", "catalog.yml", "dbt_project.yml"}

// Find returns the nearest folder from dir upward that has govlint.yaml, catalog.yaml or dbt_project.yml.
func Find(dir string) (string, bool) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return "", false
	}
	for {
		for _, marker := range Markers {
			if info, err := os.Stat(filepath.Join(dir, marker)); err == nil && !info.IsDir() {
				return dir, true
			}
		}
		parent := filepath.Dir(dir)
		if parent == dir {
			return "", false
		}
		dir = parent
	}
}

// UserCacheDir returns the value of Options.CacheDir for this user: GOVLINT_CACHE_DIR, of
// which "off" means none, or else a folder in the system's place for caches.
func UserCacheDir() string {
	switch dir := os.Getenv("GOVLINT_CACHE_DIR"); dir {
	case "off":
		return ""
	case "":
		if dir, err := os.UserCacheDir(); err == nil {
			return filepath.Join(dir, "govlint")
		}
		return ""
	default:
		return dir
	}
}

// Now returns the clock, or GOVLINT_NOW if that is set.
func Now() (time.Time, error) {
	text := os.Getenv("GOVLINT_NOW")
	if text == "" {
		return time.Now().UTC(), nil
	}
	now, err := source.ParseTime(text)
	if err != nil {
		return now, fmt.Errorf("GOVLINT_NOW: %w", err)
	}
	return now, nil
}
