package project

import (
	"bytes"
	"encoding/json"
	"flag"
	"os"
	"path/filepath"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"go.yaml.in/yaml/v3"

	"github.com/govlint/govlint/internal/base/yamlfile"
	"github.com/govlint/govlint/internal/dev/testenv"
	"github.com/govlint/govlint/internal/govern/catalogfile"
	"github.com/govlint/govlint/internal/govern/policy"
)

var update = flag.Bool("update", false, "rewrite schemas/")

func TestSchemas(t *testing.T) {
	for _, c := range []struct {
		name, examples string
		schema         []byte
	}{
		{"config", "govlint.yaml", must(yamlfile.Schema[Config]("govlint.yaml"))(t)},
		{"catalog", "catalog.yaml", must(yamlfile.Schema[catalogfile.Catalog]("govlint catalog"))(t)},
		{"policy", "policies/*.yaml", must(yamlfile.Schema[policy.Policy]("govlint policy"))(t)},
	} {
		path := testenv.Root("schemas", c.name+".schema.json")
		if *update {
			if err := os.WriteFile(path, c.schema, 0o644); err != nil {
				t.Fatal(err)
			}
		}
		if !bytes.Equal(must(os.ReadFile(path))(t), c.schema) {
			t.Errorf("%s is out of date; run go test ./internal/project -run Schemas -update", path)
		}
		schema := must(jsonschema.NewCompiler().Compile(path))(t)
		if validate(t, schema, []byte("misspelt: key")) == nil {
			t.Errorf("the %s schema takes an unknown key", c.name)
		}
		for _, example := range must(filepath.Glob(testenv.Root("examples", "*", c.examples)))(t) {
			if err := validate(t, schema, must(os.ReadFile(example))(t)); err != nil {
				t.Errorf("%s: %v", example, err)
			}
		}
	}
}

func validate(t *testing.T, schema *jsonschema.Schema, text []byte) error {
	var value any
	if err := yaml.Unmarshal(text, &value); err != nil {
		return err
	}
	return schema.Validate(must(jsonschema.UnmarshalJSON(bytes.NewReader(must(json.Marshal(value))(t))))(t))
}
