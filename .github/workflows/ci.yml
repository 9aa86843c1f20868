# This workflow passes actionlint. It has not run on GitHub.
name: CI
on:
  push:
    branches: [main]
  pull_request:
permissions:
  contents: read
concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  linux:
    runs-on: ubuntu-24.04
    # The packages and linters are Debian's. Docker's default profile would block perf_event_open.
    container:
      image: debian:12
      options: --init --security-opt seccomp=unconfined --cap-add PERFMON --cap-add SYS_PTRACE
    timeout-minutes: 45
    steps:
      - name: Install what the checkout needs
        run: apt-get update && apt-get install -y --no-install-recommends bzip2 ca-certificates curl git
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0  # the tests build the library of release 1.0
      - name: Trust the checkout, which belongs to the runner's user
        run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - name: Install micromamba, which fetches zig, Rust and actionlint
        uses: mamba-org/setup-micromamba@v2
        with:
          micromamba-binary-path: /usr/local/bin/micromamba
          init-shell: none
      - run: .ci/run

  macos:
    strategy:
      fail-fast: false
      matrix:
        runner: [macos-15, macos-15-intel] # arm64 and x86-64
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0  # the tests build the library of release 1.0
      - run: make test
      - name: The tests that need root
        if: ${{ !cancelled() }}
        run: sudo "$(command -v ctest)" --test-dir build --tests-regex cli_as_root --output-on-failure
      # These machines are virtual, so the self-test may find no counters to check.
      - name: Self-test as a user
        if: ${{ !cancelled() }}
        run: build/hwtally doctor --selftest --json doctor-user.json
      - name: Self-test as root
        if: ${{ !cancelled() }}
        run: sudo build/hwtally doctor --selftest --json doctor-root.json
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: doctor-${{ matrix.runner }}
          path: doctor-*.json
