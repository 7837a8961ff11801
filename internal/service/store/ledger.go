package store

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/mod/sumdb/tlog"
)

// RecordFormat is the version of a record's JSON.
const RecordFormat = 1

// A Kind is what a record is about.
type Kind string

// The kinds of record.
const (
	KindAuthorization Kind = "authorization"
	KindValidation    Kind = "validation"
	// KindAction is a change of state: a release, a token, a request, a grant.
	KindAction Kind = "action"
)

// An Asset is a table or, with Column, a column.
type Asset struct {
	Database string `json:"database"`
	Schema   string `json:"schema"`
	Table    string `json:"table"`
	Column   string `json:"column,omitempty"`
}

func (a Asset) String() string {
	name := a.Database + "." + a.Schema + "." + a.Table
	if a.Column != "" {
		name += "." + a.Column
	}
	return name
}

// A Record is one entry of a workspace's ledger. It never holds SQL or the text of a use.
type Record struct {
	// Format, Seq (from 1) and Workspace are filled in by the append.
	Format int   `json:"format"`
	Seq    int64 `json:"seq"`
	EnvironmentRef
	ID   string    `json:"id"`
	At   time.Time `json:"at"`
	Kind Kind      `json:"kind"`
	// Subject identifies the credential, and Actor names it or the steward.
	Subject    string `json:"subject,omitempty"`
	Actor      string `json:"actor"`
	OnBehalfOf string `json:"on_behalf_of,omitempty"`
	Role       string `json:"role,omitempty"`
	Purpose    string `json:"purpose,omitempty"`
	// Outcome is the decision, the verdict, the state that had neither, or what an action did.
	Outcome     string  `json:"outcome"`
	Publication string  `json:"publication,omitempty"`
	Assets      []Asset `json:"assets,omitempty"`
	// Detail is a JSON object whose shape depends on Kind.
	Detail jsontext.Value `json:"detail,omitempty"`

	// Body is the JSON that was hashed, on a record that was read back.
	Body []byte `json:"-"`
}

// An Action is a change to be recorded.
type Action struct {
	Actor       string `json:"-"`
	Environment string `json:"-"`
	// Outcome is a past participle in snake case, such as token_revoked.
	Outcome string  `json:"-"`
	Assets  []Asset `json:"-"`
	// Target is the id or name of what changed.
	Target string `json:"target"`
	Detail string `json:"detail,omitempty"`
}

// Log records an action in the ledger, in the transaction that carries it out.
func (tx *Tx) Log(ctx context.Context, action Action) error {
	if err := checkName("the actor's name", action.Actor, 200); err != nil {
		return err
	}
	detail, err := json.Marshal(action)
	if err != nil {
		return err
	}
	return tx.append(ctx, &Record{ID: NewID(), At: tx.Now(), Kind: KindAction, EnvironmentRef: EnvironmentRef{Environment: action.Environment},
		Actor: action.Actor, Outcome: action.Outcome, Assets: action.Assets, Detail: detail})
}

const searchColumns = "workspace, seq, id, recorded_at, kind, environment, subject, actor, role, purpose, outcome, assets"

// searchValues returns the values of searchColumns. Roles and assets are found in any letter case.
func (r *Record) searchValues() []any {
	var assets strings.Builder
	for _, a := range r.Assets {
		if a.Column != "" { // a column is found under its table too
			assets.WriteString("." + Asset{a.Database, a.Schema, a.Table, ""}.String() + "\n")
		}
		assets.WriteString("." + a.String() + "\n")
	}
	return []any{r.Workspace, r.Seq, r.ID, r.At.UnixMilli(), string(r.Kind), r.Environment, r.Subject, r.Actor,
		strings.ToLower(r.Role), r.Purpose, r.Outcome, fold(assets.String())}
}

func fold(name string) string { return storable(strings.ToLower(name)) }

// indexed cuts a name to what PostgreSQL's indexes take, about 2700 bytes a row. A search then compares the whole name.
func indexed(name string) string {
	const longest = 2000
	return strings.ToValidUTF8(name[:min(len(name), longest)], "")
}

// assetNames returns the record's keys in ledger_assets.
func (r *Record) assetNames() []string {
	var names []string
	for _, a := range r.Assets {
		names = append(names, indexed(fold(a.Table)))
		if a.Column != "" {
			names = append(names, indexed(fold(a.Table+"."+a.Column)))
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func hourOf(t time.Time) int64 { return t.Unix() / 3600 }

// A span holds the numbers of an hour's first and last records.
type span struct{ first, last int64 }

func (s span) with(seq int64) span { return span{cmp.Or(s.first, seq), seq} }

var (
	insertRecord = bulkInsert{"ledger (" + searchColumns + ", hash, body)", 14}
	insertAsset  = bulkInsert{"ledger_assets (workspace, name, seq)", 3}
)

const (
	saveTree = "UPDATE workspaces SET ledger_size = $2, ledger_tree = $3 WHERE name = $1"
	markHour = `INSERT INTO ledger_hours (workspace, hour, first_seq, last_seq) VALUES ($1, $2, $3, $4)
		ON CONFLICT (workspace, hour) DO UPDATE SET last_seq = excluded.last_seq`
)

// append adds records and moves the tree's head, under the workspace's lock.
func (tx *Tx) append(ctx context.Context, records ...*Record) error {
	if len(records) == 0 {
		return nil
	}
	workspace := tx.Workspace.Name
	rows := make([]any, 0, len(records)*insertRecord.width)
	var assets []any
	hours := map[int64]span{}
	for _, r := range records {
		r.Format, r.Workspace, r.Seq = RecordFormat, workspace, tx.tree.size+1
		body, err := json.Marshal(r, jsontext.AllowInvalidUTF8(true))
		if err != nil {
			return fmt.Errorf("encode record %s: %w", r.ID, err)
		}
		leaf := tlog.RecordHash(body)
		if err := tx.tree.add(leaf); err != nil {
			return err
		}
		rows = append(append(rows, r.searchValues()...), leaf[:], string(body))
		for _, name := range r.assetNames() {
			assets = append(assets, workspace, name, r.Seq)
		}
		hours[hourOf(r.At)] = hours[hourOf(r.At)].with(r.Seq)
	}
	if err := tx.insert(ctx, insertRecord, rows); err != nil {
		return err
	}
	if err := tx.insert(ctx, insertAsset, assets); err != nil {
		return err
	}
	for hour, s := range hours {
		if err := tx.exec(ctx, markHour, workspace, hour, s.first, s.last); err != nil {
			return err
		}
	}
	return tx.exec(ctx, saveTree, workspace, tx.tree.size, tx.tree.bytes())
}

func scanRecord(row scanner) (r Record, err error) {
	var body []byte
	if err := row.Scan(&body); err != nil {
		return r, err
	}
	if err := json.Unmarshal(body, &r); err != nil {
		return r, fmt.Errorf("a ledger record is damaged (run govlint ledger verify): %w", err)
	}
	r.Body = body
	return r, nil
}

// Record returns one record of a workspace. Whether its subject may see it is the caller's to check.
func (r *Reader) Record(ctx context.Context, workspace, id string) (Record, error) {
	record, err := scanRecord(r.row(ctx, "SELECT body FROM ledger WHERE id = $1 AND workspace = $2", fold(id), workspace))
	return record, missing(err, "record", id)
}
