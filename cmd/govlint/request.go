package main

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/govlint/govlint/internal/base/terminal"
	"github.com/govlint/govlint/internal/service/approval"
	"github.com/govlint/govlint/internal/service/store"
)

func requestCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{Use: "request", Short: "Answer agents' access requests, as a steward"}
	withdraw := func(ctx context.Context, _ approval.Service, by store.Reviewer, id string) (store.Request, error) {
		return by.Withdraw(ctx, id)
	}
	revoke := func(ctx context.Context, _ approval.Service, by store.Reviewer, id string) (store.Request, error) {
		return by.Revoke(ctx, id)
	}
	cmd.AddCommand(requestListCommand(a), requestShowCommand(a), requestGrantCommand(a), requestDenyCommand(a),
		oneRequestCommand(a, "withdraw ID", "Close a request without an answer", withdraw),
		oneRequestCommand(a, "revoke ID", "End an exception, named by its own id or its request's", revoke))
	return cmd
}

// A requestAction does something with one request, and returns it as it then stands.
type requestAction func(ctx context.Context, approvals approval.Service, by store.Reviewer, id string) (store.Request, error)

func oneRequestCommand(a *app, use, short string, act requestAction) *cobra.Command {
	var flags stateFlags
	cmd := &cobra.Command{
		Use:   use,
		Short: short,
		Args:  cobra.ExactArgs(1),
		RunE: flags.run(a, func(ctx context.Context, db *store.Store, args []string) error {
			q, err := act(ctx, approvals(db), db.Reviewer(flags.Workspace, store.LocalUser()), args[0])
			if err == nil {
				printRequest(a, q)
			}
			return err
		}),
	}
	flags.addWorkspace(cmd)
	return cmd
}

func requestGrantCommand(a *app) *cobra.Command {
	var expires string
	grant := func(ctx context.Context, approvals approval.Service, by store.Reviewer, id string) (store.Request, error) {
		until, err := parseMoment("expires", expires, a.now(), 1)
		if err != nil {
			return store.Request{}, err
		}
		return approvals.Grant(ctx, by, id, until)
	}
	cmd := oneRequestCommand(a, "grant ID", "Give an exception for exactly the use that was asked for", grant)
	cmd.Flags().StringVar(&expires, "expires", "30d", "when the exception ends: a `time`, or a span")
	return cmd
}

func requestDenyCommand(a *app) *cobra.Command {
	var policyChange bool
	var reason string
	deny := func(ctx context.Context, _ approval.Service, by store.Reviewer, id string) (store.Request, error) {
		if policyChange {
			return by.Because(reason).NeedPolicyChange(ctx, id)
		}
		return by.Because(reason).Deny(ctx, id)
	}
	cmd := oneRequestCommand(a, "deny ID", "Refuse a request", deny)
	cmd.Flags().BoolVar(&policyChange, "policy-change", false, "answer that the policy has to change first")
	cmd.Flags().StringVar(&reason, "reason", "", "why, in a `text` that is kept with the request")
	return cmd
}

func requestShowCommand(a *app) *cobra.Command {
	show := func(ctx context.Context, approvals approval.Service, by store.Reviewer, id string) (store.Request, error) {
		item, err := approvals.AccessRequest(ctx, by.Workspace(), id)
		return item.AsOfNow(), err
	}
	return oneRequestCommand(a, "show ID", "Show what a request asks for, what blocks it, and its note", show)
}

func requestStanding(q store.Request) string {
	switch {
	case q.Exception != nil:
		return "exception " + string(q.Exception.State)
	case q.Status == store.StatusOpen && !q.Grantable:
		return "open, not waiverable"
	}
	return cmp.Or(string(q.Resolution), string(q.Status))
}

func printRequest(a *app, q store.Request) {
	s := q.Scope
	var exception, revokedBy string
	if e := q.Exception; e != nil {
		exception = e.ID + " until " + showTime(e.ExpiresAt)
		revokedBy = e.RevokedBy
	}
	for _, line := range [][2]string{
		{"request", q.ID}, {"status", requestStanding(q)}, {"exception", exception}, {"answered by", q.ResolvedBy},
		{"reason", q.AnswerReason}, {"revoked by", revokedBy},
		{"asked by", q.Actor}, {"asked for", s.OnBehalfOf}, {"asked at", showTime(q.CreatedAt)}, {"environment", q.Environment}, {"role", s.Role},
		{"asset", s.Asset.String()}, {"scenario", s.Scenario}, {"purpose", s.Purpose}, {"operation", s.Operation},
		{"destination", strings.TrimSpace(s.DestinationSystem + " " + s.DestinationJurisdiction)}, {"consumer", s.ConsumerJurisdiction},
		{"blocked by", q.Reason}, {"note", q.Note},
	} {
		if line[1] != "" {
			fmt.Fprintf(a.stdout, "%-12s %s\n", line[0]+":", terminal.Safe(line[1]))
		}
	}
}

func requestListCommand(a *app) *cobra.Command {
	var flags stateFlags
	status := "all"
	list := listing[store.Request]{
		none:   "No requests.",
		header: []string{"ID", "Status", "Actor", "Role", "Asset", "Scenario", "Purpose", "Asked"},
		row: func(q store.Request) []string {
			return []string{q.ID, requestStanding(q), q.Actor, q.Scope.Role, q.Scope.Asset.String(), q.Scope.Scenario, q.Scope.Purpose, showTime(q.CreatedAt)}
		},
	}
	cmd := &cobra.Command{
		Use:   "list",
		Short: "List requests, newest first",
		Args:  cobra.NoArgs,
		RunE: flags.run(a, func(ctx context.Context, db *store.Store, _ []string) error {
			filter := store.RequestFilter{Workspace: flags.Workspace, Environment: flags.Environment}
			if status != "all" {
				filter.Status = store.RequestStatus(status)
			}
			requests, err := db.Requests(ctx, filter)
			return list.print(a, requests, err)
		}),
	}
	flags.addWorkspace(cmd)
	cmd.Flags().StringVar(&flags.Environment, "environment", "", "only this `environment`")
	addChoice(cmd, &status, "status", "which requests", "all", "open", "resolved", "withdrawn", "expired")
	list.addFormat(cmd)
	return cmd
}
