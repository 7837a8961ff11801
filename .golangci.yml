version: "2"

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - errorlint
    - gocheckcompilerdirectives
    - gocritic
    - gocyclo
    - intrange
    - misspell
    - nilerr
    - nolintlint
    - revive
    - rowserrcheck
    - unconvert
    - unparam
    - usestdlibvars
    - wastedassign
  settings:
    gocyclo:
      min-complexity: 30
    nolintlint:
      require-explanation: true
      require-specific: true
    depguard:
      # One rule a layer, from the bottom. Each lists what its layer may import from this module: see ARCHITECTURE.md.
      rules:
        base:
          files: ["${base-path}/internal/base/**", "!$test"]
          list-mode: lax
          deny:
            - {pkg: github.com/govlint/govlint, desc: a layer imports only itself and the layers below it}
          allow:
            - github.com/govlint/govlint/internal/base
        sql:
          files: ["${base-path}/internal/sql/**", "${base-path}/parser/**", "${base-path}/resolve/**", "!$test"]
          list-mode: lax
          deny:
            - {pkg: github.com/govlint/govlint, desc: a layer imports only itself and the layers below it}
            - {pkg: os, desc: the core touches no files}
            - {pkg: "net$", desc: the core touches no network}
            - {pkg: net/http, desc: the core touches no network}
          allow:
            - github.com/govlint/govlint/internal/base
            - github.com/govlint/govlint/internal/sql
            - github.com/govlint/govlint/parser
            - github.com/govlint/govlint/resolve
        govern:
          files: ["${base-path}/internal/govern/**", "${base-path}/verdict/**", "!$test"]
          list-mode: lax
          deny:
            - {pkg: github.com/govlint/govlint, desc: a layer imports only itself and the layers below it}
            - {pkg: os, desc: the core touches no files}
            - {pkg: "net$", desc: the core touches no network}
            - {pkg: net/http, desc: the core touches no network}
          allow:
            - github.com/govlint/govlint/internal/base
            - github.com/govlint/govlint/internal/sql
            - github.com/govlint/govlint/parser
            - github.com/govlint/govlint/resolve
            - github.com/govlint/govlint/internal/govern
            - github.com/govlint/govlint/verdict
        frontend:
          files: ["${base-path}/internal/frontend/**", "!$test"]
          list-mode: lax
          deny:
            - {pkg: github.com/govlint/govlint, desc: a layer imports only itself and the layers below it}
          allow:
            - github.com/govlint/govlint/internal/base
            - github.com/govlint/govlint/internal/sql
            - github.com/govlint/govlint/parser
            - github.com/govlint/govlint/resolve
            - github.com/govlint/govlint/internal/govern
            - github.com/govlint/govlint/verdict
            - github.com/govlint/govlint/internal/frontend
        project:
          files: ["${base-path}/internal/project/**", "!$test"]
          list-mode: lax
          deny:
            - {pkg: github.com/govlint/govlint, desc: a layer imports only itself and the layers below it}
          allow:
            - github.com/govlint/govlint/internal/base
            - github.com/govlint/govlint/internal/sql
            - github.com/govlint/govlint/parser
            - github.com/govlint/govlint/resolve
            - github.com/govlint/govlint/internal/govern
            - github.com/govlint/govlint/verdict
            - github.com/govlint/govlint/internal/frontend
            - github.com/govlint/govlint/internal/project
        gate:
          files: ["${base-path}/internal/gate/**", "!$test"]
          list-mode: lax
          deny:
            - {pkg: github.com/govlint/govlint, desc: a layer imports only itself and the layers below it}
          allow:
            - github.com/govlint/govlint/internal/base
            - github.com/govlint/govlint/internal/sql
            - github.com/govlint/govlint/parser
            - github.com/govlint/govlint/resolve
            - github.com/govlint/govlint/internal/govern
            - github.com/govlint/govlint/verdict
            - github.com/govlint/govlint/internal/frontend
            - github.com/govlint/govlint/internal/project
            - github.com/govlint/govlint/internal/gate
        inspect:
          files: ["${base-path}/internal/inspect/**", "!$test"]
          list-mode: lax
          deny:
            - {pkg: github.com/govlint/govlint, desc: a layer imports only itself and the layers below it}
          allow:
            - github.com/govlint/govlint/internal/base
            - github.com/govlint/govlint/internal/sql
            - github.com/govlint/govlint/parser
            - github.com/govlint/govlint/resolve
            - github.com/govlint/govlint/internal/govern
            - github.com/govlint/govlint/verdict
            - github.com/govlint/govlint/internal/frontend
            - github.com/govlint/govlint/internal/project
            - github.com/govlint/govlint/internal/gate
            - github.com/govlint/govlint/internal/inspect
        warehouse:
          files: ["${base-path}/internal/warehouse/**", "!$test"]
          list-mode: lax
          deny:
            - {pkg: github.com/govlint/govlint, desc: a layer imports only itself and the layers below it}
          allow:
            - github.com/govlint/govlint/internal/base
            - github.com/govlint/govlint/internal/sql
            - github.com/govlint/govlint/parser
            - github.com/govlint/govlint/resolve
            - github.com/govlint/govlint/internal/govern
            - github.com/govlint/govlint/verdict
            - github.com/govlint/govlint/internal/frontend
            - github.com/govlint/govlint/internal/project
            - github.com/govlint/govlint/internal/gate
            - github.com/govlint/govlint/internal/inspect
            - github.com/govlint/govlint/internal/warehouse
        setup:
          files: ["${base-path}/internal/setup/**", "!$test"]
          list-mode: lax
          deny:
            - {pkg: github.com/govlint/govlint, desc: a layer imports only itself and the layers below it}
          allow:
            - github.com/govlint/govlint/internal/base
            - github.com/govlint/govlint/internal/sql
            - github.com/govlint/govlint/parser
            - github.com/govlint/govlint/resolve
            - github.com/govlint/govlint/internal/govern
            - github.com/govlint/govlint/verdict
            - github.com/govlint/govlint/internal/frontend
            - github.com/govlint/govlint/internal/project
            - github.com/govlint/govlint/internal/gate
            - github.com/govlint/govlint/internal/inspect
            - github.com/govlint/govlint/internal/warehouse
            - github.com/govlint/govlint/internal/setup
        render:
          files: ["${base-path}/internal/render/**", "!$test"]
          list-mode: lax
          deny:
            - {pkg: github.com/govlint/govlint, desc: a layer imports only itself and the layers below it}
          allow:
            - github.com/govlint/govlint/internal/base
            - github.com/govlint/govlint/internal/sql
            - github.com/govlint/govlint/parser
            - github.com/govlint/govlint/resolve
            - github.com/govlint/govlint/internal/govern
            - github.com/govlint/govlint/verdict
            - github.com/govlint/govlint/internal/frontend
            - github.com/govlint/govlint/internal/project
            - github.com/govlint/govlint/internal/gate
            - github.com/govlint/govlint/internal/inspect
            - github.com/govlint/govlint/internal/warehouse
            - github.com/govlint/govlint/internal/setup
            - github.com/govlint/govlint/internal/render
        service:
          files: ["${base-path}/internal/service/**", "!$test"]
          list-mode: lax
          deny:
            - {pkg: github.com/govlint/govlint, desc: a layer imports only itself and the layers below it}
          allow:
            - github.com/govlint/govlint/internal/base
            - github.com/govlint/govlint/internal/sql
            - github.com/govlint/govlint/parser
            - github.com/govlint/govlint/resolve
            - github.com/govlint/govlint/internal/govern
            - github.com/govlint/govlint/verdict
            - github.com/govlint/govlint/internal/frontend
            - github.com/govlint/govlint/internal/project
            - github.com/govlint/govlint/internal/gate
            - github.com/govlint/govlint/internal/inspect
            - github.com/govlint/govlint/internal/warehouse
            - github.com/govlint/govlint/internal/setup
            - github.com/govlint/govlint/internal/render
            - github.com/govlint/govlint/internal/service
        library:
          files: ["${base-path}/lint/**", "${base-path}/mcp/**", "!$test"]
          deny:
            - {pkg: github.com/govlint/govlint/lint, desc: lint and mcp never import each other}
            - {pkg: github.com/govlint/govlint/mcp, desc: lint and mcp never import each other}
            - {pkg: github.com/govlint/govlint/internal/dev, desc: it is for tests and benchmarks}
        evaluator:
          files: ["${base-path}/verdict/**", "${base-path}/internal/govern/evaluator/**", "!$test"]
          deny:
            - {pkg: github.com/govlint/govlint/internal/sql/syntax, desc: "rules read resolved facts, never syntax"}
        quick-start:
          files: ["!$test"]
          deny:
            - {pkg: github.com/mark3labs/mcp-go/server, desc: its validator adds 12 ms to the start of every command}
            - {pkg: github.com/mark3labs/mcp-go/client, desc: it links mcp-go/server}
            - {pkg: github.com/santhosh-tekuri/jsonschema, desc: it adds 12 ms to the start of every command}
  exclusions:
    presets: [std-error-handling]

formatters:
  enable: [gofmt, goimports]

run:
  build-tags: [bench]
  allow-parallel-runners: true
