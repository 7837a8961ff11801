package access

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/govlint/govlint/internal/service/ledger"
)

// A Caller is someone who asked about the asset, and one answer that they got, however often.
type Caller struct {
	callerKey
	Person *ledger.Person `json:"person,omitempty"`
	// Uses are those of the queries. A question to authorize_use has none.
	Uses  []string  `json:"uses,omitempty"`
	Count int       `json:"count"`
	First time.Time `json:"first"`
	Last  time.Time `json:"last"`
	// LastRecord is the id of the newest of its records.
	LastRecord string `json:"last_record"`
}

type callerKey struct {
	Environment string `json:"environment"`
	Subject     string `json:"subject"`
	Actor       string `json:"actor"`
	OnBehalfOf  string `json:"on_behalf_of,omitempty"`
	Role        string `json:"role"`
	Purpose     string `json:"purpose,omitempty"`
	// Tool is the one that was called. Only run_query returns rows.
	Tool   string        `json:"tool"`
	Result ledger.Result `json:"result"`
	Reason string        `json:"reason"`
}

func (q *inquiry) findCallers(ctx context.Context) error {
	callers := map[callerKey]*Caller{}
	own := ledger.AssetOf(q.report.Asset)
	if err := q.scan(ctx, own, callers); err != nil {
		return err
	}
	for parent := range q.parents {
		if err := q.scan(ctx, ledger.AssetOf(parent), callers); err != nil {
			return err
		}
	}
	for _, caller := range callers {
		slices.Sort(caller.Uses)
		q.report.Callers = append(q.report.Callers, *caller)
	}
	slices.SortFunc(q.report.Callers, func(a, b Caller) int {
		byResult := cmp.Compare(slices.Index(ledger.Results(), a.Result), slices.Index(ledger.Results(), b.Result))
		return cmp.Or(byResult, cmp.Compare(a.Actor, b.Actor), a.First.Compare(b.First), cmp.Compare(a.LastRecord, b.LastRecord))
	})
	return nil
}

// scan counts the decisions about the asset under one of its names. It searches by table, since a
// question about the whole table, or a star, bears on the column without naming it.
func (q *inquiry) scan(ctx context.Context, asset ledger.Asset, callers map[callerKey]*Caller) error {
	filter := ledger.Filter{Workspace: q.Workspace, Environment: q.Environment, Asset: asset.TableName(), Since: q.Since, Until: q.Until, OldestFirst: true}
	inParent := asset != ledger.AssetOf(q.report.Asset)
	for record, err := range q.store.ScanRecords(ctx, filter) {
		if err != nil {
			return err
		}
		describes := record.Kind == ledger.KindValidation && !record.Brief && len(record.Reads) == 0
		if record.Kind == ledger.KindAction || describes || inParent && q.isOfAPartition(&record, asset) {
			continue
		}
		reads := slices.DeleteFunc(slices.Clone(record.Reads), func(read ledger.Read) bool { return !isRead(read.Asset, asset) })
		switch {
		case len(reads) > 0 || names(&record, asset):
			count(callers, &record, reads)
		case record.Brief && record.Kind == ledger.KindValidation:
			q.report.Brief++
		}
	}
	return nil
}

// isOfAPartition reports whether a record is under a parent table only because it read a partition.
// It is then another partition's, or has been counted already.
func (q *inquiry) isOfAPartition(record *ledger.Record, parent ledger.Asset) bool {
	own := ledger.AssetOf(q.report.Asset)
	if slices.ContainsFunc(record.Assets, func(a ledger.Asset) bool { return isRead(a, own) }) {
		return true
	}
	reads := slices.DeleteFunc(slices.Clone(record.Reads), func(read ledger.Read) bool { return !isRead(read.Asset, parent) })
	return len(reads) > 0 && !slices.ContainsFunc(reads, func(read ledger.Read) bool { return !read.InPartition })
}

// isRead reports whether a read is of the asset. Counting a table's rows reads none of its columns.
func isRead(read, asset ledger.Asset) bool {
	return read.Overlaps(asset) && (read.Column != "" || asset.Column == "")
}

// names reports whether a record lists the asset or, for an authorization, asks about its whole table.
func names(record *ledger.Record, asset ledger.Asset) bool {
	return slices.ContainsFunc(record.Assets, func(listed ledger.Asset) bool {
		return isRead(listed, asset) || record.Kind == ledger.KindAuthorization && listed.Overlaps(asset)
	})
}

func count(callers map[callerKey]*Caller, record *ledger.Record, reads []ledger.Read) {
	key := callerKey{
		Environment: record.Environment,
		Subject:     record.Subject,
		Actor:       record.Actor,
		OnBehalfOf:  record.OnBehalfOf,
		Role:        record.Role,
		Purpose:     record.Purpose,
		Tool:        record.Tool(),
		Result:      record.Result,
		Reason:      record.Reason,
	}
	if key.Reason == "" && len(reads) == 1 {
		key.Reason = reads[0].Reason
	}
	caller := callers[key]
	if caller == nil {
		caller = &Caller{callerKey: key, Person: record.Person, First: record.At}
		callers[key] = caller
	}
	caller.Count++
	if record.At.Before(caller.First) {
		caller.First = record.At
	}
	if !record.At.Before(caller.Last) {
		caller.Last = record.At
		caller.LastRecord = record.ID
	}
	for _, read := range reads {
		for _, use := range read.Uses {
			if !slices.Contains(caller.Uses, use) {
				caller.Uses = append(caller.Uses, use)
			}
		}
	}
}
