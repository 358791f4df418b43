---
# The collection uses Ansible's private API, so it should break here before it breaks in a release.
name: ansible-core devel

"on":
  schedule:
    - cron: "17 4 * * 1"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  devel:
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    container:
      image: python:3.11-bookworm
      options: --privileged # The tests over SSH make namespaces.
    env:
      BELAY_LAB_CORE: devel
    steps:
      - uses: actions/checkout@v4
      - run: git config --global --add safe.directory "$PWD"
      - run: make setup
      - run: >-
          .venv/bin/pytest
          tests/integration/test_callbacks.py
          tests/integration/test_host_pythons.py
          tests/integration/test_preflight.py
          tests/integration/test_safeguards.py
          tests/integration/test_ssh.py
          tests/integration/test_variables.py
