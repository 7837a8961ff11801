package access

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/govlint/govlint/internal/base/terminal"
	"github.com/govlint/govlint/internal/inspect"
)

// A printer writes indented lines, in which names stay text.
type printer struct{ *bufio.Writer }

func (p printer) line(depth int, format string, args ...any) {
	fmt.Fprintln(p, strings.Repeat("  ", depth)+terminal.Safe(fmt.Sprintf(format, args...)))
}

func (p printer) heading(text string) {
	fmt.Fprintln(p)
	p.line(0, "%s", text)
}

func moment(t time.Time) string { return t.UTC().Format("2006-01-02 15:04") }

func join(items []string) string { return strings.Join(items, ", ") }

// WriteText prints the report for a terminal.
func (r *Report) WriteText(w io.Writer) error {
	out := printer{bufio.NewWriter(w)}
	since := "the first publication"
	if !r.Since.IsZero() {
		since = moment(r.Since)
	}
	out.line(0, "%s, from %s to %s UTC", r.Asset, since, moment(r.Until))
	out.heading("Who could read it as it is")
	for _, period := range r.Periods {
		out.period(period)
	}
	out.heading("Exceptions")
	for _, e := range r.Exceptions {
		out.exception(e)
	}
	if len(r.Exceptions) == 0 {
		out.line(1, "none")
	}
	out.heading("Who asked")
	for _, caller := range r.Callers {
		out.caller(caller)
	}
	if len(r.Callers) == 0 {
		out.line(1, "nobody")
	}
	if r.Brief > 0 {
		out.heading(inspect.Count(r.Brief, "more query", "more queries") + " on its table may have read it. An earlier govlint recorded only their governed columns.")
	}
	return out.Flush()
}

func (p printer) period(period Period) {
	const shortID = 8
	var publications []string
	for _, release := range period.Releases {
		publications = append(publications, fmt.Sprintf("%d (%.*s)", release.Number, shortID, release.Publication))
	}
	p.line(1, "%s, %s to %s, under publication %s", period.Environment, moment(period.From), moment(period.Until), join(publications))
	if len(period.Readers) == 0 {
		p.line(2, "it was not in the catalog")
	}
	for _, readers := range period.Readers {
		p.line(2, "%s  %s", readers.Verdict, join(readers.For))
		if len(readers.Reasons) > 0 {
			p.line(5, "because: %s", strings.Join(readers.Reasons, "; "))
		}
		if len(readers.Credentials) > 0 {
			p.line(5, "credentials: %s", join(readers.Credentials))
		}
	}
	for _, purposes := range period.Purposes {
		p.line(2, "%s  for the purposes %s", purposes.Verdict, join(purposes.For))
	}
	for _, detour := range period.Detours {
		p.line(2, "it could also be read as %s, by these roles: %s", detour.Column, join(detour.Roles))
	}
}

func (p printer) exception(e Exception) {
	end := "to"
	if e.Revoked {
		end = "until it was revoked at"
	}
	p.line(1, "%s in %s, from %s %s %s", who(e.Actor, e.Scope.OnBehalfOf, e.Scope.Role), e.Environment, moment(e.From), end, moment(e.Until))
	p.line(2, "%s for %s, granted by %s (request %s)", e.Scope.Asset, cmp.Or(e.Scope.Purpose, e.Scope.Scenario, "any purpose"), e.GrantedBy, e.Request)
}

func (p printer) caller(c Caller) {
	result := strings.ReplaceAll(string(c.Result), "_", " ")
	p.line(1, "%s: %s in %s, %s, %s to %s", result, who(c.Actor, c.OnBehalfOf, c.Role), c.Environment,
		inspect.Count(c.Count, "time", "times"), moment(c.First), moment(c.Last))
	for _, fact := range [][2]string{{"tool", c.Tool}, {"purpose", c.Purpose}, {"uses", join(c.Uses)}, {"reason", c.Reason}} {
		if fact[1] != "" {
			p.line(2, "%s: %s", fact[0], fact[1])
		}
	}
}

func who(actor, onBehalfOf, role string) string {
	if onBehalfOf != "" {
		actor += " for " + onBehalfOf
	}
	return actor + " (" + cmp.Or(role, "no role") + ")"
}
