# Runs the tests, gates, keeps the evidence, and publishes the site even when the release is blocked.
name: proofbook
# Evidence ages, so the workflow also runs each week.
on: { push: null, pull_request: null, workflow_dispatch: null, schedule: [{ cron: "17 5 * * 1" }] }
env:
  PROOFBOOK_SOURCE: "" # SET THIS: the URL or path of an archive or a wheel, or "--git URL --rev COMMIT".
  PROOFBOOK_ROOT: "@ROOT@"
  PROOFBOOK_PAGES: "auto" # Anyone can read Pages, so "auto" deploys only a public repository. Or "true" or "false".
permissions: { contents: read }
defaults: { run: { shell: bash } }

jobs:
  test:
    strategy: { fail-fast: false, matrix: { os: [ubuntu-latest], shard: ["1/1"] } }
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v7
      - &install
        name: Install proofbook
        run: |
          tool=$RUNNER_TEMP/proofbook; mkdir "$tool"; echo "$tool/bin" >> "$GITHUB_PATH"
          # @INSTALL@
      # SET THIS: install what your tests need. The next step runs the suites that book.toml saves.
      - run: proofbook run --root "$PROOFBOOK_ROOT" --env "${{ matrix.os }}" --shard "${{ matrix.shard }}"
      - &upload
        if: always() # A failed run is evidence too.
        uses: actions/upload-artifact@v7
        with:
          name: evidence-${{ github.job }}-${{ strategy.job-index }}-${{ github.run_attempt }}
          path: "${{ env.PROOFBOOK_ROOT }}/data/*/*/run-*/\n${{ env.PROOFBOOK_ROOT }}/data/sweeps/"

  prove: # A schedule or a manual start tries every check. After exit 1, the gate decides what blocks.
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
      - *install
      # SET THIS: build the services, install their dependencies and write any env-file.
      - name: Prove
        working-directory: ${{ env.PROOFBOOK_ROOT }}
        run: |
          proofbook pull || [ $? = 1 ]
          case $GITHUB_EVENT_NAME in schedule | workflow_dispatch) only=() ;; *) only=(--changed) ;; esac
          proofbook prove "${only[@]}" -o data/sweeps/ || [ $? = 1 ]
      - *upload

  gate: # Make this job a required check. The job always runs, because a skipped check counts as passed.
    needs: [test, prove]
    if: always()
    runs-on: ubuntu-latest
    permissions: { contents: read, pages: read }
    outputs:
      attempt: ${{ steps.pages.outcome != 'skipped' && steps.site.outcome == 'success' && github.run_attempt || '' }}
    steps:
      - { uses: actions/checkout@v7, with: { fetch-depth: 0 } }
      - *install
      - &download
        uses: actions/download-artifact@v8
        with: { pattern: evidence-*, merge-multiple: true, path: "${{ env.PROOFBOOK_ROOT }}/data" }
      - &pull { run: 'proofbook pull --root "$PROOFBOOK_ROOT" || [ $? = 1 ]' } # After exit 1, the gate blocks.
      - id: pages
        if: (github.event_name == 'schedule' || github.ref_name == github.event.repository.default_branch) &&
          (env.PROOFBOOK_PAGES == 'true' || env.PROOFBOOK_PAGES == 'auto' &&
          github.event.repository.visibility == 'public')
        continue-on-error: true # If Pages is turned off, the gate still answers, and the deploy job fails.
        uses: actions/configure-pages@v6
      - id: build
        continue-on-error: true # A site that reports a broken input is published too. The last step then fails.
        run: proofbook build "$PROOFBOOK_ROOT" -d "$RUNNER_TEMP/site" --base-url "${{ steps.pages.outputs.base_url }}"
      - id: site
        uses: actions/upload-pages-artifact@v5
        with: { name: "site-${{ github.run_attempt }}", path: "${{ runner.temp }}/site", retention-days: 30 }
      - name: Gate
        working-directory: ${{ env.PROOFBOOK_ROOT }}
        run: |
          proofbook gate --format markdown >> "$GITHUB_STEP_SUMMARY" || [ $? = 1 ]
          [ -z "$GITHUB_BASE_REF" ] || proofbook diff "origin/$GITHUB_BASE_REF" --format markdown \
            >> "$GITHUB_STEP_SUMMARY" || [ $? = 1 ] || echo "::warning::proofbook diff failed. The log says why."
          proofbook gate --format github
      - if: steps.build.outcome != 'success' || contains(needs.*.result, 'failure') ||
          contains(needs.*.result, 'cancelled')
        run: echo "::error::The build had an error, or an earlier job failed or did not finish."; exit 1

  keep: # Only this job can write to the repository, so never run the project's code here.
    needs: [test, prove]
    if: (!cancelled()) && (github.event_name == 'schedule' || github.ref_type == 'tag' ||
      github.ref_name == github.event.repository.default_branch)
    runs-on: ubuntu-latest
    permissions: { contents: write }
    steps:
      - { uses: actions/checkout@v7, with: { fetch-depth: 0 } }
      - *install
      - *download
      - *pull
      - run: proofbook push --root "$PROOFBOOK_ROOT"

  deploy:
    needs: gate
    if: ${{ !cancelled() && needs.gate.outputs.attempt }}
    runs-on: ubuntu-latest
    permissions: { contents: read, pages: write, id-token: write }
    concurrency: pages
    environment: { name: github-pages, url: "${{ steps.deploy.outputs.page_url }}" }
    steps:
      - { id: tip, uses: actions/checkout@v7, with: { ref: "${{ github.ref }}" } }
      - id: deploy
        if: steps.tip.outputs.commit == github.sha # A slow run must not replace the site of a newer commit.
        uses: actions/deploy-pages@v5
        with: { artifact_name: "site-${{ needs.gate.outputs.attempt }}" }
