package author

import (
	"context"
	"fmt"
	"strings"

	"github.com/govlint/govlint/internal/service/store"
	"github.com/govlint/govlint/internal/service/tool"
)

type sampleInput struct {
	AtRevision
	Name    string `json:"name" len:"1,100" pattern:"^[A-Za-z0-9][A-Za-z0-9 _.-]*$" doc:"It replaces any sample of this name."`
	SQL     string `json:"sql" len:"1," doc:"Up to 64 KiB. It is never run, and never returned."`
	Role    string `json:"role,omitzero" len:"1,64" doc:"Who runs it."`
	Purpose string `json:"purpose_key,omitzero" len:"1,255" pattern:"^[a-z0-9_]+\\.[a-z0-9_]+$"`
	Expect  string `json:"expect,omitzero" enum:"pass,warn,fail" doc:"Makes it a test: the verdict that it must get under the draft."`
	Keyed
}

type sampled struct {
	Written
	Sample
	Revision int   `json:"revision"`
	Draft    State `json:"draft"`
}

// A Sample describes stored SQL without showing it.
type Sample struct {
	Name  string `json:"name"`
	Hash  string `json:"sample_hash"`
	Bytes int    `json:"bytes"`
}

func sampleOf(s store.Sample) Sample {
	return Sample{fromDraft.name("sample", s.Name), digest([]byte(s.SQL)), len(s.SQL)}
}

func putSample(ctx context.Context, call *tool.Call, in *sampleInput) (*sampled, error) {
	switch {
	case len(in.SQL) > maxSample:
		return nil, refuse(payloadTooLarge, "A sample may have %d KiB of SQL.", maxSample>>10)
	case strings.ContainsRune(in.SQL, 0):
		return nil, refuse(validationError, "The SQL holds a NUL character.")
	case store.CheckRole(in.Role) != nil:
		return nil, refuse(validationError, "The role must be one printable line.")
	}
	sample := store.Sample{Name: in.Name, SQL: strings.TrimPrefix(in.SQL, "\uFEFF"), Role: in.Role, Purpose: in.Purpose, Expect: in.Expect}
	write := func(tx *store.Tx) (*sampled, error) {
		d, err := own(ctx, &tx.Reader, call, in.DraftID, in.Expected)
		if err != nil {
			return nil, err
		}
		if err := tx.PutSample(ctx, d.ID, sample); err != nil {
			return nil, err
		}
		all, err := tx.Samples(ctx, d.ID)
		if err != nil {
			return nil, err
		} else if len(all) > maxSamples {
			return nil, refuse(payloadTooLarge, "A draft may have %d samples. Replace one, by using its name.", maxSamples)
		}
		state, err := revise(ctx, tx, call, &d, "draft_updated", fmt.Sprintf("sample %q", in.Name))
		return &sampled{Sample: sampleOf(sample), Revision: d.Revision, Draft: state}, err
	}
	return once(ctx, call, "put_sample", in, func() (commit[sampled], error) { return write, nil })
}
