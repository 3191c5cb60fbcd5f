# Packs lodscope for each platform. A tag such as v0.2.0 also drafts a release with the archives.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  pack:
    name: ${{ matrix.system }}
    strategy:
      fail-fast: false
      matrix:
        include:
          # The container's C library is older than the runner's, so the program runs on more systems.
          - { system: linux, runner: ubuntu-24.04, container: "rust:1.95-bookworm" }
          - { system: macos, runner: macos-15 }
          # With its C runtime inside, the program needs no Visual C++ package.
          - { system: windows, runner: windows-2025, rustflags: -C target-feature=+crt-static }
    runs-on: ${{ matrix.runner }}
    container: ${{ matrix.container }}
    env:
      RUSTUP_TOOLCHAIN: 1.95.0
      RUSTFLAGS: ${{ matrix.rustflags }}
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --no-self-update
      - run: scripts/package
      - uses: actions/upload-artifact@v6
        with:
          name: lodscope-${{ matrix.system }}
          path: target/dist/*
          if-no-files-found: error

  draft:
    if: github.ref_type == 'tag'
    needs: pack
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v7
        with:
          merge-multiple: true
      - name: Check that the tag is the program's version
        run: ls "lodscope-${GITHUB_REF_NAME#v}"-linux-*
      - run: sha256sum lodscope-* >SHA256SUMS
      - run: gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes lodscope-* SHA256SUMS
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
