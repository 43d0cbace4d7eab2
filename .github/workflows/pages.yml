# Publishes the example, and the manual under manual/, in the way that `proofbook init --ci github` sets up.
name: pages

on:
  push:
    branches: [main]
  workflow_dispatch:

env:
  PROOFBOOK_SOURCE: "--path ."

permissions:
  contents: read

concurrency:
  group: pages
  cancel-in-progress: false

jobs:
  publish:
    # Anyone can read GitHub Pages, so a private fork deploys nothing.
    if: github.event.repository.visibility == 'public'
    runs-on: ubuntu-latest
    permissions:
      contents: read
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deploy.outputs.page_url }}
    steps:
      - uses: actions/checkout@v7

      - name: Install proofbook
        run: |
          read -ra source <<< "$PROOFBOOK_SOURCE"
          cargo install --locked "${source[@]}"

      - name: Record the tests that the manual's promises rest on
        # The manual says so if they fail, and is still published.
        continue-on-error: true
        run: .ci/run

      - id: pages
        uses: actions/configure-pages@v6

      - name: Build
        env:
          BASE_URL: ${{ steps.pages.outputs.base_url }}
        # Exit 1 means that the site was written and says what broke, so it is published too.
        run: |
          proofbook build --dest-dir _site --base-url "$BASE_URL" || [ "$?" -eq 1 ]
          proofbook build docs --dest-dir _site/manual --base-url "$BASE_URL/manual" || [ "$?" -eq 1 ]

      - uses: actions/upload-pages-artifact@v5

      - id: deploy
        uses: actions/deploy-pages@v5

      - name: Gate
        # The example is blocked on purpose, so here it is a green answer that would be wrong.
        run: |
          status=0
          proofbook gate --format markdown >> "$GITHUB_STEP_SUMMARY" || status=$?
          [ "$status" -eq 1 ]
