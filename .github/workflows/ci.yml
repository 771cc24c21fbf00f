name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 20
      - uses: actions/setup-java@v5
        with:
          distribution: temurin
          java-version: 17
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      # A later clippy has lints of its own.
      - run: rustup toolchain install 1.95 --profile default && rustup default 1.95
      # The runner has conda, which tools/setup uses.
      - run: bash .ci/run

  action:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - id: fairvec
        uses: ./
        with:
          working-directory: docs/examples
          args: --strict -- node verifier.mjs
      - run: test "$VERDICT" = conforms
        env:
          VERDICT: ${{ steps.fairvec.outputs.verdict }}
