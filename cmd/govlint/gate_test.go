package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"go.yaml.in/yaml/v3"

	"github.com/govlint/govlint/internal/dev/testenv"
)

const (
	leak  = "SELECT id, email FROM customers;\n"
	clean = "SELECT id, mask_email(email) FROM customers;\n"
)

// A repo is a git repository for one test. The test binary is on PATH as govlint.
type repo struct {
	t   *testing.T
	dir string
	env []string
}

func newRepo(t *testing.T) *repo {
	testenv.Program(t, "git")
	r := &repo{t: t, dir: t.TempDir(), env: []string{
		"GIT_CONFIG_NOSYSTEM=1", "GIT_CONFIG_GLOBAL=" + os.DevNull, "GOVLINT_CACHE_DIR=off",
		"GIT_AUTHOR_NAME=test", "GIT_AUTHOR_EMAIL=test@example.com", "GIT_COMMITTER_NAME=test", "GIT_COMMITTER_EMAIL=test@example.com",
	}}
	r.run(0, "git", "init", "-q", "-b", "main")
	return r
}

// run returns what a program printed. It must exit with the given status.
func (r *repo) run(status int, program string, args ...string) string {
	r.t.Helper()
	cmd := exec.CommandContext(r.t.Context(), program, args...)
	cmd.Dir, cmd.Env = r.dir, append(os.Environ(), r.env...)
	out, err := cmd.CombinedOutput()
	if _, exited := errors.AsType[*exec.ExitError](err); err != nil && !exited || cmd.ProcessState.ExitCode() != status {
		r.t.Fatalf("%s %v: %v, want status %d\n%s", program, args, err, status, out)
	}
	return string(out)
}

func (r *repo) write(name, text string) {
	r.t.Helper()
	path := filepath.Join(r.dir, name)
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o750), os.WriteFile(path, []byte(text), 0o644)); err != nil {
		r.t.Fatal(err)
	}
}

func (r *repo) read(name string) string {
	r.t.Helper()
	return readFile(r.t, filepath.Join(r.dir, name))
}

func (r *repo) copy(from, to string) {
	r.t.Helper()
	if err := os.CopyFS(filepath.Join(r.dir, to), os.DirFS(from)); err != nil {
		r.t.Fatal(err)
	}
}

func (r *repo) commit(status int) string {
	r.t.Helper()
	r.run(0, "git", "add", "-A")
	return r.run(status, "git", "commit", "-q", "-m", "change")
}

func readFile(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func mustContain(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("missing %q in:\n%s", part, text)
		}
	}
}

// sourceRepo commits the checkout as it is now, so that pre-commit builds the code under test and not HEAD.
func sourceRepo(t *testing.T) (url, rev string) {
	r := newRepo(t)
	err := fs.WalkDir(os.DirFS(testenv.Root()), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && name != "." && (entry.Name()[0] == '.' || slices.Contains([]string{"bin", "dist", "node_modules", "testdata"}, entry.Name())):
			return fs.SkipDir
		case entry.Type().IsRegular() && name != ".git" && name != "govlint":
			r.write(name, readFile(t, testenv.Root(name)))
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	r.commit(0)
	return "file://" + filepath.ToSlash(r.dir), strings.TrimSpace(r.run(0, "git", "rev-parse", "HEAD"))
}

func TestPreCommitStopsALeak(t *testing.T) {
	testenv.Program(t, "pre-commit")
	t.Parallel()
	url, rev := sourceRepo(t)
	home := t.TempDir()
	start := func(t *testing.T, hook string, fill func(*repo)) *repo {
		r := newRepo(t)
		// pre-commit gives the build its own GOPATH, which would download every module again.
		r.env = append(r.env, "PRE_COMMIT_HOME="+home, "GOMODCACHE="+strings.TrimSpace(r.run(0, "go", "env", "GOMODCACHE")))
		// With -trimpath the clone's packages are in the build cache. Otherwise they are compiled again, which is quicker without optimising.
		if !strings.Contains(os.Getenv("GOFLAGS"), "-trimpath") {
			r.env = append(r.env, "GOFLAGS=-gcflags=github.com/govlint/govlint/...=-N -ldflags=-w")
		}
		fill(r)
		r.write(".pre-commit-config.yaml", "repos:\n- repo: "+url+"\n  rev: "+rev+"\n  hooks:\n  - id: "+hook+"\n")
		r.commit(0)
		r.run(0, "pre-commit", "install")
		return r
	}
	for _, hook := range []string{"govlint", "govlint-system"} {
		t.Run(hook+"/sql", func(t *testing.T) {
			r := start(t, hook, func(r *repo) { r.copy(testenv.Root("examples", "shop"), "warehouse") })
			r.write("warehouse/reports/it's new.sql", leak)
			mustContain(t, r.commit(1), "error[mask-required]", "warehouse/reports/it's new.sql:1:12")
			r.write("warehouse/reports/it's new.sql", clean)
			r.write("warehouse/support/queue.sql", "SELECT subject FROM support_tickets;\n")
			mustContain(t, r.commit(0), "Passed", "warning[condition-unmet]")
		})
		t.Run(hook+"/dbt", func(t *testing.T) {
			r := start(t, hook, func(r *repo) {
				r.write("dbt_project.yml", "name: demo\n")
				r.write("govlint.yaml", "rules: {mask-required: fail}\n")
				r.write("models/sources.yml", "sources: [{name: app, tables: [{name: users, columns: [{name: email, meta: {contains_pii: true}}]}]}]\n")
				r.write("models/stg_users.sql", "select id from {{ source('app', 'users') }}\n")
				r.write("models/mart.sql", "select * from {{ ref('stg_users') }}\n")
			})
			r.write("models/stg_users.sql", "select id, email as contact from {{ source('app', 'users') }}\n")
			mustContain(t, r.commit(1), "error[mask-required]", "--> models/mart.sql:1:")
			r.write("models/stg_users.sql", "select id, md5(email) as contact from {{ source('app', 'users') }}\n")
			mustContain(t, r.commit(0), "Passed")
		})
	}
}

func TestPreCommitPassesAFileNamedLikeAFlag(t *testing.T) {
	testenv.Program(t, "pre-commit")
	t.Parallel()
	r := newRepo(t)
	r.env = append(r.env, "PRE_COMMIT_HOME="+t.TempDir())
	r.write(".pre-commit-config.yaml", `repos:
- repo: local
  hooks: [{id: g, name: g, language: system, entry: govlint check, files: sql$, args: [--fail-on, warn, --catalog=catalog.yaml]}]
`)
	r.write("catalog.yaml", readFile(t, testenv.Root("examples", "shop", "catalog.yaml")))
	r.write("-x.sql", leak)
	r.write("--baseline=y.sql", leak)
	r.run(0, "git", "add", "-A")
	mustContain(t, r.run(1, "pre-commit", "run"), "--> -x.sql:1:12", "--> --baseline=y.sql:1:12")
}

func TestActionScript(t *testing.T) {
	testenv.Program(t, "bash")
	var action struct {
		Inputs map[string]struct{ Default string }
		Runs   struct {
			Steps []struct {
				Run string
				Env map[string]string
			}
		}
	}
	if err := yaml.Unmarshal([]byte(readFile(t, testenv.Root("action.yml"))), &action); err != nil {
		t.Fatal(err)
	}
	step := action.Runs.Steps[len(action.Runs.Steps)-1]
	r, summary := pullRequest(t), filepath.Join(t.TempDir(), "summary")
	runStep := func(status int, base string, inputs map[string]string) string {
		t.Helper()
		inputs["binary"] = "govlint"
		r.env = append(r.env, "GITHUB_BASE_REF="+base, "GITHUB_STEP_SUMMARY="+summary)
		for name, expression := range step.Env {
			input := strings.TrimSuffix(strings.TrimPrefix(expression, "${{ inputs."), " }}")
			declared, ok := action.Inputs[input]
			if !ok {
				t.Fatalf("%s is not an input", expression)
			}
			if value, given := inputs[input]; given {
				declared.Default = value
			}
			r.env = append(r.env, name+"="+declared.Default)
		}
		return r.run(status, "bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", step.Run)
	}

	out := runStep(1, "main", map[string]string{"sarif-file": "out dir/govlint.sarif"})
	mustContain(t, out, "::error file=warehouse/reports/new.sql,line=1,endLine=1,col=12,endColumn=17,title=govlint mask-required::", "1 new error")
	mustContain(t, readFile(t, summary), "## govlint: fail", "rule mask-required is lowered from fail to off")
	mustContain(t, r.read("out dir/govlint.sarif"), `"uri":"warehouse/reports/new.sql"`)

	runStep(0, "main", map[string]string{"policy-ref": "none", "project": "warehouse"})
	mustContain(t, runStep(1, "", map[string]string{}), "file=warehouse/rejected/refund_rate.sql")
	runStep(1, "", map[string]string{"args": "warehouse/support\n--jobs=1\n", "fail-on": "warn"})
	mustContain(t, runStep(2, "$(touch hacked)", map[string]string{}), `unknown git ref "origin/$(touch hacked)"`)
}

// pullRequest returns a clone whose branch adds a leak, and switches off the rule that would report it.
func pullRequest(t *testing.T) *repo {
	origin := newRepo(t)
	origin.copy(testenv.Root("examples", "shop"), "warehouse")
	origin.commit(0)
	r := &repo{t: t, dir: t.TempDir(), env: origin.env}
	r.run(0, "git", "clone", "-q", origin.dir, ".")
	r.write("warehouse/reports/new.sql", leak)
	r.write("warehouse/govlint.yaml", strings.Replace(r.read("warehouse/govlint.yaml"), "rules:", "rules:\n  mask-required: off", 1))
	r.commit(0)
	return r
}

func TestGitLabSnippet(t *testing.T) {
	testenv.Program(t, "bash")
	var pipeline map[string]struct {
		Rules     []struct{ If string }
		Script    []string
		Artifacts struct{ Reports map[string]string }
	}
	if err := yaml.Unmarshal([]byte(readFile(t, testenv.Root("examples", "ci", "gitlab.yml"))), &pipeline); err != nil {
		t.Fatal(err)
	}
	job, r := pipeline["govlint"], pullRequest(t)
	script := strings.Join(job.Script, "\n")
	issues := func() []string {
		return regexp.MustCompile(`"fingerprint":"[^"]+"`).FindAllString(r.read(job.Artifacts.Reports["codequality"]), -1)
	}

	// The target branch has findings, and makes its report without failing.
	mustContain(t, fmt.Sprint(job.Rules), "$CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH")
	r.run(0, "git", "checkout", "-q", "origin/main")
	r.run(0, "bash", "-ec", script)
	old := issues()
	r.run(0, "git", "checkout", "-q", "-")

	r.env = append(r.env, "CI_MERGE_REQUEST_TARGET_BRANCH_NAME=main")
	r.run(1, "bash", "-ec", script)
	added := slices.DeleteFunc(issues(), func(issue string) bool { return slices.Contains(old, issue) })
	if len(old) == 0 || len(added) != 1 || len(issues()) != len(old)+1 {
		t.Errorf("GitLab would not show one new finding and none fixed: %q became %q", old, issues())
	}
	mustContain(t, r.read(job.Artifacts.Reports["codequality"]), `"location":{"path":"warehouse/reports/new.sql","lines":{"begin":1}}`)
	mustContain(t, r.read(job.Artifacts.Reports["junit"]), `failures="1"`)
}

// With the action in the same repository, actionlint checks it and the inputs that the workflows give it.
func TestWorkflowsPassActionlint(t *testing.T) {
	testenv.Program(t, "actionlint")
	r := newRepo(t)
	r.write("action.yml", readFile(t, testenv.Root("action.yml")))
	for _, name := range []string{"github.yml", "github-code-scanning.yml"} {
		workflow := readFile(t, testenv.Root("examples", "ci", name))
		r.write(".github/workflows/"+name, workflow)
		r.write(".github/workflows/local-"+name, strings.Replace(workflow, "YOUR-ORG/govlint@main", "./", 1))
	}
	r.run(0, "actionlint")
}

func TestSARIFMeetsTheOfficialSchema(t *testing.T) {
	schema, err := jsonschema.NewCompiler().Compile(testenv.Setting(t, "GOVLINT_TEST_SARIF_SCHEMA", "the path of the SARIF 2.1.0 JSON Schema"))
	if err != nil {
		t.Fatal(err)
	}
	r := newRepo(t)
	r.copy(testenv.Root("examples", "shop"), ".")
	r.write("reports/star.sql", "SELECT\n  *\nFROM customers;\nSELECT DISTINCT email FROM customers")
	r.write("reports/50% [of] {it} #顧客.sql", "SELECT login, login FROM customer_summary WHERE login > '';\nSELECT FROM WHERE;\nSELECT 1 FROM nowhere")
	for path, status := range map[string]int{".": 1, "finance": 0} {
		log, err := jsonschema.UnmarshalJSON(strings.NewReader(r.run(status, "govlint", "check", path, "--format", "sarif")))
		if err = errors.Join(err, schema.Validate(log)); err != nil {
			t.Errorf("%s: %v", strconv.Quote(path), err)
		}
	}
}
