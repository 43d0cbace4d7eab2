# A tag such as v0.1.0 makes a draft release, with a wheel and an archive for each platform.
name: release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  binary:
    strategy:
      matrix:
        include:
          - { os: ubuntu-latest, target: x86_64-unknown-linux-gnu }
          - { os: ubuntu-24.04-arm, target: aarch64-unknown-linux-gnu }
          - { os: macos-latest, target: aarch64-apple-darwin }
          - { os: macos-15-intel, target: x86_64-apple-darwin }
          - { os: windows-latest, target: x86_64-pc-windows-msvc }
    runs-on: ${{ matrix.os }}
    env:
      TARGET: ${{ matrix.target }}
    steps:
      - uses: actions/checkout@v7

      # On Linux it builds against glibc 2.28, so that the program also runs on older systems.
      - uses: PyO3/maturin-action@v1
        with:
          target: ${{ matrix.target }}
          manylinux: "2_28"
          args: --out dist

      - name: Pack, and try what was packed
        run: |
          mkdir packed
          cp dist/*.whl packed
          scripts/archive packed/*.whl "$TARGET"
          tar -xzf packed/*.tar.gz
          program="proofbook-$GITHUB_REF_NAME-$TARGET/proofbook"
          [ "$("$program" --version)" = "proofbook ${GITHUB_REF_NAME#v}" ]
          "$program" build --strict

      - uses: actions/upload-artifact@v7
        with:
          name: ${{ matrix.target }}
          path: packed

  release:
    needs: binary
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v8
        with:
          merge-multiple: true

      - name: Attach the wheels and archives
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          sha256sum proofbook-* > SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --draft --generate-notes proofbook-* SHA256SUMS
