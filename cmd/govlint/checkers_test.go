package main

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/govlint/govlint/internal/dev/testenv"
)

// TestOutsideCheckers runs the checkers that come with the outside test data, on the built binary.
func TestOutsideCheckers(t *testing.T) {
	shared := testenv.Shared(t)
	testenv.Program(t, "python3")
	lines := []string{
		"check-verdicts estates/clinic estates/clinic/cases.jsonl",
		"check-verdicts estates/clinic estates/clinic/field.jsonl",
		"check-verdicts estates/clinic estates/clinic/harmless.jsonl",
		"check-reads corpus/field/reads.jsonl --min-share 0.95",
		"check-decisions estates/customer-360 estates/customer-360/cases.jsonl",
		"check-cases cases/defaults", "check-cases cases/misses", "check-cases cases/repository", "check-cases cases/noise",
		"check-cases cases/agents", "check-cases cases/audit",
		"check-jinja corpus/jinja.jsonl",
		"check-trace dbt/jaffle_shop", "check-trace dbt/jaffle_shop --artifacts",
		"check-trace dbt/jaffle_shop/pitfalls", "check-trace dbt/jaffle_shop/pitfalls --artifacts",
	}
	for pattern, share := range map[string]string{"corpus/reads/*.jsonl": "1", "corpus/parse/*.jsonl": "0.99"} {
		sets, err := filepath.Glob(filepath.Join(shared, pattern))
		if err != nil || len(sets) == 0 {
			t.Fatalf("no %s: %v", pattern, err)
		}
		for _, set := range sets {
			lines = append(lines, "check-reads "+filepath.Dir(pattern)+"/"+filepath.Base(set)+" --min-share "+share)
		}
	}
	for _, line := range lines {
		t.Run(line, func(t *testing.T) {
			words := strings.Fields(line)
			cmd := exec.CommandContext(t.Context(), filepath.Join(shared, "tools", words[0]), append([]string{testenv.Binary(t)}, words[1:]...)...)
			cmd.Dir = shared
			if out, err := cmd.CombinedOutput(); err != nil {
				t.Errorf("%v\n%s", err, out)
			}
		})
	}
}
