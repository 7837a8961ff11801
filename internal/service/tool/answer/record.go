package answer

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/govlint/govlint/internal/base/prose"
	"github.com/govlint/govlint/internal/base/source"
	"github.com/govlint/govlint/internal/base/version"
	"github.com/govlint/govlint/internal/govern/evaluator"
	"github.com/govlint/govlint/internal/service/ledger"
	"github.com/govlint/govlint/internal/service/release"
	"github.com/govlint/govlint/internal/service/tool"
)

// A Detail is what a ledger record keeps of an authorization or a validation,
// beside the record's own fields. It is a stored format: keys are only ever added.
type Detail struct {
	State       evaluator.State `json:"state"`
	Code        string          `json:"reason_code,omitzero"`
	ActorKind   string          `json:"actor_kind"`
	Evaluator   string          `json:"evaluator"`
	PublishedAt time.Time       `json:"published_at,omitzero"`
	// Scenario is the one that was evaluated, and Asked the key that the call gave, if any.
	Scenario     string `json:"scenario,omitzero"`
	Asked        string `json:"asked_scenario,omitzero"`
	Operation    string `json:"operation,omitzero"`
	System       string `json:"destination_system,omitzero"`
	Jurisdiction string `json:"destination_jurisdiction,omitzero"`
	Consumer     string `json:"consumer_jurisdiction,omitzero"`
	AsOf         string `json:"as_of,omitzero"`
	// Cited holds decision ids, in rank order.
	Cited      []string `json:"cited,omitzero"`
	Exceptions []string `json:"exceptions,omitzero"`

	Statement   string           `json:"statement_kind,omitzero"`
	Fingerprint string           `json:"fingerprint,omitzero"`
	Findings    []FindingSummary `json:"findings,omitzero"`
	QueryDetail
}

// DetailOf reads the detail of an authorization's or a validation's record.
func DetailOf(record *ledger.Record) (d Detail, err error) {
	err = json.Unmarshal(record.Detail, &d)
	return d, err
}

func newDetail(call *tool.Call, in *Situation, status evaluator.Status, scenario string) *Detail {
	d := &Detail{
		State: status.State, Code: status.Code, ActorKind: call.Kind, Evaluator: prose.Clip(version.String(), 64), PublishedAt: call.Published.At,
		Scenario: scenario, Asked: in.Scenario, Operation: in.Operation, Consumer: in.Consumer,
	}
	if in.Destination != nil {
		d.System = in.Destination.System
		d.Jurisdiction = in.Destination.Jurisdiction
	}
	if in.Access != nil {
		d.AsOf = in.Access.AsOf
	}
	return d
}

// situation gives back the inputs that the record keeps.
func (d *Detail) situation(record *ledger.Record) Situation {
	in := Situation{Scenario: d.Asked, Purpose: record.Purpose, Operation: d.Operation, Consumer: d.Consumer, Destination: &Destination{d.System, d.Jurisdiction}}
	if d.AsOf != "" {
		in.Access = &AccessTime{d.AsOf}
	}
	return in
}

func newRecord(call *tool.Call, id string, kind ledger.Kind, in *Situation, outcome string, d *Detail) (*ledger.Record, error) {
	detail, err := json.Marshal(d, jsontext.AllowInvalidUTF8(true))
	outcome = cmp.Or(outcome, string(d.State))
	return &ledger.Record{
		Workspace:   call.Workspace,
		Environment: call.Environment,
		ID:          id,
		At:          call.Now,
		Kind:        kind,
		Subject:     call.Subject,
		Actor:       call.Name,
		Person:      call.Person,
		OnBehalfOf:  orEmpty(in.OnBehalfOf),
		Role:        call.Role,
		Purpose:     in.Purpose,
		Outcome:     outcome,
		Result:      ledger.ResultOf(outcome, len(d.Exceptions)),
		Publication: call.Published.ID,
		Detail:      detail,
	}, err
}

func authorizationRecord(call *tool.Call, id string, in *Situation, a *evaluator.Authorization, decided *Decided) (*ledger.Record, error) {
	d := newDetail(call, in, a.Status, a.Scenario)
	for i := range decided.Instructions {
		d.Cited = append(d.Cited, decided.Instructions[i].ID)
	}
	for _, e := range decided.Exceptions {
		d.Exceptions = append(d.Exceptions, e.ID)
	}
	record, err := newRecord(call, id, ledger.KindAuthorization, in, a.Decision.String(), d)
	record.Assets = append([]ledger.Asset{ledger.AssetOf(a.Asset)}, sourcesOf(call.Published.Publication.Catalog(), a.Asset)...)
	record.Reason = cmp.Or(a.Reason, a.Message)
	if a.CanProceed && len(d.Exceptions) > 0 { // an exception leaves the decision as it was
		record.Result = ledger.AllowedByException
	}
	return record, err
}

func validationRecord(call *tool.Call, in *QueryInput, p *Preview, query QueryDetail, exceptions []string) (*ledger.Record, error) {
	d := newDetail(call, &in.Situation, p.Status, p.Result.Scenario)
	d.QueryDetail = query
	d.Exceptions = exceptions
	if len(p.Result.Statements) > 0 {
		d.Statement = p.Result.Statements[0].Kind
	}
	var asOf string
	if in.Access != nil { // one instant has many spellings
		asOf = source.FormatTime(in.context("", "", call.Now).AsOf)
	}
	envelope, err := json.Marshal([]string{in.SQL, cmp.Or(d.Scenario, d.Asked), in.Purpose, call.Role, d.Operation, d.System, d.Jurisdiction, d.Consumer, asOf})
	if err != nil {
		return nil, err
	}
	sum := sha256.Sum256(envelope)
	d.Fingerprint = "sha256:" + hex.EncodeToString(sum[:])
	assets := make([]ledger.Asset, len(p.Findings))
	for i := range p.Findings {
		f := &p.Findings[i]
		d.Findings = append(d.Findings, f.FindingSummary)
		assets[i] = f.Ref.Asset()
		if f.Ref.Column == nil { // a table's finding cites its columns' rows too
			for j := range f.Instructions {
				d.Cited = append(d.Cited, f.Instructions[j].ID)
			}
		}
	}
	record, err := newRecord(call, p.ID, ledger.KindValidation, &in.Situation, p.Verdict, d)
	record.Assets = assets
	RecordReads(record, call.Published.Publication.Catalog(), p.Result)
	if p.State == evaluator.NotEnough {
		record.Reason = p.Message
	}
	return record, err
}

// Reason words an authorization whose record is brief, from the publication that gave it.
// It is empty for other records, and if this build would decide otherwise.
func Reason(s *release.Compiled, record *ledger.Record, d *Detail) string {
	if record.Kind != ledger.KindAuthorization {
		return ""
	}
	in := d.situation(record)
	in.Scenario = cmp.Or(d.Scenario, d.Asked)
	a, err := s.Publication.Authorize(AssetRef(record.Assets[0]).ref(), in.context("", record.Role, record.At))
	if err != nil || cmp.Or(a.Decision.String(), string(a.State)) != record.Outcome {
		return ""
	}
	return cmp.Or(a.Reason, a.Message)
}
