name: Check

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: check-${{ github.ref }}
  cancel-in-progress: true

jobs:
  test:
    runs-on: ubuntu-latest # it has Node and a Chromium
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - name: Run the linters, a strict build and the tests
        run: bash .ci/run

  systems:
    strategy:
      fail-fast: false
      matrix:
        system: [ubuntu-latest, macos-latest, windows-latest]
        python: ["3.11", "3.14"]
    runs-on: ${{ matrix.system }}
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
      - run: pip install -c constraints.txt -e ".[dev]"
      - run: npm install --no-package-lock --no-audit --no-fund
      - run: python -m pytest -n auto
        env:
          CI: "false" # A test skips if this system lacks a program that it needs.

  diff:
    if: github.event_name == 'pull_request'
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
        with:
          fetch-depth: 2 # the merge, and the branch that it goes into
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - uses: actions/cache@v5
        with:
          path: .ashcore
          key: ashcore-diff-${{ github.sha }}
          restore-keys: ashcore-
      - run: sudo apt-get update && sudo apt-get install --yes pandoc
      - run: pip install -c constraints.txt -e '.[book]'
      - name: Say what the pull request changes in the book
        run: ashcore diff HEAD^ --markdown --html "$RUNNER_TEMP/changes.html" >> "$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v7
        if: ${{ !cancelled() }}
        with:
          name: changes
          path: ${{ runner.temp }}/changes.html
