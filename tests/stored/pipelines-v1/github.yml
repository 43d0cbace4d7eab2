# Runs the tests, red-proves the plans, builds the site, publishes it even when the release is blocked, and then gates.
# Turn Pages on first: Settings > Pages > Source > GitHub Actions.
name: proofbook

on:
  push:
  pull_request:
  # Evidence ages, so the site is also built when nothing was pushed.
  schedule:
    - cron: "17 5 * * 1"
    # The monthly sweep of every plan. Starting the workflow by hand sweeps too.
    - cron: "47 3 1 * *"
  workflow_dispatch:

env:
  # SET THIS: where proofbook comes from. The URL or path of an archive or a wheel installs in seconds. In it,
  # {target} stands for the runner's platform, as in "<URL>/proofbook-v0.1.0-{target}.tar.gz".
  # Anything else is given to `cargo install`, which takes minutes: "--git <URL> --rev <commit>".
  PROOFBOOK_SOURCE: ""
  PROOFBOOK_ROOT: "."
  # The folder of test plans, from that root. While it holds none, nothing is red-proved.
  PROOFBOOK_PLANS: plans

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        # List each of these under `expect` in book.toml too, as in "suite/unit@ubuntu-latest".
        os: [ubuntu-latest]
        # To split the suite, write ["1/2", "2/2"], and give "$SHARD" to your runner too.
        shard: ["1/1"]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v7

      - id: cache
        uses: actions/cache@v6
        with:
          path: ${{ runner.temp }}/proofbook
          key: proofbook-${{ runner.os }}-${{ runner.arch }}-${{ env.PROOFBOOK_SOURCE }}

      - name: Install proofbook
        env:
          CACHED: ${{ steps.cache.outputs.cache-hit }}
        run: &install |
          tool="$RUNNER_TEMP/proofbook"
          echo "$tool/bin" >> "$GITHUB_PATH"
          if [ "$CACHED" = true ]; then exit 0; fi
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

      # SET THIS: install what your tests need here, and put your own command and report below.
      - name: Test
        env:
          LABEL: ${{ matrix.os }}
          SHARD: ${{ matrix.shard }}
        run: >-
          proofbook run unit --root "$PROOFBOOK_ROOT" --env "$LABEL" --shard "$SHARD"
          --report junit.xml -- pytest --junitxml=junit.xml

      # A failed or cancelled run is evidence too. A job that is run again replaces its own artifact.
      - if: always()
        uses: actions/upload-artifact@v7
        with:
          name: evidence-${{ github.job }}-${{ strategy.job-index }}
          path: ${{ env.PROOFBOOK_ROOT }}/data/*/*/run-*/
          overwrite: true

  prove:
    runs-on: ubuntu-latest
    outputs:
      found: ${{ steps.plans.outputs.found }}
      fetched: ${{ steps.earlier.outputs.fetched }}
    steps:
      - uses: actions/checkout@v7

      - id: plans
        run: |
          if grep -rqsE --include='*.toml' '^\s*(\[\[\s*check|check\s*=)' "$PROOFBOOK_ROOT/$PROOFBOOK_PLANS"; then
            echo found=true >> "$GITHUB_OUTPUT"
          fi

      - id: cache
        if: steps.plans.outputs.found
        uses: actions/cache@v6
        with:
          path: ${{ runner.temp }}/proofbook
          key: proofbook-${{ runner.os }}-${{ runner.arch }}-${{ env.PROOFBOOK_SOURCE }}

      - name: Install proofbook
        if: steps.plans.outputs.found
        env:
          CACHED: ${{ steps.cache.outputs.cache-hit }}
        run: *install

      # Exit 2 means that there is no such branch yet. Any other failure could hide a blind verdict.
      - name: Fetch earlier results
        id: earlier
        run: |
          status=0
          git ls-remote --exit-code origin refs/heads/proofbook-evidence || status=$?
          if [ "$status" -eq 2 ]; then exit 0; fi
          echo fetched=true >> "$GITHUB_OUTPUT"
          git fetch origin refs/heads/proofbook-evidence
          mkdir -p "$PROOFBOOK_ROOT/data"
          git archive FETCH_HEAD | tar -x -C "$PROOFBOOK_ROOT/data"

      # SET THIS, if you have plans: build the services, install their dependencies and write any env-file here.
      - name: Prove
        if: steps.plans.outputs.found
        env:
          SWEEP: ${{ github.event.schedule == '47 3 1 * *' || github.event_name == 'workflow_dispatch' }}
        # Exit 1 means that some check was not proved. Whether that blocks is for the gate to say.
        run: |
          cd "$PROOFBOOK_ROOT"
          if [ "$SWEEP" = true ]; then only=(); else only=(--changed); fi
          proofbook prove "$PROOFBOOK_PLANS" "${only[@]}" -o data/sweeps/ || [ "$?" -eq 1 ]

      - if: always() && (steps.plans.outputs.found || steps.earlier.outputs.fetched)
        uses: actions/upload-artifact@v7
        with:
          name: red-proofs
          path: ${{ env.PROOFBOOK_ROOT }}/data/sweeps/
          overwrite: true

  # Caches and artifacts do not outlast a month, so results are kept on a branch. This job runs none of the project's code.
  keep:
    needs: prove
    if: needs.prove.outputs.found && github.event_name != 'pull_request' && (github.event_name == 'schedule' || github.ref == format('refs/heads/{0}', github.event.repository.default_branch))
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v7

      - uses: actions/download-artifact@v8
        with:
          name: red-proofs
          path: .proofbook-kept/sweeps

      # It only ever adds files, and never forces. If another run pushed first, it tries again.
      - name: Keep the results
        run: |
          export GIT_INDEX_FILE="$PWD/.git/proofbook-index"
          for _ in 1 2 3; do
            git read-tree --empty
            parent=()
            if git fetch origin refs/heads/proofbook-evidence; then
              git read-tree FETCH_HEAD
              parent=(-p FETCH_HEAD)
            fi
            before=$(git write-tree)
            git --work-tree=.proofbook-kept add --force --ignore-removal sweeps
            tree=$(git write-tree)
            if [ "$tree" = "$before" ]; then exit 0; fi
            commit=$(git -c user.name=proofbook -c user.email=proofbook@localhost commit-tree "${parent[@]}" -m "Keep red-proofs" "$tree")
            if git push origin "$commit:refs/heads/proofbook-evidence"; then exit 0; fi
          done
          exit 1

  build:
    needs: [test, prove]
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    permissions:
      contents: read
      pages: read
    outputs:
      built: ${{ steps.build.outputs.status }}
      gated: ${{ steps.gate.outputs.status }}
      publish: ${{ steps.pages.outcome == 'success' }}
    steps:
      - uses: actions/checkout@v7

      - id: cache
        uses: actions/cache@v6
        with:
          path: ${{ runner.temp }}/proofbook
          key: proofbook-${{ runner.os }}-${{ runner.arch }}-${{ env.PROOFBOOK_SOURCE }}

      - name: Install proofbook
        env:
          CACHED: ${{ steps.cache.outputs.cache-hit }}
        run: *install

      - uses: actions/download-artifact@v8
        with:
          pattern: evidence-*
          merge-multiple: true
          path: ${{ env.PROOFBOOK_ROOT }}/data

      # The site is built without them if the prove job failed, and then says that they are missing.
      - if: needs.prove.outputs.found || needs.prove.outputs.fetched
        continue-on-error: ${{ needs.prove.result != 'success' }}
        uses: actions/download-artifact@v8
        with:
          name: red-proofs
          path: ${{ env.PROOFBOOK_ROOT }}/data/sweeps

      - id: pages
        if: github.event_name != 'pull_request' && (github.event_name == 'schedule' || github.ref_name == github.event.repository.default_branch)
        uses: actions/configure-pages@v6

      # Each test's history lives in the published report. It changes no verdict.
      - name: Fetch the published report
        if: steps.pages.outcome == 'success'
        env:
          BASE_URL: ${{ steps.pages.outputs.base_url }}
        # The query gets past the cache in front of Pages.
        run: |
          curl --fail --silent --show-error --location --compressed --retry 3 --max-time 120 \
            --output .proofbook-previous.json "$BASE_URL/report/report.json?$(date +%s)" ||
            echo "::warning::The published report could not be fetched, so each test's history starts here."

      - name: Build
        id: build
        env:
          BASE_URL: ${{ steps.pages.outputs.base_url }}
        # Exit 1 means that the site was written and says what broke, so it is published too.
        run: |
          status=0
          proofbook build "$PROOFBOOK_ROOT" --dest-dir _site --base-url "$BASE_URL" \
            --previous .proofbook-previous.json --history-only || status=$?
          echo "status=$status" >> "$GITHUB_OUTPUT"
          [ "$status" -le 1 ]

      - if: steps.pages.outcome == 'success'
        uses: actions/upload-pages-artifact@v5

      - name: Ask the gate
        id: gate
        run: |
          status=0
          proofbook gate "$PROOFBOOK_ROOT" --format github || status=$?
          echo "status=$status" >> "$GITHUB_OUTPUT"
          proofbook gate "$PROOFBOOK_ROOT" --format markdown >> "$GITHUB_STEP_SUMMARY" || true

  publish:
    needs: build
    if: ${{ !cancelled() && needs.build.outputs.publish == 'true' }}
    runs-on: ubuntu-latest
    permissions:
      pages: write
      id-token: write
    concurrency:
      group: pages
      cancel-in-progress: false
    environment:
      name: github-pages
      url: ${{ steps.deploy.outputs.page_url }}
    steps:
      - id: deploy
        uses: actions/deploy-pages@v5

  # Make this job a required check. It always runs, because a skipped job would count as passed.
  gate:
    needs: [test, prove, keep, build, publish]
    if: always()
    runs-on: ubuntu-latest
    steps:
      - name: Gate
        env:
          BUILT: ${{ needs.build.outputs.built }}
          GATED: ${{ needs.build.outputs.gated }}
        run: |
          echo "build exited ${BUILT:-never}, and gate exited ${GATED:-never}. The build job has the reasons."
          [ "$BUILT" = 0 ] && [ "$GATED" = 0 ]

      # A job that died before its tests started has left no record for the gate to miss.
      - name: Every test job passed
        if: needs.test.result != 'success'
        run: |
          echo "A test job failed, or did not finish."
          exit 1

      - name: The plans were tried, and their results kept
        if: needs.prove.result != 'success' || needs.keep.result == 'failure'
        run: |
          echo "The prove job or the keep job failed."
          exit 1
