package main

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/govlint/govlint/internal/base/atomicfile"
	"github.com/govlint/govlint/internal/base/prose"
	"github.com/govlint/govlint/internal/base/terminal"
	"github.com/govlint/govlint/internal/render/auditreport"
	"github.com/govlint/govlint/internal/warehouse/audit"
	"github.com/govlint/govlint/internal/warehouse/history"
)

type auditFlags struct {
	project                    projectFlags
	opts                       audit.Options
	source, zone, since, until string
	format, failOn             string
	outputs                    []string
	all, crossCheck            bool
}

func auditCommand(a *app) *cobra.Command {
	flags := auditFlags{format: "text"}
	cmd := &cobra.Command{
		Use:   "audit FILE...",
		Short: "Say who read governed data, from a warehouse's query history",
		Long: `Judge a query history by the project's policies. The report says who read each governed column, which
reads broke a rule, which copies nobody declared, and which permissions were never used. It holds no
SQL and no value from the history.

A FILE is one of these, and may be compressed with gzip. "-" is standard input.
  PostgreSQL's log, as stderr, syslog, csvlog or jsonlog
  MySQL's general log or slow log
  Trino's query events, as JSON
  an export of the query history of Snowflake, BigQuery, Databricks or Redshift, as CSV or JSON

The exit status is 1 if a read broke an enforced policy, or if some of the history could not be checked.`,
		Example: `  govlint audit /var/log/postgresql/*.log*
  govlint audit history.csv.gz --asset customers.email --since 2026-07-01 --until 2026-10-01
  govlint audit history.csv --output html=audit.html`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) == 0 {
				return errors.New(`name a file of query history, or "-" for standard input; "govlint audit --help" lists the formats`)
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := refuseEmpty(cmd, "project", "asset", "since", "until"); err != nil {
				return err
			}
			return flags.run(cmd, a, args)
		},
	}
	flags.project.add(cmd)
	set := cmd.Flags()
	addChoice(cmd, &flags.source, "source", "where the history is from, if its shape does not show that", history.SourceNames()...)
	set.StringVar(&flags.opts.History.LinePrefix, "log-line-prefix", "", "PostgreSQL's log_line_prefix `setting`, if it is an unusual one")
	set.StringVar(&flags.zone, "time-zone", "", "the `zone` of the history's times that give none, such as Asia/Kolkata (default UTC)")
	set.StringVar(&flags.opts.Asset, "asset", "", "report only this table or column `name`, such as customers.email")
	set.StringVar(&flags.since, "since", "", "count statements from this `time`, or this long ago, such as 90d")
	set.StringVar(&flags.until, "until", "", "count statements before this `time`")
	set.StringVar(&flags.opts.Purpose, "purpose", "", "what all the data was read for: a `key` such as analytics.reporting")
	addChoice(cmd, &flags.format, "format", "the format of standard output", auditreport.Formats()...)
	set.StringArrayVar(&flags.outputs, "output", nil, "also write a report, given as `FORMAT=FILE` (repeatable)")
	set.BoolVar(&flags.all, "all", false, "show every line of the text report, and not only a screenful of each section")
	set.BoolVar(&flags.opts.ListUnchecked, "list-unchecked", false, "list the place of each statement and line that could not be checked")
	addChoice(cmd, &flags.failOn, "fail-on", "the least severity that exits 1, by default fail", "warn", "fail")
	addCrossCheck(cmd, &flags.crossCheck)
	return cmd
}

func (f *auditFlags) run(cmd *cobra.Command, a *app, paths []string) error {
	opts, err := f.options(a)
	if err != nil {
		return err
	}
	targets, err := auditTargets(f.outputs, paths)
	if err != nil {
		return err
	}
	inputs, closeAll, err := openHistories(a, paths)
	defer closeAll()
	if err != nil {
		return err
	}
	_, p, err := f.project.loadFor(a, slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return path == "-" }))
	if err != nil {
		return err
	}
	progress := terminal.NewProgressBar(a.stderr, a.interactive, "audited")
	opts.History.Progress = func(done, total int64) { progress.Update(int(done>>10), int(total>>10)) }
	report, err := audit.Run(cmd.Context(), p, inputs, opts)
	progress.Clear()
	if err != nil {
		return err
	}
	shown := auditreport.Options{All: f.all, ListUnchecked: opts.ListUnchecked}
	if err := auditreport.Write(a.stdout, f.format, report, shown); err != nil {
		return err
	}
	for _, target := range targets {
		if err := target.write(report, shown); err != nil {
			return err
		}
	}
	return findingsIf(report.Failed)
}

func (f *auditFlags) options(a *app) (opts audit.Options, err error) {
	opts = f.opts
	opts.FailOn = audit.Severity(f.failOn)
	opts.SkipCrossCheck = !f.crossCheck
	opts.History.Source = history.Source(f.source)
	opts.History.Now = a.now()
	if f.zone != "" {
		opts.History.Zone, err = time.LoadLocation(f.zone)
		if err != nil {
			return opts, fmt.Errorf("--time-zone: there is no zone %q; use a name such as Europe/Paris", f.zone)
		}
	}
	opts.Since, err = parseMoment("since", f.since, a.now(), -1)
	if err != nil {
		return opts, err
	}
	opts.Until, err = parseMoment("until", f.until, a.now(), -1)
	return opts, err
}

// openHistories opens each file once, however often it is named, so that nothing counts twice.
func openHistories(a *app, paths []string) (inputs []history.Input, closeAll func(), err error) {
	var files []*os.File
	var seen []os.FileInfo
	closeAll = func() {
		for _, file := range files {
			file.Close()
		}
	}
	for i, path := range paths {
		if path == "-" {
			if !slices.Contains(paths[:i], path) {
				inputs = append(inputs, history.Input{Name: "<stdin>", Reader: a.stdin})
			}
			continue
		}
		file, err := os.Open(path)
		if err != nil {
			return nil, closeAll, err
		}
		files = append(files, file)
		info, err := file.Stat()
		if err != nil {
			return nil, closeAll, err
		}
		if info.IsDir() {
			return nil, closeAll, fmt.Errorf("%s is a folder; name its files, as in %s", path, filepath.Join(path, "*"))
		}
		if !slices.ContainsFunc(seen, func(other os.FileInfo) bool { return os.SameFile(info, other) }) {
			seen = append(seen, info)
			inputs = append(inputs, history.Input{Name: path, Reader: file, Size: info.Size()})
		}
	}
	return inputs, closeAll, nil
}

// An auditTarget is a file that --output asks for.
type auditTarget struct{ format, path string }

func auditTargets(outputs, histories []string) (targets []auditTarget, err error) {
	for _, output := range outputs {
		format, path, _ := strings.Cut(output, "=")
		format = strings.ToLower(format)
		if path == "" || !slices.Contains(auditreport.Formats(), format) {
			return nil, fmt.Errorf("--output %s: write FORMAT=FILE, where FORMAT is %s", output, prose.List(auditreport.Formats(), "or"))
		}
		if slices.ContainsFunc(histories, func(history string) bool { return isSameFile(history, path) }) {
			return nil, fmt.Errorf("--output %s: that would overwrite the history", output)
		}
		targets = append(targets, auditTarget{format, path})
	}
	return targets, nil
}

func isSameFile(a, b string) bool {
	first, errFirst := os.Stat(a)
	second, errSecond := os.Stat(b)
	return errFirst == nil && errSecond == nil && os.SameFile(first, second)
}

func (t auditTarget) write(report *audit.Report, shown auditreport.Options) error {
	var text bytes.Buffer
	shown.All = true
	if err := auditreport.Write(&text, t.format, report, shown); err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(t.path), 0o750); err != nil {
		return err
	}
	return atomicfile.Write(t.path, text.Bytes(), 0o644)
}
