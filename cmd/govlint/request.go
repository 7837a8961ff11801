package main

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/govlint/govlint/internal/base/terminal"
	"github.com/govlint/govlint/internal/service/store"
)

func requestCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{Use: "request", Short: "Answer agents' access requests, as a steward"}
	var expires string
	grant := deskCommand(a, "grant ID", "Give an exception for exactly the use that was asked for", func(desk store.Reviewer, ctx context.Context, id string) (store.Request, error) {
		until, err := parseMoment("expires", expires, a.now(), 1)
		if err != nil {
			return store.Request{}, err
		}
		return desk.Grant(ctx, id, until)
	})
	grant.Flags().StringVar(&expires, "expires", "30d", "when the exception ends: a `time`, or a span")
	var policyChange bool
	deny := deskCommand(a, "deny ID", "Refuse a request", func(desk store.Reviewer, ctx context.Context, id string) (store.Request, error) {
		if policyChange {
			return desk.NeedPolicyChange(ctx, id)
		}
		return desk.Deny(ctx, id)
	})
	deny.Flags().BoolVar(&policyChange, "policy-change", false, "answer that the policy has to change first")
	cmd.AddCommand(requestListCommand(a), requestShowCommand(a), grant, deny,
		deskCommand(a, "withdraw ID", "Close a request without an answer", store.Reviewer.Withdraw),
		deskCommand(a, "revoke ID", "End an exception, named by its own id or its request's", store.Reviewer.Revoke))
	return cmd
}

func deskCommand(a *app, use, short string, act func(store.Reviewer, context.Context, string) (store.Request, error)) *cobra.Command {
	var flags stateFlags
	cmd := &cobra.Command{
		Use:   use,
		Short: short,
		Args:  cobra.ExactArgs(1),
		RunE: flags.run(a, func(ctx context.Context, db *store.Store, args []string) error {
			q, err := act(db.Reviewer(flags.Workspace, store.LocalUser()), ctx, args[0])
			if err == nil {
				printRequest(a, q)
			}
			return err
		}),
	}
	flags.addWorkspace(cmd)
	return cmd
}

func requestShowCommand(a *app) *cobra.Command {
	var flags stateFlags
	cmd := &cobra.Command{
		Use:   "show ID",
		Short: "Show what a request asks for, what blocks it, and its note",
		Args:  cobra.ExactArgs(1),
		RunE: flags.run(a, func(ctx context.Context, db *store.Store, args []string) error {
			q, err := db.Request(ctx, flags.Workspace, args[0])
			if err == nil {
				printRequest(a, q)
			}
			return err
		}),
	}
	flags.addWorkspace(cmd)
	return cmd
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
	exception := ""
	if e := q.Exception; e != nil {
		exception = e.ID + " until " + showTime(e.ExpiresAt)
	}
	for _, line := range [][2]string{
		{"request", q.ID}, {"status", requestStanding(q)}, {"exception", exception}, {"answered by", q.ResolvedBy},
		{"asked by", q.Actor}, {"asked at", showTime(q.CreatedAt)}, {"environment", q.Environment}, {"role", s.Role},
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
