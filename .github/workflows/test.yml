name: Test

on:
  push:
    branches: [main]
  pull_request:

permissions: {}

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  test:
    name: Python ${{ matrix.python }}
    runs-on: ubuntu-latest
    timeout-minutes: 45
    permissions:
      contents: read
    strategy:
      fail-fast: false
      matrix:
        python: ["3.10", "3.x"]
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false

      - id: python
        uses: actions/setup-python@5fda3b95a4ea91299a34e894583c3862153e4b97 # v7.0.0
        with:
          python-version: ${{ matrix.python }}

      - name: Audit the fixtures, with nothing installed
        run: |
          python -m skill_eval audit tests/fixtures/good-skill
          status=0
          python -m skill_eval audit tests/fixtures/bad-skill || status=$?
          test "$status" = 2

      # Ubuntu denies bubblewrap the user namespaces that it needs.
      - name: Allow user namespaces
        run: sudo sysctl --write kernel.apparmor_restrict_unprivileged_userns=0

      - name: Test
        env:
          PYTHON: ${{ steps.python.outputs.python-path }}
        run: tests/run

  offline:
    name: Offline commands on ${{ matrix.os }}, Python ${{ matrix.python }}
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    permissions:
      contents: read
    strategy:
      fail-fast: false
      matrix:
        os: [macos-latest, windows-latest]
        python: ["3.10", "3.x"]
    defaults:
      run:
        shell: bash
    steps:
      # The fixtures are compared byte by byte.
      - run: git config --global core.autocrlf false

      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false

      - uses: actions/setup-python@5fda3b95a4ea91299a34e894583c3862153e4b97 # v7.0.0
        with:
          python-version: ${{ matrix.python }}

      - name: Audit an example, with nothing installed
        run: python -m skill_eval audit examples/release-notes

      - name: Install
        run: |
          python -m pip install --upgrade pip
          python -m pip install --editable . --group test

      - name: Test
        env:
          PYTHONUTF8: "1"
        run: python -m pytest -n auto tests/audit tests/audit_code tests/subjects tests/history tests/evals/test_init.py
