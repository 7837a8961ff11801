# Add to .gitlab-ci.yml, and set GOVLINT_REPOSITORY to the URL of your copy of govlint's repository.
govlint:
  image: golang:1.26
  variables:
    GIT_DEPTH: 0 # the comparison needs the target branch
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  before_script:
    - git clone --depth 1 "$GOVLINT_REPOSITORY" /tmp/govlint
    - go install -C /tmp/govlint ./cmd/govlint
  script:
    - git fetch origin "+refs/heads/$CI_MERGE_REQUEST_TARGET_BRANCH_NAME:refs/remotes/origin/target"
    - govlint check --since origin/target --policy-ref origin/target --output gitlab=govlint-quality.json --output junit=govlint-junit.xml
  artifacts:
    when: always
    reports:
      codequality: govlint-quality.json
      junit: govlint-junit.xml
