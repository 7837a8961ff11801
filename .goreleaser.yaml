# goreleaser release --snapshot --clean    builds everything into dist/, and publishes nothing.
# It needs gcc and aarch64-linux-gnu-gcc, on Linux for x86-64.
version: 2
project_name: govlint

builds:
  # cgo brings in PostgreSQL's own grammar for the cross-check.
  - id: linux
    main: ./cmd/govlint
    goos: [linux]
    goarch: [amd64, arm64]
    env:
      - CGO_ENABLED=1
      - CC={{ if eq .Arch "arm64" }}aarch64-linux-gnu-gcc{{ else }}gcc{{ end }}
    flags: [-trimpath, -buildvcs=true]
    ldflags: [-s -w]
    mod_timestamp: "{{ .CommitTimestamp }}"
  # cgo for macOS needs Apple's SDK, and pg_query_go is not built for Windows.
  - id: desktop
    main: ./cmd/govlint
    goos: [darwin, windows]
    goarch: [amd64, arm64]
    env: [CGO_ENABLED=0]
    flags: [-trimpath, -buildvcs=true]
    ldflags: [-s -w]
    mod_timestamp: "{{ .CommitTimestamp }}"

before:
  hooks:
    - mkdir -p bin/completions
    - sh -c 'for shell in bash zsh fish; do go run ./cmd/govlint completion $shell > bin/completions/govlint.$shell || exit; done'

archives:
  - formats: [tar.gz]
    format_overrides:
      - {goos: windows, formats: [zip]}
    files: [LICENSE, "*.md", docs/*, schemas/*, examples/**/*]

nfpms:
  - ids: [linux]
    formats: [deb]
    maintainer: The govlint authors
    license: Apache-2.0
    section: database
    description: Checks SQL and dbt models against data policies, column by column
    dependencies: ["libc6 (>= 2.34)"]
    recommends: [git]
    contents:
      - {src: LICENSE, dst: /usr/share/doc/govlint/copyright}
      - {src: docs, dst: /usr/share/doc/govlint/docs, type: tree}
      - {src: bin/completions/govlint.bash, dst: /usr/share/bash-completion/completions/govlint}
      - {src: bin/completions/govlint.zsh, dst: /usr/share/zsh/vendor-completions/_govlint}
      - {src: bin/completions/govlint.fish, dst: /usr/share/fish/vendor_completions.d/govlint.fish}

checksum:
  name_template: checksums.txt

release:
  disable: true
