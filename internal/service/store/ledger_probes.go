package store

import (
	"context"
	"slices"
	"strings"

	"github.com/govlint/govlint/internal/service/ledger"
	"github.com/govlint/govlint/internal/sql/resolver"
)

// A probe is one walk along an index. A search is the union of its probes, since neither engine
// keeps to the order of records across an OR, and would read all that match to sort them.
type probe struct {
	// assetKey is a key of ledger_assets, and assetName the end of the full name that is sought under it.
	assetKey, assetName string
	// condition is on the table ledger, which is l. A ? in it stands for value.
	condition, value string
}

// The indexes that leave out some rows are used only by a query that repeats their condition.
const (
	isBrief      = "l.result = '' AND l.kind <> 'action'"
	hasResult    = "l.result <> '' AND l.result <> 'allowed' AND l.result = ?"
	isOnBehalfOf = "l.on_behalf_of <> '' AND l.on_behalf_of = ?"
)

// probes returns walks that between them reach every record that a filter matches.
func (r *Reader) probes(ctx context.Context, f ledger.Filter) ([]probe, error) {
	switch {
	case f.Asset != "":
		return r.assetProbes(ctx, f.Workspace, fold(f.Asset))
	case f.Actor != "":
		return r.actorProbes(ctx, f.Workspace, fold(f.Actor))
	case f.Result != "" && f.Result != ledger.Allowed: // most are allowed, so that needs no index
		return []probe{{condition: hasResult, value: string(f.Result)}, {condition: isBrief}}, nil
	}
	return []probe{{}}, nil
}

// assetProbes reads a dotted name in each way that it can be meant: "a.b" may be a schema and a
// table, or a table and a column, and "b" may be a table, or a column of any table.
func (r *Reader) assetProbes(ctx context.Context, workspace, name string) ([]probe, error) {
	parts := strings.Split(name, ".")
	last := parts[len(parts)-1]
	probes := []probe{{assetKey: indexKey(last), assetName: name}}
	if len(parts) > 1 {
		return append(probes, columnProbes(parts[:len(parts)-1], last)...), nil
	}
	keys, err := r.distinct(ctx, "ledger_assets", "name", workspace)
	for _, key := range keys {
		if table, found := strings.CutSuffix(key, "."+name); found {
			probes = append(probes, columnProbes([]string{table}, name)...)
		}
	}
	return probes, err
}

// columnProbes finds a column by its name, and behind a star over a table whose columns are not all known.
func columnProbes(table []string, column string) []probe {
	var probes []probe
	for _, name := range []string{column, resolver.AnyColumn} {
		probes = append(probes, probe{
			assetKey:  indexKey(table[len(table)-1] + "." + name),
			assetName: strings.Join(table, ".") + "." + name,
		})
	}
	return probes
}

func (r *Reader) actorProbes(ctx context.Context, workspace, name string) ([]probe, error) {
	probes := []probe{
		{condition: isOnBehalfOf, value: name},
		{condition: isBrief + ` AND l.body LIKE '%"on_behalf_of":%'`},
	}
	actors, err := r.distinct(ctx, "ledger", "actor", workspace)
	for _, actor := range slices.DeleteFunc(actors, func(actor string) bool { return fold(actor) != name }) {
		probes = append(probes, probe{condition: "l.actor = ?", value: actor})
	}
	return probes, err
}

// distinct lists the values of an indexed column. It steps from each value to the next, so its
// cost is that of the values and not of the rows, as SELECT DISTINCT's would be.
func (r *Reader) distinct(ctx context.Context, table, column, workspace string) ([]string, error) {
	least := "SELECT min(" + column + ") FROM " + table + " WHERE workspace = $1"
	query := "WITH RECURSIVE seen (found) AS (" + least + " UNION ALL SELECT (" + least + " AND " + column + ` > seen.found)
		FROM seen WHERE found IS NOT NULL) SELECT found FROM seen WHERE found IS NOT NULL`
	scan := func(row scanner) (string, error) {
		var value string
		err := row.Scan(&value)
		return value, err
	}
	return list(ctx, r, scan, query, workspace)
}
