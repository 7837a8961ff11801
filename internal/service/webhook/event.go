package webhook

import (
	"context"
	"fmt"
	"strings"

	"github.com/govlint/govlint/internal/service/store"
)

// An event is the body of a delivery. It holds no note and no summary, since those are an agent's own words.
type event struct {
	Event string `json:"event"`
	// ID is the same in every attempt, so a receiver can drop a repeat.
	ID          string `json:"id"`
	Workspace   string `json:"workspace"`
	Environment string `json:"environment"`
	Actor       string `json:"actor"`
	Role        string `json:"role,omitempty"`
	Purpose     string `json:"purpose,omitempty"`
	Asset       string `json:"asset,omitempty"`
	Policy      string `json:"policy,omitempty"`
	URL         string `json:"url"`
	// Text is what a chat's incoming webhook shows.
	Text string `json:"text"`
}

func (s *Sender) eventFor(ctx context.Context, delivery store.Delivery) (event, error) {
	e := event{ID: delivery.ID, Workspace: delivery.Workspace}
	if delivery.Publish {
		draft, err := s.Store.Draft(ctx, delivery.Workspace, delivery.ID)
		e.Event = "publish_requested"
		e.Environment = draft.Environment
		e.Actor = draft.Actor
		e.Policy = draft.Policy
		e.URL = s.PublicURL + "/drafts/" + draft.ID
		e.Text = fmt.Sprintf("%s asks to publish a change to policy %s: %s", asCode(e.Actor), asCode(e.Policy), e.URL)
		return e, err
	}
	request, err := s.Store.Request(ctx, delivery.Workspace, delivery.ID)
	e.Event = "access_requested"
	e.Environment = request.Environment
	e.Actor = request.Actor
	e.Role = request.Scope.Role
	e.Purpose = request.Scope.Purpose
	e.Asset = request.Scope.Asset.String()
	e.URL = s.PublicURL + "/requests/" + request.ID
	e.Text = fmt.Sprintf("%s asks for access to %s: %s", asCode(e.Actor), asCode(e.Asset), e.URL)
	return e, err
}

// asCode keeps a name from becoming a link or a mention in a chat.
func asCode(name string) string {
	escape := strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", "`", "'", "\n", " ", "\r", " ")
	return "`" + escape.Replace(name) + "`"
}
