package syntax

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// followers are statements that read the column "follower" of the table "later".
var followers = []string{
	"SELECT follower FROM later",
	"(SELECT follower FROM later)",
	"WITH w (v) AS (SELECT follower FROM later) SELECT v FROM w",
	"INSERT INTO w SELECT follower FROM later",
	"UPDATE later SET v = follower",
	"UPDATE s.later AS l SET v = follower",
	"DELETE FROM later WHERE follower = 1",
	"MERGE INTO w USING later ON follower = 1 WHEN MATCHED THEN DELETE",
}

// batchFollowers leave out the words that only a dialect without semicolons can.
var batchFollowers = []string{
	"DELETE later OUTPUT deleted.follower",
	"UPDATE TOP (1) later SET v = follower",
	"MERGE w USING later ON follower = 1 WHEN MATCHED THEN DELETE",
	"EXEC ('SELECT follower FROM later')",
	"IF EXISTS (SELECT 1 FROM later WHERE follower = 1) PRINT 1",
	"SET @v = (SELECT follower FROM later)",
}

var tokenEnd = regexp.MustCompile(`[^\s][\s;]|.$`)

// acceptedStatements returns the probes of a dialect, and each of their beginnings, that parse as one statement.
func acceptedStatements(t *testing.T, d *Dialect) (accepted []string) {
	seen := map[string]bool{}
	for _, p := range loadProbes(t, d) {
		for _, u := range Parse(d, p.sql) {
			sql := p.sql[u.Span().Start:u.Span().End]
			for _, end := range tokenEnd.FindAllStringIndex(sql, -1) {
				start := sql[:end[0]+1]
				units := Parse(d, start)
				if !seen[start] && len(units) == 1 && units[0].Err() == nil && units[0].Sent().End > 0 && units[0].Span().End == int32(len(start)) {
					seen[start] = true
					accepted = append(accepted, start)
				}
			}
		}
	}
	return accepted
}

// swallowed reports whether text, which ends in a follower, is accepted although that is not read in full.
func swallowed(d *Dialect, text string) bool {
	var column, table, reported bool
	for _, u := range Parse(d, text) {
		if u.Err() != nil {
			return false
		}
		Walk(u.Stmt(), func(n Node) bool {
			switch n := n.(type) {
			case *ColumnRef:
				column = column || n.Name.Last().Key == "follower"
			case *TableName:
				table = table || n.Name.Last().Key == "later"
			case *Opaque:
				reported = reported || int(n.End) == len(text)
			}
			return true
		})
	}
	return !reported && (!column || !table)
}

// After any accepted statement, with a semicolon or without, a statement that follows is read in full or refused.
func TestNoStatementIsSwallowed(t *testing.T) {
	for _, d := range Dialects {
		t.Run(d.Name, func(t *testing.T) {
			list := followers
			if d.features[optionalSemicolons] {
				list = slices.Concat(followers, batchFollowers)
			}
			accepted := acceptedStatements(t, d)
			if len(accepted) < 300 {
				t.Fatalf("only %d statements to follow", len(accepted))
			}
			var faults []string
			for _, first := range accepted {
				for _, follower := range list {
					for _, gap := range []string{" ", "\n", ";\n"} {
						if text := first + gap + follower; swallowed(d, text) {
							faults = append(faults, fmt.Sprintf("%q", text[max(len(first)-50, 0):]))
						}
					}
				}
			}
			if len(faults) > 0 {
				t.Errorf("%d statements are swallowed:\n%s", len(faults), strings.Join(faults[:min(len(faults), 12)], "\n"))
			}
		})
	}
}
