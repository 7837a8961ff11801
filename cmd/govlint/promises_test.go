package main

import (
	"encoding/json"
	"fmt"
	"go/types"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"golang.org/x/tools/go/packages"

	"github.com/govlint/govlint/internal/dev/mcptest"
	"github.com/govlint/govlint/internal/dev/testenv"
	"github.com/govlint/govlint/internal/service/store"
)

// facts are what a program written against govlint may rely on, one a line.
type facts map[string]bool

func (f facts) add(format string, args ...any) { f[fmt.Sprintf(format, args...)] = true }

// TestPromises compares the product with its record. -update adds to the record, and never takes from it.
func TestPromises(t *testing.T) {
	for name, gather := range map[string]func(*testing.T, facts){
		"go": goFacts, "commands": commandFacts, "files": fileFacts, "json": outputFacts, "tools": toolFacts,
	} {
		t.Run(name, func(t *testing.T) {
			path := testenv.Root("testdata", "promises", name+".txt")
			data, err := os.ReadFile(path)
			mcptest.Check(t, err)
			now, promised := facts{}, facts{}
			gather(t, now)
			for line := range strings.Lines(string(data)) {
				fact := strings.TrimSpace(line)
				if promised[fact] = true; !now[fact] {
					t.Errorf("promised, and gone: %s", fact)
				}
			}
			for fact := range now {
				if !promised[fact] && !*update {
					t.Errorf("new; -update promises it for good: %s", fact)
				}
			}
			if *update {
				maps.Copy(promised, now)
				mcptest.Check(t, os.WriteFile(path, []byte(strings.Join(slices.Sorted(maps.Keys(promised)), "\n")+"\n"), 0o644))
			}
		})
	}
}

func goFacts(t *testing.T, f facts) {
	loaded, err := packages.Load(&packages.Config{Mode: packages.NeedName | packages.NeedTypes, Dir: testenv.Root()},
		"./parser", "./resolve", "./verdict", "./lint", "./mcp")
	mcptest.Check(t, err)
	if packages.PrintErrors(loaded) > 0 {
		t.FailNow()
	}
	api := &goAPI{facts: f, seen: map[*types.Named]bool{}}
	for _, p := range loaded {
		for _, name := range p.Types.Scope().Names() {
			object := p.Types.Scope().Lookup(name)
			if !object.Exported() {
				continue
			}
			switch object := object.(type) {
			case *types.TypeName:
				f.add("%s.%s is %s", p.Name, name, api.spell(types.Unalias(object.Type())))
			case *types.Const:
				f.add("%s.%s %s = %s", p.Name, name, api.spell(object.Type()), object.Val().ExactString())
			default:
				f.add("%s.%s %s", p.Name, name, api.spell(object.Type()))
			}
		}
	}
}

// A goAPI follows signatures and fields, because an internal type that they lead to is public too.
type goAPI struct {
	facts
	seen map[*types.Named]bool
}

// spell leaves out the names of parameters, which may change.
func (a *goAPI) spell(of types.Type) string {
	switch of := types.Unalias(of).(type) {
	case *types.Named:
		name := types.TypeString(of, (*types.Package).Name)
		if p := of.Obj().Pkg(); p != nil && strings.HasPrefix(p.Path(), "github.com/govlint/") && !a.seen[of] {
			a.seen[of] = true
			a.members(name, of)
		}
		return name
	case *types.Pointer:
		return "*" + a.spell(of.Elem())
	case *types.Slice:
		return "[]" + a.spell(of.Elem())
	case *types.Map:
		return "map[" + a.spell(of.Key()) + "]" + a.spell(of.Elem())
	case *types.Signature:
		var in, out []string
		for v := range of.Params().Variables() {
			in = append(in, a.spell(v.Type()))
		}
		if of.Variadic() {
			in[len(in)-1] += "..."
		}
		for v := range of.Results().Variables() {
			out = append(out, a.spell(v.Type()))
		}
		return "func(" + strings.Join(in, ", ") + ") (" + strings.Join(out, ", ") + ")"
	default:
		return types.TypeString(of, (*types.Package).Name)
	}
}

func (a *goAPI) members(name string, of *types.Named) {
	if fields, ok := of.Underlying().(*types.Struct); ok {
		for i := range fields.NumFields() {
			if field := fields.Field(i); field.Exported() {
				a.add("%s", strings.TrimSpace(name+"."+field.Name()+" "+a.spell(field.Type())+" "+fields.Tag(i)))
			}
		}
	} else {
		a.add("%s is a %s", name, a.spell(of.Underlying()))
	}
	for method := range types.NewMethodSet(types.NewPointer(of)).Methods() {
		if method.Obj().Exported() {
			a.add("%s.%s %s", name, method.Obj().Name(), a.spell(method.Type()))
		}
	}
}

func commandFacts(_ *testing.T, f facts) {
	var visit func(*cobra.Command)
	visit = func(cmd *cobra.Command) {
		f.add("%s", cmd.CommandPath())
		cmd.Flags().VisitAll(func(flag *pflag.Flag) {
			f.add("%s --%s %s", cmd.CommandPath(), flag.Name, flag.Value.Type())
			if flag.Shorthand != "" {
				f.add("%s -%s", cmd.CommandPath(), flag.Shorthand)
			}
			if c, ok := flag.Value.(choice); ok {
				for _, word := range c.words {
					f.add("%s --%s=%s", cmd.CommandPath(), flag.Name, word)
				}
			}
		})
		for _, child := range cmd.Commands() {
			visit(child)
		}
	}
	visit(rootCommand(&app{}))
}

func fileFacts(t *testing.T, f facts) {
	for _, kind := range []string{"config", "catalog", "policy"} {
		data, err := os.ReadFile(testenv.Root("schemas", kind+".schema.json"))
		mcptest.Check(t, err)
		f.schema(t, kind, data, "optional")
	}
}

func toolFacts(t *testing.T, f facts) {
	server := mcptest.Start(t, testenv.Root("examples", "shop"), mcptest.SQLite(t))
	reply := server.Author(store.Credential{}).Post(`{"jsonrpc":"2.0","id":1,"method":"tools/list"}`)
	for _, tool := range reply.Body.At("result.tools").List() {
		f.schema(t, tool.Get("name")+" takes", []byte(tool.At("inputSchema")), "optional")
		f.schema(t, tool.Get("name")+" gives", []byte(tool.At("outputSchema")), "required")
	}
}

// schema adds keys, types and fixed words. An input must stay "optional", and an output "required".
func (f facts) schema(t *testing.T, title string, data []byte, stays string) {
	var root jsonschema.Schema
	mcptest.Check(t, json.Unmarshal(data, &root))
	open := map[string]bool{}
	var visit func(string, *jsonschema.Schema)
	visit = func(path string, s *jsonschema.Schema) {
		if s == nil || open[s.Ref] {
			return
		}
		if s.Ref != "" {
			open[s.Ref] = true
			name := s.Ref[strings.LastIndex(s.Ref, "/")+1:]
			visit(path, root.Defs[name])
			visit(path, root.Definitions[name])
			delete(open, s.Ref)
		}
		for _, kind := range append(s.Types, s.Type) {
			if kind != "" {
				f.add("%s: %s", path, kind)
			}
		}
		for _, word := range s.Enum {
			f.add("%s = %v", path, word)
		}
		for key, value := range s.Properties {
			if slices.Contains(s.Required, key) == (stays == "required") {
				f.add("%s.%s is %s", path, key, stays)
			}
			visit(path+"."+key, value)
		}
		visit(path+"[]", s.Items)
		visit(path+".*", s.AdditionalProperties)
		for _, arm := range slices.Concat(s.AnyOf, s.OneOf, s.AllOf) {
			visit(path, arm)
		}
	}
	visit(title+" $", &root)
}

// outputFacts adds the keys that commands print, on the examples and on a kept database.
func outputFacts(t *testing.T, f facts) {
	t.Setenv("GOVLINT_NOW", "2026-12-26")
	t.Setenv("GOVLINT_CACHE_DIR", t.TempDir())
	t.Setenv("GOVLINT_DATABASE", filepath.Join(mcptest.Copy(t, testenv.Root("mcp", "testdata", "stored", "1")), "sqlite.db"))
	shop, dbt := mcptest.Copy(t, testenv.Root("examples", "shop")), testenv.Root("examples", "dbt")
	output := func(dir, command, args string) (value any) {
		t.Chdir(dir)
		var stdout, stderr strings.Builder
		if !strings.Contains(args, "--format") {
			args += " --format json"
		}
		run(t.Context(), strings.Fields(command+" "+args), strings.NewReader(""), &stdout, &stderr)
		for printed := json.NewDecoder(strings.NewReader(stdout.String())); printed.More(); {
			value = nil
			mcptest.Check(t, printed.Decode(&value))
			f.keys(command+" $", value)
		}
		if value == nil {
			t.Errorf("%s printed nothing: %s", command, stderr.String())
		}
		return value
	}
	for _, command := range []string{
		"check", "coverage", "policy test", "catalog classify", "client list", "environment list",
		"publication list", "request list", "steward list", "token list", "workspace list",
	} {
		output(shop, command, "")
	}
	output(shop, "lineage", ".")
	output(shop, "authorize", "customers.email --role analyst")
	output(shop, "policy show", "customers.email")
	output(shop, "workspace usage", "--month 2026-12")
	output(shop, "ledger export", "--format jsonl")
	output(shop, "client create", "--name agent")
	output(t.TempDir(), "catalog import", filepath.Join(shop, "schema.sql"))
	output(dbt, "check", "")
	output(dbt, "trace", "practice.owners email")
	for _, draft := range output(shop, "draft list", "").([]any) {
		output(shop, "draft show", draft.(map[string]any)["id"].(string))
	}
}

func (f facts) keys(path string, value any) {
	switch value := value.(type) {
	case map[string]any:
		for key, child := range value {
			f.keys(path+"."+key, child)
		}
	case []any:
		for _, child := range value {
			f.keys(path+"[]", child)
		}
	case nil:
	default:
		f.add("%s: %T", path, value)
	}
}
