// Package ledger defines the append-only record of every decision and change: its records, the
// Merkle tree that makes an alteration visible, checkpoints, and the export formats.
//
// It touches no database. Package store keeps the records and searches them.
package ledger

import (
	"bytes"
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/govlint/govlint/internal/sql/resolver"
)

// RecordFormat is the version of a record's JSON.
const RecordFormat = 1

// A Kind is what a record is about.
type Kind string

// The kinds of record.
const (
	// KindAuthorization is an answer of the tool authorize_use.
	KindAuthorization Kind = "authorization"
	// KindValidation is an answer of the tool validate_query_context.
	KindValidation Kind = "validation"
	// KindAction is a change of state, such as a release, a new token or a granted request.
	KindAction Kind = "action"
)

// An Asset is a table or, if Column is set, a column.
type Asset struct {
	Database string `json:"database"`
	Schema   string `json:"schema"`
	Table    string `json:"table"`
	Column   string `json:"column,omitempty"`
}

// AssetOf names a table or a column as the tools do. A database or a schema without a name is "default".
func AssetOf(ref resolver.Ref) Asset {
	return Asset{Database: cmp.Or(ref.Database, "default"), Schema: cmp.Or(ref.Schema, "default"), Table: ref.Table, Column: ref.Column}
}

// Overlaps reports whether two assets have a column in common. A table, or a star, has all of them.
func (a Asset) Overlaps(b Asset) bool {
	isAll := func(column string) bool { return column == "" || column == resolver.AnyColumn }
	return strings.EqualFold(a.TableName(), b.TableName()) && (isAll(a.Column) || isAll(b.Column) || strings.EqualFold(a.Column, b.Column))
}

// String returns the asset's full name, with dots between its parts.
func (a Asset) String() string {
	if a.Column == "" {
		return a.TableName()
	}
	return a.TableName() + "." + a.Column
}

// TableName returns the full name of the asset's table.
func (a Asset) TableName() string {
	return a.Database + "." + a.Schema + "." + a.Table
}

// A Record is one entry of a workspace's ledger. It never holds SQL, or the words in which an
// agent described a use, because both may contain personal data.
type Record struct {
	// Format, Seq and Workspace are set when the record is appended. Seq counts from 1.
	Format      int       `json:"format"`
	Seq         int64     `json:"seq"`
	Workspace   string    `json:"workspace"`
	Environment string    `json:"environment"`
	ID          string    `json:"id"`
	At          time.Time `json:"at"`
	Kind        Kind      `json:"kind"`
	// Subject is the id of the credential that called. An action has none.
	Subject string `json:"subject,omitempty"`
	// Actor is the name of that credential, or of the person who acted.
	Actor string `json:"actor"`
	// Person is set when a provider vouched for the actor. OnBehalfOf is only what the agent said.
	Person     *Person `json:"person,omitempty"`
	OnBehalfOf string  `json:"on_behalf_of,omitempty"`
	Role       string  `json:"role,omitempty"`
	Purpose    string  `json:"purpose,omitempty"`
	// Outcome is an authorization's decision, a validation's verdict, or what an action did.
	// An answer with neither a decision nor a verdict has its state here.
	Outcome string `json:"outcome"`
	// Result is what a decision came to, and Reason says why in the policies' words. An action has neither.
	Result      Result  `json:"result,omitempty"`
	Reason      string  `json:"reason,omitempty"`
	Publication string  `json:"publication,omitempty"`
	Assets      []Asset `json:"assets,omitempty"`
	// Reads is set on a query's record.
	Reads []Read `json:"reads,omitempty"`
	// Detail is a JSON object whose shape depends on Kind.
	Detail jsontext.Value `json:"detail,omitempty"`

	// Body is the JSON that was hashed. Only Decode sets it.
	Body []byte `json:"-"`
	// Brief is set by Decode on a decision that was recorded without Result, Reason and Reads. Its
	// Assets have only the columns that a rule was on, and its Result is inferred.
	Brief bool `json:"-"`
}

// An Unnumbered is a record's JSON but for its Seq. That is known only under the ledger's lock, and the rest need not wait for it.
type Unnumbered struct{ before, after []byte }

// Encode returns the JSON that is stored and hashed, once it has its number.
func (r *Record) Encode() (Unnumbered, error) {
	// Its Detail was made by an encoder, so there are no repeated names to look for.
	body, err := json.Marshal(r, jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
	if err != nil {
		return Unnumbered{}, fmt.Errorf("encode record %s: %w", r.ID, err)
	}
	const key = `"seq":` // only a number comes before it
	start := bytes.Index(body, []byte(key)) + len(key)
	return Unnumbered{before: body[:start], after: body[start+bytes.IndexByte(body[start:], ','):]}, nil
}

// AppendNumbered appends the JSON of the record as the ledger's seq-th.
func (u Unnumbered) AppendNumbered(out []byte, seq int64) []byte {
	out = append(out, u.before...)
	out = strconv.AppendInt(out, seq, 10)
	return append(out, u.after...)
}

// Decode reads a stored record.
func Decode(body []byte) (Record, error) {
	var r Record
	err := json.Unmarshal(body, &r)
	if err == nil && r.Kind != KindAction && r.Result == "" {
		r.Brief = true
		r.Result, err = r.inferResult()
	}
	if err != nil {
		return Record{}, fmt.Errorf("a ledger record is damaged (run govlint ledger verify): %w", err)
	}
	r.Body = body
	return r, nil
}

// AssetList returns the full names of the record's tables and columns, with spaces between them.
func (r *Record) AssetList() string {
	names := make([]string, len(r.Assets))
	for i, asset := range r.Assets {
		names[i] = asset.String()
	}
	return strings.Join(names, " ")
}

// An Action is a change of state that is to be recorded. Its JSON is the record's Detail, and
// its other fields go to the record's fields of the same names.
type Action struct {
	Actor       string `json:"-"`
	Environment string `json:"-"`
	// Outcome says what was done, in snake case, such as token_revoked.
	Outcome string  `json:"-"`
	Assets  []Asset `json:"-"`
	// Target is the id or name of what changed.
	Target string `json:"target"`
	Detail string `json:"detail,omitempty"`
}

// Record returns the record of an action that was taken at a given time.
func (a Action) Record(id string, at time.Time) (*Record, error) {
	detail, err := json.Marshal(a)
	if err != nil {
		return nil, err
	}
	return &Record{
		ID:          id,
		At:          at,
		Kind:        KindAction,
		Environment: a.Environment,
		Actor:       a.Actor,
		Outcome:     a.Outcome,
		Assets:      a.Assets,
		Detail:      detail,
	}, nil
}
