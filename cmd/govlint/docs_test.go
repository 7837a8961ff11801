package main

import (
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/spf13/cobra"

	"github.com/govlint/govlint/internal/dev/testenv"
	"github.com/govlint/govlint/internal/govern/rule"
	"github.com/govlint/govlint/lint"
)

const generated = "<!-- Generated; run `go test ./cmd/govlint -run Docs -update`. -->\n\n"

func TestDocsAreUpToDate(t *testing.T) {
	for name, want := range map[string]string{"rules.md": rulesPage(), "commands.md": commandsPage()} {
		path := testenv.Root("docs", name)
		if *update {
			if err := os.WriteFile(path, []byte(want), 0o644); err != nil {
				t.Fatal(err)
			}
		}
		got, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(want, strings.ReplaceAll(string(got), "\r\n", "\n")); diff != "" {
			t.Errorf("docs/%s is out of date; run go test ./cmd/govlint -run Docs -update\n%s", name, diff)
		}
	}
}

func rulesPage() string {
	page := generated + "# Rules\n\n`govlint explain RULE` prints the same text. `rules` in [govlint.yaml](configuration.md) changes a severity.\n\n" +
		"| Rule | Default | Reports |\n|---|---|---|\n"
	for _, r := range rule.All() {
		page += fmt.Sprintf("| [%s](#%[1]s) | %s | %s |\n", r.ID, r.Severity, r.Summary)
	}
	for _, r := range rule.All() {
		page += "\n" + r.Page()
	}
	return page
}

func commandsPage() string {
	root := rootCommand(&app{})
	root.InitDefaultCompletionCmd()
	var index, sections string
	var visit func(*cobra.Command)
	visit = func(parent *cobra.Command) {
		for _, cmd := range parent.Commands() {
			if !cmd.IsAvailableCommand() {
				continue
			}
			name := cmd.CommandPath()
			if cmd.HasSubCommands() && cmd.Name() != "completion" && !cmd.HasAvailableFlags() {
				visit(cmd)
				continue
			}
			index += fmt.Sprintf("| [%s](#%s) | %s |\n", name, strings.ReplaceAll(name, " ", "-"), cmd.Short)
			sections += "\n## " + name + "\n\n" + commandSection(cmd)
			if cmd.Name() != "completion" {
				visit(cmd)
			}
		}
	}
	visit(root)
	return generated + "# Commands\n\nExit status: 0 when all is well, 1 for findings, 2 when govlint could not do its job.\n" +
		"Results go to standard output, and all else to standard error.\n\n| Command | Does |\n|---|---|\n" + index + sections
}

func commandSection(cmd *cobra.Command) string {
	if cmd.Name() == "completion" {
		return "```text\ngovlint completion bash|fish|powershell|zsh\n```\n\nPrint a completion script. Each shell's `--help` says where to put it.\n"
	}
	text := cmd.UseLine() + "\n\n" + strings.TrimSpace(cmd.Long)
	if cmd.Long == "" {
		text += cmd.Short + "."
	}
	if cmd.HasAvailableFlags() {
		text += "\n\n" + strings.TrimRight(cmd.Flags().FlagUsagesWrapped(120), "\n")
	}
	if cmd.Example != "" {
		text += "\n\nExamples:\n" + cmd.Example
	}
	return "```text\n" + text + "\n```\n"
}

func TestRuleExamplesDoWhatTheDocsSay(t *testing.T) {
	for _, r := range rule.All() {
		if r.Bad == "" {
			continue
		}
		t.Run(string(r.ID), func(t *testing.T) {
			args := append([]string{"check", "-", "--format", "json", "--project", testenv.Root("examples", "shop")}, strings.Fields(r.Flags)...)
			if found := rulesBroken(t, r.Bad, args); !slices.Contains(found, string(r.ID)) {
				t.Errorf("%s breaks %v", r.Bad, found)
			}
			if found := rulesBroken(t, r.Good, args); len(found) > 0 {
				t.Errorf("%s breaks %v", r.Good, found)
			}
		})
	}
}

func rulesBroken(t *testing.T, sql string, args []string) (rules []string) {
	t.Helper()
	var stdout, stderr strings.Builder
	run(t.Context(), args, strings.NewReader(sql), &stdout, &stderr)
	var r lint.Report
	if err := json.Unmarshal([]byte(stdout.String()), &r); err != nil {
		t.Fatalf("%v: %s", err, stderr.String())
	}
	for f := range r.Findings() {
		rules = append(rules, f.Rule)
	}
	return rules
}
