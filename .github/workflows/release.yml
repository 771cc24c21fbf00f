# Builds an archive for each platform and the npm tarballs. A version tag also drafts a release with them.
# Nothing is published to a registry.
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
  build:
    strategy:
      matrix:
        # The Linux binaries are static, so they need no glibc.
        include:
          - { platform: linux-x64, runner: ubuntu-24.04, target: x86_64-unknown-linux-musl }
          - { platform: linux-arm64, runner: ubuntu-24.04-arm, target: aarch64-unknown-linux-musl }
          - { platform: darwin-x64, runner: macos-15-intel, target: x86_64-apple-darwin }
          - { platform: darwin-arm64, runner: macos-15, target: aarch64-apple-darwin }
          - { platform: win32-x64, runner: windows-2025, target: x86_64-pc-windows-msvc }
    runs-on: ${{ matrix.runner }}
    env:
      TARGET: ${{ matrix.target }}
      BINARY: target/${{ matrix.target }}/release/fairvec${{ matrix.platform == 'win32-x64' && '.exe' || '' }}
      # The allocator is written in C.
      CC_aarch64_unknown_linux_musl: musl-gcc
      # So that Windows needs no Visual C++ runtime.
      CARGO_TARGET_X86_64_PC_WINDOWS_MSVC_RUSTFLAGS: -C target-feature=+crt-static
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - run: rustup toolchain install 1.95 --profile minimal --target "$TARGET"
      - if: runner.os == 'Linux'
        run: sudo apt-get update && sudo apt-get install --yes musl-tools
      - run: cargo +1.95 build --release --locked --target "$TARGET"
      - name: Check that it passes a right verifier and fails a wrong one
        run: |
          "$BINARY" run --strict -- node docs/examples/verifier.mjs
          echo 'exports.roll = () => 0;' >target/wrong.cjs
          status=0
          "$BINARY" run --op dice-sha512/roll --js 'target/wrong.cjs#roll' || status=$?
          test "$status" = 1
      - name: Check that the tag is its version
        if: github.ref_type == 'tag'
        run: test "$("$BINARY" --version)" = "fairvec ${GITHUB_REF_NAME#v}"
      - uses: actions/upload-artifact@v6
        with:
          name: ${{ matrix.platform }}
          path: ${{ env.BINARY }}
          if-no-files-found: error

  pack:
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/download-artifact@v7
        with:
          path: target/binaries
      - run: packaging/release.sh target/binaries dist
      - uses: actions/upload-artifact@v6
        with:
          name: dist
          path: dist
      - if: github.ref_type == 'tag'
        run: gh release create "$GITHUB_REF_NAME" --draft --verify-tag --notes-file CHANGELOG.md dist/*
        env:
          GH_TOKEN: ${{ github.token }}
