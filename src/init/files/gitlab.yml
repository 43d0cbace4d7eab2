# Builds the site, publishes it even when the release is blocked, and then gates.
# Needs GitLab 17.10 or later. Add a weekly schedule too: evidence ages when nothing is pushed.

variables:
  # SET THIS: where proofbook comes from, as arguments to `cargo install`.
  # For example "--git <URL of proofbook's repository> --rev <commit>".
  PROOFBOOK_SOURCE: ""
  PROOFBOOK_ROOT: "@ROOT@"

# Run your tests in the first stage, with `allow_failure: true`, and keep their reports in data/ as artifacts.
stages: [test, publish, gate]

.proofbook:
  image: rust:1
  cache:
    key: proofbook
    paths: [.proofbook-tool]
  before_script:
    - |
      : "${PROOFBOOK_SOURCE:?Set PROOFBOOK_SOURCE at the top of .gitlab-ci.yml.}"
      echo "$PROOFBOOK_SOURCE" | xargs cargo install --locked --root .proofbook-tool
      export PATH="$PWD/.proofbook-tool/bin:$PATH"

publish:
  extends: .proofbook
  stage: publish
  pages: true
  rules:
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  script:
    # Exit 1 means that the site was written and says what broke, so it is published too.
    - proofbook build "$PROOFBOOK_ROOT" --dest-dir public --base-url "$CI_PAGES_URL" || [ "$?" -eq 1 ]

gate:
  extends: .proofbook
  stage: gate
  when: always
  script:
    - proofbook gate "$PROOFBOOK_ROOT"
