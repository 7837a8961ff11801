name: govlint
description: Check SQL and dbt models against data policies, with annotations and a job summary.
branding:
  icon: shield
  color: blue

inputs:
  project:
    description: The project's folder. By default every project in the repository is checked.
    default: ""
  since:
    description: Report only what is new since this git ref. "auto" is the base branch of a pull request, and "none" reports all.
    default: auto
  policy-ref:
    description: Judge with the rules of this git ref. "auto" is the base branch of a pull request, and "none" uses the checkout's own.
    default: auto
  fail-on:
    description: The least severity that fails the step, warn or fail. By default govlint.yaml decides.
    default: ""
  sarif-file:
    description: Also write SARIF to this file.
    default: ""
  args:
    description: Further arguments for govlint check, one a line.
    default: ""
  binary:
    description: A govlint to run. By default one is built from the action's source.
    default: ""

runs:
  using: composite
  steps:
    - if: inputs.binary == ''
      uses: actions/setup-go@v5
      with:
        go-version: stable
        cache: false
    - if: inputs.binary == ''
      shell: bash
      run: go build -C "$GITHUB_ACTION_PATH" -o "$RUNNER_TEMP/govlint" ./cmd/govlint
    # Inputs reach the script as variables, so that none can become shell code.
    - shell: bash
      env:
        INPUT_BINARY: ${{ inputs.binary }}
        INPUT_PROJECT: ${{ inputs.project }}
        INPUT_SINCE: ${{ inputs.since }}
        INPUT_POLICY_REF: ${{ inputs.policy-ref }}
        INPUT_FAIL_ON: ${{ inputs.fail-on }}
        INPUT_SARIF_FILE: ${{ inputs.sarif-file }}
        INPUT_ARGS: ${{ inputs.args }}
      run: |
        args=(check --format github --output "markdown=$GITHUB_STEP_SUMMARY")
        add() { if [ -n "$2" ]; then args+=("$1=$2"); fi; }
        add_ref() {
          case "$2" in
            none) ;;
            auto) add "$1" "${GITHUB_BASE_REF:+origin/$GITHUB_BASE_REF}" ;;
            *) args+=("$1=$2") ;;
          esac
        }
        add_ref --since "$INPUT_SINCE"
        add_ref --policy-ref "$INPUT_POLICY_REF"
        add --project "$INPUT_PROJECT"
        add --fail-on "$INPUT_FAIL_ON"
        add --output "${INPUT_SARIF_FILE:+sarif=$INPUT_SARIF_FILE}"
        while read -r arg; do
          if [ -n "$arg" ]; then args+=("$arg"); fi
        done <<<"$INPUT_ARGS"
        exec "${INPUT_BINARY:-$RUNNER_TEMP/govlint}" "${args[@]}"
