# Publishes the example, and the manual under manual/, with the jobs that `proofbook init --ci github` writes.
name: pages
on: { push: { branches: [main] }, workflow_dispatch: null }
permissions: { contents: read }
defaults: { run: { shell: bash } }

jobs:
  test:
    # Anyone can read Pages, so a private fork deploys nothing.
    if: github.event.repository.visibility == 'public' && github.ref == 'refs/heads/main'
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
      - run: .ci/run # This runs the suites that docs/book.toml saves.
      - if: always() # A failed run is evidence too.
        uses: actions/upload-artifact@v7
        with: { name: "evidence-${{ github.run_attempt }}", path: "docs/data/*/*/run-*/" }

  gate:
    needs: test
    if: ${{ !cancelled() && needs.test.result != 'skipped' }}
    runs-on: ubuntu-latest
    permissions: { contents: read, pages: read }
    outputs:
      attempt: ${{ steps.site.outcome == 'success' && github.run_attempt || '' }}
    steps:
      - &checkout { uses: actions/checkout@v7, with: { fetch-depth: 0 } }
      - &install { run: cargo install --locked --path . }
      - &download
        uses: actions/download-artifact@v8
        with: { pattern: evidence-*, merge-multiple: true, path: docs/data }
      - run: proofbook pull --root docs || [ $? = 1 ] # After exit 1, the gate blocks.
      - { id: pages, uses: actions/configure-pages@v6 }
      - name: Build # After exit 1 the site says what broke, so the site is published too.
        id: build
        env: { BASE_URL: "${{ steps.pages.outputs.base_url }}" }
        run: |
          broken() { [ $? = 1 ] && echo broken=true >> "$GITHUB_OUTPUT"; }
          proofbook build -d "$RUNNER_TEMP/site" --base-url "$BASE_URL" || broken
          proofbook build docs -d "$RUNNER_TEMP/site/manual" --base-url "$BASE_URL/manual" || broken
      - id: site
        uses: actions/upload-pages-artifact@v5
        with: { name: "site-${{ github.run_attempt }}", path: "${{ runner.temp }}/site", retention-days: 30 }
      - name: Gate the manual
        run: proofbook gate docs --format markdown >> "$GITHUB_STEP_SUMMARY"
      - name: Gate the example, which is blocked on purpose
        run: status=0; proofbook gate || status=$?; [ "$status" = 1 ]
      - if: steps.build.outputs.broken || needs.test.result != 'success'
        run: echo "::error::The build had an error, or the test job failed or did not finish."; exit 1

  keep: # Only this job can write to the repository. It compiles proofbook from main, and runs no tests.
    needs: test
    if: ${{ !cancelled() && needs.test.result != 'skipped' }}
    runs-on: ubuntu-latest
    permissions: { contents: write }
    steps: [*checkout, *install, *download, { run: proofbook push --root docs }]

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
