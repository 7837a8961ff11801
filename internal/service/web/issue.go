package web

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/govlint/govlint/internal/govern/evaluator"
	"github.com/govlint/govlint/internal/service/store"
	"github.com/govlint/govlint/internal/service/tool"
)

// An issued credential is shown once, with its secret.
type issued struct {
	store.Credential
	Client bool
	Secret string
}

// changeCredentials creates or revokes a token or an OAuth client.
func (v *visit) changeCredentials() error {
	var made *issued
	var err error
	client := v.Field("kind") == "client"
	switch v.Field("action") {
	case "create":
		made, err = v.createCredential(client)
	case "revoke":
		err = v.revokeCredential(client)
	default:
		err = errNoAction
	}
	if err != nil {
		if err := v.refused(err, ""); err != nil {
			return err
		}
	}
	return v.showCredentials(made)
}

func (v *visit) revokeCredential(client bool) error {
	revoke := v.store.RevokeToken
	if client {
		revoke = v.store.RevokeClient
	}
	revoked, err := revoke(v.ctx, v.Steward.Workspace, v.Field("id"), v.Steward.Name)
	if err == nil {
		v.Notice = notice{"pass", "Done: " + revoked.Name + " is revoked, on every replica."}
	}
	return err
}

func (v *visit) createCredential(client bool) (*issued, error) {
	c, err := v.readCredential()
	if err != nil {
		return nil, err
	}
	existing, err := v.listCredentials()
	if err != nil {
		return nil, err
	}
	// This also keeps a form that is sent twice from making two.
	if slices.ContainsFunc(existing, func(other credential) bool {
		return other.Standing == store.Active && strings.EqualFold(other.Name, c.Name)
	}) {
		return nil, fmt.Errorf("an active credential named %q %w", c.Name, store.ErrExists)
	}
	create := v.store.CreateToken
	if client {
		create = v.store.CreateClient
	}
	secret, err := create(v.ctx, &c, v.Steward.Name)
	if err != nil {
		return nil, err
	}
	return &issued{Credential: c, Client: client, Secret: secret}, nil
}

func (v *visit) readCredential() (c store.Credential, err error) {
	c = store.Credential{
		EnvironmentRef: store.EnvironmentRef{Workspace: v.Steward.Workspace, Environment: scope{Environment: v.Field("for")}.place()},
		Name:           v.Field("name"),
		Role:           v.Field("role"),
		Purpose:        strings.ToLower(v.Field("purpose")),
		Scopes:         slices.DeleteFunc(tool.Scopes(), func(scope string) bool { return !slices.Contains(v.r.PostForm["scope"], scope) }),
	}
	c.Rate, err = strconv.Atoi(v.Field("rate"))
	if err != nil {
		return c, fmt.Errorf("the rate is %w: give a whole number, or 0 for no limit", store.ErrInvalid)
	}
	c.Attributes, err = store.ParseAttributes(strings.FieldsFunc(v.Field("attributes"), func(r rune) bool { return r == '\r' || r == '\n' }))
	if err != nil {
		return c, err
	}
	if day := v.Field("until"); day != "" {
		end, err := endOfDay(day)
		if err != nil {
			return c, err
		}
		c.ExpiresAt = end.Add(-time.Second)
	}
	served, err := v.publications.Current(v.ctx, c.EnvironmentRef)
	if err == nil && c.Purpose != "" {
		err = served.CheckPurpose(c.Purpose)
	}
	if errors.Is(err, evaluator.ErrInvalidContext) {
		err = fmt.Errorf("the purpose is %w: %w", store.ErrInvalid, err)
	}
	return c, err
}
