package introspect

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/govlint/govlint/internal/base/source"
	"github.com/govlint/govlint/internal/sql/resolver"
)

type dbtCatalog struct {
	Metadata struct {
		Version string `json:"dbt_schema_version"`
	}
	Nodes, Sources map[string]dbtRelation
}

type dbtRelation struct {
	Metadata struct{ Database, Schema, Name, Comment string }
	Columns  map[string]dbtColumn
}

type dbtColumn struct {
	Name, Type, Comment string
	Index               int
}

func (b *builder) readDBT(file source.File) error {
	var c dbtCatalog
	if err := json.Unmarshal([]byte(file.Text), &c); err != nil {
		return fmt.Errorf("%s is not dbt's catalog.json: %w", file.Path, err)
	}
	if version := c.Metadata.Version; version != "" && !strings.Contains(version, "/catalog/") || c.Nodes == nil && c.Sources == nil {
		return fmt.Errorf("%s is not dbt's catalog.json; dbt docs generate writes that to the target folder", file.Path)
	}
	models := 0
	for _, relations := range []map[string]dbtRelation{c.Sources, c.Nodes} {
		for _, id := range slices.Sorted(maps.Keys(relations)) {
			built := !strings.HasPrefix(id, "source.") && !strings.HasPrefix(id, "seed.")
			if built {
				models++
			}
			if relations[id].Metadata.Name == "" {
				return fmt.Errorf("%s is not dbt's catalog.json: %s has no metadata.name", file.Path, id)
			} else if !built || !b.opts.SourcesOnly {
				b.addRelation(relations[id])
			}
		}
	}
	if models > 0 && b.opts.SourcesOnly {
		b.warn("only sources and seeds are imported: govlint works out this project's models from their SQL")
	} else if models > 0 {
		b.warn("catalog.json has no lineage, so rules do not follow values into its models; run govlint in the dbt project for that")
	}
	return nil
}

func (b *builder) addRelation(r dbtRelation) {
	t := b.table(cmp.Or(r.Metadata.Database, b.opts.Database), cmp.Or(r.Metadata.Schema, b.opts.Schema), r.Metadata.Name)
	t.Description = r.Metadata.Comment
	keys := slices.Sorted(maps.Keys(r.Columns))
	slices.SortStableFunc(keys, func(x, y string) int { return cmp.Compare(r.Columns[x].Index, r.Columns[y].Index) })
	for _, key := range keys {
		// BigQuery lists the fields of a struct too.
		if outer, _, nested := strings.Cut(key, "."); !nested || r.Columns[outer].Name == "" {
			c := r.Columns[key]
			t.Columns = append(t.Columns, resolver.Column{Name: cmp.Or(c.Name, key), Type: c.Type, Description: c.Comment})
		}
	}
}
