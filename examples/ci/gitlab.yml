# Add to .gitlab-ci.yml, and set GOVLINT_REPOSITORY to the URL of your copy of govlint's repository.
govlint:
  image: golang:1.26
  variables:
    GIT_DEPTH: 0 # the comparison needs the target branch
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    # Code Quality compares a merge request's report with that of its target branch. List any other target here.
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  before_script:
    - git clone --depth 1 "$GOVLINT_REPOSITORY" /tmp/govlint
    - go install -C /tmp/govlint ./cmd/govlint
  script:
    # Both reports hold every finding, or GitLab would show the old ones as fixed. Only new ones fail the job.
    - |
      if [ -z "$CI_MERGE_REQUEST_TARGET_BRANCH_NAME" ]; then
        govlint check --output gitlab=govlint-quality.json || [ $? -eq 1 ]
      else
        git fetch origin "+refs/heads/$CI_MERGE_REQUEST_TARGET_BRANCH_NAME:refs/remotes/origin/target"
        govlint check --policy-ref origin/target --format gitlab > govlint-quality.json || [ $? -eq 1 ]
        govlint check --since origin/target --policy-ref origin/target --output junit=govlint-junit.xml
      fi
  artifacts:
    when: always
    reports:
      codequality: govlint-quality.json
      junit: govlint-junit.xml
