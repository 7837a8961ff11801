package store

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/govlint/govlint/internal/service/ledger"
)

// A record is stored in three tables. The table ledger has its JSON, its hash, and copies of the
// fields that searches filter on. ledger_assets indexes it by table and column, and ledger_hours
// by time.

// Log records an action in the ledger, in the transaction that carries it out.
func (tx *Tx) Log(ctx context.Context, action ledger.Action) error {
	if err := checkName("the actor's name", action.Actor, maxActorName); err != nil {
		return err
	}
	record, err := action.Record(NewID(), tx.Now())
	if err != nil {
		return err
	}
	return tx.appendRecords(ctx, record)
}

const (
	searchColumns     = "workspace, seq, id, recorded_at, kind, environment, subject, actor, role, purpose, outcome, assets, result, on_behalf_of"
	searchColumnCount = 14

	saveTree = "UPDATE workspaces SET ledger_size = $2, ledger_tree = $3 WHERE name = $1"
	markHour = `INSERT INTO ledger_hours (workspace, hour, first_seq, last_seq) VALUES ($1, $2, $3, $4)
		ON CONFLICT (workspace, hour) DO UPDATE SET last_seq = excluded.last_seq`
)

var (
	insertRecords = bulkInsert{target: "ledger (" + searchColumns + ", hash, body)", columns: searchColumnCount + 2}
	insertAssets  = bulkInsert{target: "ledger_assets (workspace, name, seq)", columns: 3}
)

// A preparedRecord has all that is stored of a record, but for its number. Each caller makes
// its own, so that the one goroutine that writes does no more than it must.
type preparedRecord struct {
	*ledger.Record
	body ledger.Unnumbered
	// values are those of searchColumns, and keys those in ledger_assets.
	values []any
	keys   []string
}

// seqColumn is the place of seq in searchColumns.
const seqColumn = 1

func prepareRecord(workspace string, record *ledger.Record) (*preparedRecord, error) {
	record.Format = ledger.RecordFormat
	record.Workspace = workspace
	record.Brief = record.Result == "" && record.Kind != ledger.KindAction
	body, err := record.Encode()
	return &preparedRecord{Record: record, body: body, values: searchValues(record), keys: assetKeys(record)}, err
}

func (tx *Tx) appendRecords(ctx context.Context, records ...*ledger.Record) error {
	prepared := make([]*preparedRecord, len(records))
	for i, record := range records {
		var err error
		prepared[i], err = prepareRecord(tx.Workspace.Name, record)
		if err != nil {
			return err
		}
	}
	return tx.appendPrepared(ctx, prepared)
}

// appendPrepared numbers the records, stores them, and saves the tree that covers them.
func (tx *Tx) appendPrepared(ctx context.Context, records []*preparedRecord) error {
	if len(records) == 0 {
		return nil
	}
	var workspace any = tx.Workspace.Name // made an interface once, and not for each row
	recordValues := make([]any, 0, len(records)*insertRecords.columns)
	assetValues := make([]any, 0, len(records)*len(records[0].keys)*insertAssets.columns)
	hours := hourIndex{}
	var body []byte
	for _, record := range records {
		record.Seq = tx.tree.Size() + 1
		record.values[seqColumn] = record.Seq
		body = record.body.AppendNumbered(body[:0], record.Seq)
		hash, err := tx.tree.Append(body)
		if err != nil {
			return err
		}
		recordValues = append(recordValues, record.values...)
		recordValues = append(recordValues, hash[:], string(body))
		for _, key := range record.keys {
			assetValues = append(assetValues, workspace, key, record.values[seqColumn])
		}
		hours.add(record.Record)
	}
	if err := tx.insert(ctx, insertRecords, recordValues); err != nil {
		return err
	}
	if err := tx.insert(ctx, insertAssets, assetValues); err != nil {
		return err
	}
	for hour, seqs := range hours {
		if err := tx.exec(ctx, markHour, workspace, hour, seqs.first, seqs.last); err != nil {
			return err
		}
	}
	return tx.exec(ctx, saveTree, workspace, tx.tree.Size(), tx.tree.Bytes())
}

// searchValues returns a record's values of searchColumns. The role and the assets are in lower
// case, so that a search finds them in any case.
func searchValues(r *ledger.Record) []any {
	var assets strings.Builder
	for _, asset := range r.Assets {
		if asset.Column != "" { // a column is found under its table too
			assets.WriteString(assetLine(asset.TableName()))
		}
		assets.WriteString(assetLine(asset.String()))
	}
	var result, onBehalfOf string
	if !r.Brief { // a brief record was stored before these had columns
		result = string(r.Result)
		onBehalfOf = fold(r.OnBehalfOf)
	}
	return []any{
		r.Workspace, r.Seq, r.ID, r.At.UnixMilli(), string(r.Kind), r.Environment,
		r.Subject, r.Actor, strings.ToLower(r.Role), r.Purpose, r.Outcome, fold(assets.String()), result, onBehalfOf,
	}
}

// assetLine is a name as the column ledger.assets holds it. With a dot before it and a line break
// after it, the end of a name matches only whole parts: "orders" is not found in "back_orders".
func assetLine(name string) string { return "." + name + "\n" }

// assetKeys returns a record's keys in ledger_assets: "table" and "table.column" for each asset.
func assetKeys(r *ledger.Record) []string {
	var keys []string
	for _, asset := range r.Assets {
		keys = append(keys, indexKey(fold(asset.Table)))
		if asset.Column != "" {
			keys = append(keys, indexKey(fold(asset.Table+"."+asset.Column)))
		}
	}
	slices.Sort(keys)
	return slices.Compact(keys)
}

// maxIndexKey keeps a key, in bytes, within the 2,700 or so that PostgreSQL allows in an index row.
const maxIndexKey = 2000

// indexKey cuts a name to fit an index. A search also compares the whole name, in ledger.assets.
func indexKey(name string) string {
	if len(name) <= maxIndexKey {
		return name
	}
	return strings.ToValidUTF8(name[:maxIndexKey], "") // the cut may have split a character
}

// An hourIndex has the numbers of the first and last record of each hour, as ledger_hours does.
type hourIndex map[int64]seqRange

type seqRange struct{ first, last int64 }

// hourOf numbers the hours since 1970.
func hourOf(t time.Time) int64 {
	const secondsPerHour = 3600
	return t.Unix() / secondsPerHour
}

// add notes a record. Records must be added in the order of their numbers.
func (index hourIndex) add(r *ledger.Record) {
	hour := hourOf(r.At)
	seqs, seen := index[hour]
	if !seen {
		seqs.first = r.Seq
	}
	seqs.last = r.Seq
	index[hour] = seqs
}
