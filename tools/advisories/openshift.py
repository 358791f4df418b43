"""The candidates of openshift-ansible: the commits on its branches for 3.10 and 3.11."""

from __future__ import annotations

import re
from pathlib import Path

from .candidates import Candidate, History

# By branch, its first public release. What was mended before that never reached an operator.
_FIRST = {"3.11": "3.11.16", "3.10": "3.10.14"}
# What makes the cluster itself. Storage, logging, metrics, other network plugins and the clouds' plays are left out.
_PLAYBOOKS = (
    "byo common container-runtime init openshift-etcd openshift-hosted openshift-loadbalancer openshift-master "
    "openshift-node deploy_cluster.yml prerequisites.yml redeploy-certificates.yml"
)
_ROLES = (
    "container_runtime etcd lib_utils openshift_*certificate* openshift_ca openshift_cli openshift_control_plane "
    "openshift_excluder openshift_facts openshift_loadbalancer openshift_manage_node openshift_master_facts "
    "openshift_node openshift_node_group openshift_sdn openshift_version"
)
_LEFT_OUT = re.compile(r"(?i)gluster|multipath|iscsi|\bLIO\b|prometheus|\bACI\b|calico|contrail|kuryr|nsx|nuage")


def candidates(clone: Path) -> list[Candidate]:
    paths = [*(f"playbooks/{name}" for name in _PLAYBOOKS.split()), *(f"roles/{name}/*" for name in _ROLES.split())]
    history = History(clone, paths=[*paths, ":!*.md", ":!*/test/*"])
    for branch, first in _FIRST.items():
        history.add(f"openshift-ansible-{first}-1..origin/release-{branch}", branch, has_backports=True)
    return [candidate for candidate in history.candidates if not _LEFT_OUT.search(candidate.title)]
