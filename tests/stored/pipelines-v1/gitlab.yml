# Runs the tests, red-proves the plans, builds the site, publishes it even when the release is blocked, and then gates.
# Needs GitLab 17.10 or later. Add a weekly schedule too: evidence ages when nothing is pushed.
# With plans, also add a monthly schedule that sets PROOFBOOK_SWEEP to true.

variables:
  # SET THIS: where proofbook comes from. The URL or path of an archive or a wheel installs in seconds. In it,
  # {target} stands for the runner's platform, as in "<URL>/proofbook-v0.1.0-{target}.tar.gz".
  # Anything else is given to `cargo install`, which takes minutes: "--git <URL> --rev <commit>".
  PROOFBOOK_SOURCE: ""
  PROOFBOOK_ROOT: "."
  # The folder of test plans, from that root. While it holds none, nothing is red-proved.
  PROOFBOOK_PLANS: plans
  PROOFBOOK_SWEEP:
    value: "false"
    description: With true, every plan is tried. Otherwise only checks with no current proof are.

# Merge requests are gated too. A branch that has one open gets no second pipeline.
workflow:
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    - if: $CI_PIPELINE_SOURCE == "push" && $CI_OPEN_MERGE_REQUESTS && $CI_COMMIT_BRANCH && $CI_COMMIT_BRANCH != $CI_DEFAULT_BRANCH
      when: never
    - when: always

stages: [test, publish, gate]

.proofbook:
  # With an archive or a wheel, any image will do that has glibc, bash, git, curl and unzip.
  image: rust:1
  cache:
    key: proofbook
    paths: [.proofbook-tool]
  before_script:
    - |
      tool="$PWD/.proofbook-tool"
      export PATH="$tool/bin:$PATH"
      source=${PROOFBOOK_SOURCE:?Set PROOFBOOK_SOURCE at the top of this file.}
      case $source in
        *.whl | *.tar.gz)
          arch=$(uname -m | sed s/arm64/aarch64/)
          case $(uname -s) in
            Linux) source=${source//\{target\}/$arch-unknown-linux-gnu} ;;
            Darwin) source=${source//\{target\}/$arch-apple-darwin} ;;
            *) source=${source//\{target\}/$arch-pc-windows-msvc} ;;
          esac
          mkdir -p "$tool/bin"
          case $source in
            *://*) curl --fail --silent --show-error --location --retry 3 "$source" > "$tool/package" ;;
            *) cp "$source" "$tool/package" ;;
          esac
          case $source in
            *.whl) (cd "$tool/bin" && unzip -qoj ../package '*/scripts/*') ;;
            *) (cd "$tool/bin" && tar -xzf ../package --strip-components 1) ;;
          esac
          ;;
        *) echo "$source" | xargs cargo install --locked --root "$tool" ;;
      esac
      "$tool/bin/proofbook" --version

test:
  extends: .proofbook
  stage: test
  rules:
    - when: on_success
  parallel:
    matrix:
      # List each label under `expect` in book.toml too, as in "suite/unit@linux".
      - LABEL: [linux]
        # To split the suite, write ["1/2", "2/2"], and give "$SHARD" to your runner too.
        SHARD: ["1/1"]
  script:
    # SET THIS: install what your tests need first, and put your own command and report here.
    - >-
      proofbook run unit --root "$PROOFBOOK_ROOT" --env "$LABEL" --shard "$SHARD"
      --report junit.xml -- pytest --junitxml=junit.xml
  artifacts:
    # A failed run is evidence too.
    when: always
    paths:
      - $PROOFBOOK_ROOT/data/

prove:
  extends: .proofbook
  stage: test
  rules:
    - when: on_success
  script:
    - cd "$PROOFBOOK_ROOT"
    # Exit 2 means that there is no such branch yet. Any other failure could hide a blind verdict.
    - |
      status=0
      git ls-remote --exit-code origin refs/heads/proofbook-evidence || status=$?
      if [ "$status" -ne 2 ]; then
        git fetch origin refs/heads/proofbook-evidence
        mkdir -p data
        git -C "$CI_PROJECT_DIR" archive FETCH_HEAD | tar -x -C data
      fi
    - grep -rqsE --include='*.toml' '^\s*(\[\[\s*check|check\s*=)' "$PROOFBOOK_PLANS" || exit 0
    # SET THIS, if you have plans: build the services, install their dependencies and write any env-file here.
    # Exit 1 means that some check was not proved. Whether that blocks is for the gate to say.
    - |
      if [ "$PROOFBOOK_SWEEP" = true ]; then only=(); else only=(--changed); fi
      proofbook prove "$PROOFBOOK_PLANS" "${only[@]}" -o data/sweeps/ || [ "$?" -eq 1 ]
  artifacts:
    when: always
    paths:
      - $PROOFBOOK_ROOT/data/sweeps/

# Caches and artifacts do not outlast a month, so results are kept on a branch. Under Settings > CI/CD >
# Job token permissions, allow Git push requests; or set PROOFBOOK_PUSH_URL to an address with a token.
keep:
  image: rust:1
  stage: publish
  needs: [prove]
  rules:
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  script:
    - grep -rqsE --include='*.toml' '^\s*(\[\[\s*check|check\s*=)' "$PROOFBOOK_ROOT/$PROOFBOOK_PLANS" || exit 0
    # It only ever adds files, and never forces. If another run pushed first, it tries again.
    - |
      export GIT_INDEX_FILE="$PWD/.git/proofbook-index"
      for _ in 1 2 3; do
        git read-tree --empty
        parent=()
        if git fetch origin refs/heads/proofbook-evidence; then
          git read-tree FETCH_HEAD
          parent=(-p FETCH_HEAD)
        fi
        before=$(git write-tree)
        git --work-tree="$PROOFBOOK_ROOT/data" add --force --ignore-removal sweeps
        tree=$(git write-tree)
        if [ "$tree" = "$before" ]; then exit 0; fi
        commit=$(git -c user.name=proofbook -c user.email=proofbook@localhost commit-tree "${parent[@]}" -m "Keep red-proofs" "$tree")
        if git push "${PROOFBOOK_PUSH_URL:-$CI_REPOSITORY_URL}" "$commit:refs/heads/proofbook-evidence"; then exit 0; fi
      done
      exit 1

publish:
  extends: .proofbook
  stage: publish
  pages: true
  rules:
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
      when: always
  script:
    # Each test's history lives in the published report. It changes no verdict. The query gets past any cache.
    - |
      curl --fail --silent --show-error --location --compressed --retry 3 --max-time 120 \
        --output .proofbook-previous.json "$CI_PAGES_URL/report/report.json?$(date +%s)" ||
        echo "Warning: the published report could not be fetched, so each test's history starts here."
    # Exit 1 means that the site was written and says what broke, so it is published too.
    - |
      proofbook build "$PROOFBOOK_ROOT" --dest-dir public --base-url "$CI_PAGES_URL" \
        --previous .proofbook-previous.json --history-only || [ "$?" -eq 1 ]

gate:
  extends: .proofbook
  stage: gate
  rules:
    - when: always
  script:
    - proofbook gate "$PROOFBOOK_ROOT"
