package answer

import (
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/google/jsonschema-go/jsonschema"

	"github.com/govlint/govlint/internal/govern/evaluator"
	"github.com/govlint/govlint/internal/govern/policy"
	"github.com/govlint/govlint/internal/service/release"
	"github.com/govlint/govlint/internal/service/tool"
	"github.com/govlint/govlint/internal/sql/resolver"
)

const defaultPage = 100

// DiscoverInput narrows the list of governed assets.
type DiscoverInput struct {
	Database      string  `json:"database,omitzero" len:"1,255"`
	Schema        string  `json:"schema,omitzero" len:"1,255"`
	Domain        string  `json:"domain,omitzero" len:"1,255" doc:"A business domain that a policy names."`
	Sensitivity   string  `json:"sensitivity,omitzero" enum:"public,internal,confidential,restricted"`
	PII           *bool   `json:"pii,omitzero"`
	ComplianceTag string  `json:"compliance_tag,omitzero" len:"1,255" doc:"A regulation or tag, such as GDPR."`
	Limit         int     `json:"limit,omitzero" range:"1,200"`
	Cursor        *Cursor `json:"cursor,omitzero" doc:"The last answer's next_cursor, unchanged. Send the same filters with it."`
}

// Refine states the default.
func (DiscoverInput) Refine(s *jsonschema.Schema) {
	s.Properties["limit"].Default, _ = json.Marshal(defaultPage) // a number always encodes
}

// A Cursor pins a publication and a place in its assets.
type Cursor struct {
	Publication string `json:"publication_id" format:"uuid"`
	Last        string `json:"last_asset_key" len:"1,6136"`
}

// Discovered is one page of assets.
type Discovered struct {
	Answered
	Assets      []GovernedAsset `json:"assets"`
	Publication Publication     `json:"publication"`
	Next        *Cursor         `json:"next_cursor"`
}

// A GovernedAsset is a table or column that has rows.
type GovernedAsset struct {
	Ref       AssetScope `json:"ref"`
	Rows      int        `json:"instruction_count" range:"0"`
	Scenarios []string   `json:"scenario_keys"`
}

// Discover lists a page of a workspace's publication.
func Discover(s *release.Compiled, workspace string, in *DiscoverInput, now time.Time) (any, error) {
	filter := evaluator.Filter{Database: in.Database, Schema: in.Schema, Domain: in.Domain, Sensitivity: in.Sensitivity, ComplianceTag: in.ComplianceTag, PII: in.PII}
	if in.Cursor != nil {
		var parts [4]string
		_, names, _ := strings.Cut(in.Cursor.Last, ":")
		err := json.Unmarshal([]byte(names), &parts)
		filter.After = resolver.Ref{Database: parts[0], Schema: parts[1], Table: parts[2], Column: parts[3]}
		if err != nil || !strings.EqualFold(in.Cursor.Publication, s.ID) || in.Cursor.Last != assetKey(workspace, filter.After) {
			return nil, tool.CursorExpired
		}
	}
	if s.Empty() {
		return notEnough(unpublished(s, now)), nil
	}
	limit := in.Limit
	if limit == 0 {
		limit = defaultPage
	}
	page := &Discovered{Answered: answered, Publication: publicationOf(s)}
	var last resolver.Ref
	for asset := range s.Publication.Assets(filter) {
		if len(page.Assets) == limit {
			page.Next = &Cursor{s.ID, assetKey(workspace, last)}
			break
		}
		page.Assets = append(page.Assets, GovernedAsset{scopeOf(asset.Ref), asset.Rows, asset.Scenarios})
		last = asset.Ref
	}
	return page, nil
}

// assetKey is marked with its workspace, since two that publish the same files share a publication id.
func assetKey(workspace string, ref resolver.Ref) string {
	names, _ := json.Marshal([4]string{ref.Database, ref.Schema, ref.Table, ref.Column}) // the catalog's names are UTF-8
	return policy.UUID("cursor", workspace, string(names)).String()[:8] + ":" + string(names)
}
