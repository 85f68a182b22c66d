name: CI

on:
  push:
    branches: [main]
  pull_request:
  merge_group:

permissions:
  contents: read

jobs:
  test:
    name: Tests and lint
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@de0fac2e4500dabe0009e67214ff5f5447ce83dd # v6.0.2
        with:
          persist-credentials: false
      - uses: actions/setup-go@7a3fe6cf4cb3a834922a1244abfce67bcef6a0c5 # v6.2.0
        with:
          go-version: 1.26.x
      - run: bash .ci/run

  action:
    name: The Action on testdata
    strategy:
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@de0fac2e4500dabe0009e67214ff5f5447ce83dd # v6.0.2
        with:
          persist-credentials: false
      - id: reviewed
        uses: ./
        with:
          directory: testdata/example
          base: none
      - id: unreviewed
        continue-on-error: true
        uses: ./
        with:
          directory: testdata/unreviewed
          base: none
      - name: One passes and the other fails
        shell: bash
        env:
          GOT: ${{ steps.reviewed.outputs.passed }} ${{ steps.reviewed.outputs.warnings }} ${{ steps.unreviewed.outcome }} ${{ steps.unreviewed.outputs.errors }}
          SARIF: ${{ steps.reviewed.outputs.sarif-file }}
        run: |
          test "$GOT" = "true 2 failure 2"
          grep -q tier4-allowed "$SARIF"
