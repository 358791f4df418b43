---
namespace: belay
name: k8s
version: 0.1.0
readme: README.md
authors:
  - The belay.k8s maintainers
description: Guards and safe migrations to put in front of Kubespray, kubeadm and openshift-ansible runs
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
  - extensions
  - pyproject.toml
  - requirements-dev.txt
  - tests
  - tools
