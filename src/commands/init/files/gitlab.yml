# Runs the tests, gates, keeps the evidence, and publishes the site even when the release is blocked.
# Needs GitLab 17.10 or later. Evidence ages, so add a weekly schedule too.
variables:
  PROOFBOOK_SOURCE: "" # SET THIS: the URL or path of an archive or a wheel, or "--git URL --rev COMMIT".
  PROOFBOOK_ROOT: "@ROOT@"
  PROOFBOOK_PAGES: "auto" # Pages may be open to all, so "auto" deploys only a public project. Or "true" or "false".
  GIT_DEPTH: "0"
workflow:
  rules: # A branch with an open merge request gets only the merge request's pipeline.
    - if: $CI_PIPELINE_SOURCE != "push" || $CI_OPEN_MERGE_REQUESTS == null || $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
default:
  image: rust:1 # With an archive or a wheel, any image will do that has glibc, bash, git, curl and unzip.
  before_script:
    - |
      tool=$(mktemp -d); export PATH="$tool/bin:$PATH"
      # @INSTALL@

test:
  parallel: { matrix: [{ LABEL: [linux], SHARD: ["1/1"] }] }
  script: # SET THIS: first install what your tests need. The next line runs the suites that book.toml saves.
    - proofbook run --root "$PROOFBOOK_ROOT" --env "$LABEL" --shard "$SHARD"
  artifacts: { when: always, paths: [$PROOFBOOK_ROOT/data/*/*/run-*/*] } # A failed run is evidence too.

prove: # A schedule or a manual start tries every check. After exit 1, the gate decides what blocks.
  script: # SET THIS: first build the services, install their dependencies and write any env-file.
    - cd "$PROOFBOOK_ROOT"
    - proofbook pull || [ $? = 1 ]
    - case $CI_PIPELINE_SOURCE in schedule | web) only=() ;; *) only=(--changed) ;; esac
    - proofbook prove "${only[@]}" -o data/sweeps/ || [ $? = 1 ]
  artifacts: { when: always, paths: [$PROOFBOOK_ROOT/data/sweeps/] }

gate:
  stage: deploy
  when: always
  allow_failure: { exit_codes: [75] } # Exit 75 is a warning: the gate passed, but diff could not compare.
  script:
    - &pull proofbook pull --root "$PROOFBOOK_ROOT" || [ $? = 1 ] # After exit 1, the gate blocks.
    - proofbook build "$PROOFBOOK_ROOT" -d proofbook-site || failed=1
    - proofbook gate "$PROOFBOOK_ROOT" || failed=1
    - base=${CI_MERGE_REQUEST_TARGET_BRANCH_SHA:-$CI_MERGE_REQUEST_DIFF_BASE_SHA}
    - test -z "$base" || proofbook diff "$base" --root "$PROOFBOOK_ROOT" 2>&1 | tee proofbook-site/diff.txt ||
      [ $? = 1 ] || exit "${failed:-75}"
    - exit "${failed:-0}"
  artifacts: { when: always, expose_as: proofbook site and diff, paths: [proofbook-site/] }

keep: # Only this job can write to the repository, so never run the project's code here.
  stage: deploy
  rules: [{ if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH || $CI_COMMIT_TAG, when: always }]
  # SET THIS in the project's settings: PROOFBOOK_PUSH_URL, a protected variable for only this environment.
  environment: { name: proofbook-evidence, action: prepare }
  script:
    - *pull
    - proofbook push --root "$PROOFBOOK_ROOT" --remote "${PROOFBOOK_PUSH_URL:?is unset, or this ref is not protected}"

deploy:
  stage: deploy
  pages: { publish: proofbook-site }
  rules:
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH && ($PROOFBOOK_PAGES == "true" ||
        $PROOFBOOK_PAGES == "auto" && $CI_PROJECT_VISIBILITY == "public")
      when: always
  allow_failure: { exit_codes: [75] } # Exit 75: a newer commit has its own pipeline, so this job deploys nothing.
  script:
    - *pull
    - proofbook build "$PROOFBOOK_ROOT" -d proofbook-site --base-url "$CI_PAGES_URL" || [ $? = 1 ]
    - tip=$(git ls-remote --exit-code origin "refs/heads/$CI_DEFAULT_BRANCH" | cut -f1)
    - test "$tip" = "$CI_COMMIT_SHA" || exit 75
