---
name: CI

"on":
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  make:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        target: [lint, test]
    # The loopback lab takes etcd 3.5 from Debian.
    container:
      image: python:3.11-bookworm
      options: --privileged # The tests over SSH make namespaces.
    steps:
      - uses: actions/checkout@v4
      - run: git config --global --add safe.directory "$PWD"
      - run: make ${{ matrix.target }}

  hosts:
    # The host lab needs cgroup v1, which GitHub's own runners lack. Name a runner that has it in this variable.
    if: vars.HOST_LAB_RUNNER != ''
    runs-on: ${{ vars.HOST_LAB_RUNNER }}
    timeout-minutes: 60
    # It also needs Debian, and root with the right to make namespaces.
    container:
      image: python:3.11-bookworm
      options: --privileged --cgroupns=host
    steps:
      - uses: actions/checkout@v4
      - run: git config --global --add safe.directory "$PWD"
      - run: make test-hosts
