package answer

import (
	"cmp"
	"errors"
	"slices"
	"time"

	"github.com/govlint/govlint/internal/govern/evaluator"
	"github.com/govlint/govlint/internal/service/ledger"
	"github.com/govlint/govlint/internal/service/release"
	"github.com/govlint/govlint/internal/service/store"
)

// An Obstacle is what a publication holds against the use that an access request asks for.
type Obstacle struct {
	// Blocked is false if the use needs no exception, and Waivable is set if one would allow it.
	Blocked, Waivable bool
	Reason            string
}

// Reconsider judges an access request by a publication. record is the decision that the request cites.
func Reconsider(s *release.Compiled, request *store.Request, record *ledger.Record, now time.Time) (Obstacle, error) {
	byQuery := record.Kind == ledger.KindValidation
	a, _, err := askAgain(s, record, request.Scope, now)
	if errors.Is(err, evaluator.ErrAssetNotFound) {
		return Obstacle{Blocked: true, Reason: "The catalog no longer has " + request.Scope.Asset.String() + "."}, nil
	}
	if err != nil {
		return Obstacle{}, err
	}
	// A query may avoid or meet the rules that an exception cannot lift, but for a denial.
	liftsSome := slices.ContainsFunc(a.Citations, func(c evaluator.Citation) bool { return c.Waivable() })
	waivable := a.Waivable || byQuery && liftsSome && a.Decision != evaluator.Deny
	return Obstacle{Blocked: a.Blocked, Waivable: waivable, Reason: cmp.Or(a.Reason, a.Message)}, nil
}
