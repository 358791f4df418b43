---
namespace: belay
name: k8s
version: 0.2.0
readme: README.md
authors:
  - The belay.k8s maintainers
description: Plans, guards and verifies Kubespray, kubeadm and openshift-ansible runs, and makes the changes that they cannot
license:
  - GPL-3.0-or-later
tags:
  - infrastructure
  - security
  - kubernetes
  - kubespray
  - kubeadm
# Galaxy demands an address, and the project has no public home yet.
repository: https://example.org/belay/k8s
build_ignore:
  - ".*"
  - "*/__pycache__"
  - Makefile
  - build
  - changelogs/.plugin-cache.yaml
  - changelogs/fragments
  - extensions
  - pyproject.toml
  - requirements-dev.txt
  - tests
  - tools
