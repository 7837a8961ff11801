# Save as .github/workflows/govlint.yml.
name: govlint
on:
  pull_request:
  push:
    branches: [main]
permissions:
  contents: read
jobs:
  govlint:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0 # the comparison needs the base branch
      - uses: YOUR-ORG/govlint@main # your copy of govlint's repository; pin a commit
