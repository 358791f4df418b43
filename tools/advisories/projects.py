"""Tells which project a clone is of, and so what its candidates are."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from pathlib import Path

from . import components, kubespray, openshift
from .candidates import Candidate, each_once
from .clone import git

KUBESPRAY, OPENSHIFT_ANSIBLE = "kubernetes-sigs/kubespray", "openshift/openshift-ansible"
# Each with a path that only it has.
PROJECTS: dict[str, tuple[str, Callable[[Path], Iterable[Candidate]]]] = {
    KUBESPRAY: ("cluster.yml", kubespray.candidates),
    OPENSHIFT_ANSIBLE: ("openshift-ansible.spec", openshift.candidates),
    "kubernetes/sig-release": ("release-team", components.kubernetes_notes),
    "etcd-io/etcd": ("etcdctl", components.etcd_fixes),
    "etcd-io/website": ("content/en/docs", components.etcd_guides),
}


def project_in(clone: Path) -> str:
    for name, (path, _candidates) in PROJECTS.items():
        if git(clone, "ls-tree", "HEAD", path):
            return name
    raise SystemExit(f"{clone} is not a clone of any of these: {', '.join(PROJECTS)}")


def candidates_in(clone: Path) -> list[Candidate]:
    _path, candidates = PROJECTS[project_in(clone)]
    return each_once(candidates(clone))
