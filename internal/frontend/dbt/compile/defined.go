package compile

import (
	_ "embed"
	"slices"
	"strings"
	"sync"

	"github.com/govlint/govlint/internal/frontend/jinja"
)

// A template can ask whether a macro is defined. The answer is dbt's, whether or not we have a stand-in for the macro.

// Each line has an adapter, or "default" for dbt itself, and names of macros that come with it.
//
//go:embed macros/names.txt
var macroNames string

var adaptersByMacro = sync.OnceValue(func() map[string][]string {
	adapters := map[string][]string{}
	for line := range strings.Lines(macroNames) {
		words := strings.Fields(line)
		for _, name := range words[1:] {
			adapters[name] = append(adapters[name], words[0])
		}
	}
	return adapters
})

// comesWithDbt reports whether every adapter has a macro.
func comesWithDbt(name string) bool { return slices.Contains(adaptersByMacro()[name], "default") }

// mayComeWithDbt reports whether dbt or the adapter has a macro, or may have that version of one.
func (c *Compiler) mayComeWithDbt(name string) bool {
	inUse := func(adapter string) bool { return slices.Contains(c.prefixes(), adapter) }
	if prefix, _, isVersion := strings.Cut(name, "__"); isVersion {
		return inUse(prefix)
	}
	return slices.ContainsFunc(adaptersByMacro()[name], inUse)
}

// optional returns a macro that a real run may lack. If we lack it, macro is undefined, and calling it fails.
func optional(name string, macro value) value {
	return &jinja.Object{
		Optional: name,
		Call:     func(s *state, a args) value { return s.Call(macro, a) },
		Attr:     func(s *state, attr string) value { return s.Attr(macro, attr) },
	}
}

// globalMacro returns one of dbt's macros that is named without its package, or nil.
func (r *run) globalMacro(s *state, name string) value {
	v := r.ownMacro(s, "dbt", name)
	if v == nil {
		return nil
	}
	return r.asInDbt("dbt", name, v)
}

// asInDbt returns a package's macro so that it is defined if dbt's is. found is what we have for it, or nil.
func (r *run) asInDbt(namespace, name string, found value) value {
	pkg := r.Package(namespace)
	full := namespace + "." + name
	switch {
	case pkg != nil && pkg.Macros[name] != nil && found != nil:
		return found
	case pkg != nil && namespace != "dbt":
		return undefined(full)
	case found == nil:
		return optional(full, undefined(full))
	case namespace == "dbt" && comesWithDbt(name), namespace != "dbt" && ownPackages()[namespace].Macros[name] != nil:
		return found
	}
	return optional(full, found)
}
