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
      # Data flows one way: parser, resolve, verdict, then lint or mcp, then cmd.
      rules:
        pure-core:
          files: ["${base-path}/parser/*.go", "${base-path}/resolve/*.go", "${base-path}/verdict/*.go", "${base-path}/internal/evaluator/*.go", "${base-path}/internal/syntax/*.go", "!$test"]
          deny:
            - {pkg: os, desc: the core touches no files}
            - {pkg: net, desc: the core touches no network}
            - {pkg: github.com/govlint/govlint/internal/project, desc: the core is given its input}
            - {pkg: github.com/govlint/govlint/internal/analyze, desc: analyze builds on the core}
        parser:
          files: ["${base-path}/parser/*.go", "${base-path}/internal/syntax/*.go", "!$test"]
          deny:
            - {pkg: github.com/govlint/govlint/resolve, desc: resolve builds on parser}
            - {pkg: github.com/govlint/govlint/verdict, desc: verdict builds on parser}
            - {pkg: github.com/govlint/govlint/internal/evaluator, desc: verdict builds on parser}
        resolve:
          files: ["${base-path}/resolve/*.go", "!$test"]
          deny:
            - {pkg: github.com/govlint/govlint/verdict, desc: verdict builds on resolve}
            - {pkg: github.com/govlint/govlint/internal/evaluator, desc: verdict builds on resolve}
        verdict:
          files: ["${base-path}/verdict/*.go", "${base-path}/internal/evaluator/*.go", "!$test"]
          deny:
            - {pkg: github.com/govlint/govlint/internal/syntax, desc: "verdict reads resolved facts, never syntax"}
        below-the-faces:
          files: ["${base-path}/parser/*.go", "${base-path}/resolve/*.go", "${base-path}/verdict/*.go", "${base-path}/internal/evaluator/*.go", "${base-path}/internal/syntax/*.go", "${base-path}/internal/project/*.go", "${base-path}/internal/analyze/*.go", "${base-path}/internal/fix/*.go", "${base-path}/internal/dbt/*.go", "!$test"]
          deny:
            - {pkg: github.com/govlint/govlint/lint, desc: both faces share this package}
            - {pkg: github.com/govlint/govlint/mcp, desc: both faces share this package}
        lint:
          files: ["${base-path}/lint/*.go", "!$test"]
          deny:
            - {pkg: github.com/govlint/govlint/mcp, desc: the two faces never import each other}
        mcp:
          files: ["${base-path}/mcp/*.go", "!$test"]
          deny:
            - {pkg: github.com/govlint/govlint/lint, desc: the two faces never import each other}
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
