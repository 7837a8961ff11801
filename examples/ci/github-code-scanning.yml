# Save as .github/workflows/govlint.yml. Private repositories need GitHub's paid code scanning for this.
name: govlint
on:
  pull_request:
  push:
    branches: [main]
permissions:
  contents: read
  security-events: write
jobs:
  govlint:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
      - uses: YOUR-ORG/govlint@main # your copy of govlint's repository; pin a commit
        with:
          since: none # code scanning works out what is new, and closes the alerts that a report lacks
          sarif-file: govlint.sarif
      - if: ${{ !cancelled() && hashFiles('govlint.sarif') != '' }}
        uses: github/codeql-action/upload-sarif@v4
        with:
          sarif_file: govlint.sarif
          category: govlint
