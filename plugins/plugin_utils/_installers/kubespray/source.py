"""Where Kubespray's defaults come from: a checkout, its installed collection, or our release data."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ..._base.errors import Refusal
from ..._base.versions import Version, known_version, parse_version
from . import releases

# From 2.28 the hyphenated role is only a shim.
SHARED_ROLES = ("kubespray_defaults", "kubespray-defaults")
# The other roles whose defaults the control-plane role sees, weakest first.
CONTROL_PLANE_ROLES = ("download", "etcd_defaults", "kubernetes/kubeadm_common", "kubernetes/control-plane")
ADD_ON_ROLES = ("kubernetes-apps/kubelet-csr-approver",)
# The variable of the task that waits for the control plane's nodes to be Ready.
READY_WAIT = "control_plane_node_become_ready_tries"


@dataclass(frozen=True)
class KubespraySource:
    release: Version | None
    how_known: str
    # Those of a checkout.
    defaults: dict[str, Any] = field(default_factory=dict)
    # Role variables, which outrank the inventory.
    constants: dict[str, Any] = field(default_factory=dict)
    checkout: Path | None = None

    @property
    def name(self) -> str:
        return f"Kubespray {self.release}" if self.release else "Kubespray"


def is_checkout(folder: Path) -> bool:
    return any((folder / "roles" / role / "defaults").is_dir() for role in SHARED_ROLES)


def checkout_holding(playbook: Path) -> Path | None:
    folders = [playbook.parent]
    if playbook.parent.name in ("playbooks", "extra_playbooks"):
        folders.insert(0, playbook.parent.parent)
    return next(filter(is_checkout, folders), None)


def installed_collection(collection_paths: Iterable[str]) -> Path | None:
    folders = (Path(path, "ansible_collections", "kubernetes_sigs", "kubespray") for path in collection_paths)
    return next(filter(is_checkout, folders), None)


def _role_variables(folder: Path, load: Callable[[Path], Any]) -> dict[str, Any]:
    variables: dict[str, Any] = {}
    for path in sorted([*folder.glob("main.y*ml"), *folder.glob("main/**/*.y*ml")]):
        variables.update(load(path) or {})
    return variables


def _declared_release(checkout: Path, load: Callable[[Path], Any]) -> Version | None:
    info = None
    if (checkout / "galaxy.yml").is_file():
        info = load(checkout / "galaxy.yml")
    elif (checkout / "MANIFEST.json").is_file():
        try:
            info = json.loads((checkout / "MANIFEST.json").read_bytes())["collection_info"]
        except (ValueError, KeyError, TypeError):
            raise Refusal(f"{checkout / 'MANIFEST.json'} is damaged. Install the collection again.") from None
    return parse_version(info.get("version")) if isinstance(info, dict) else None


def _release_of(checkout: Path, defaults: dict[str, Any], load: Callable[[Path], Any]) -> Version | None:
    declared = _declared_release(checkout, load)
    if declared and declared >= known_version(releases.kubespray_fact("declares_its_release_from")):
        return declared
    kubernetes = parse_version(defaults.get("kube_version"))
    if kubernetes and kubernetes[:2] < known_version(releases.defaults(releases.oldest())["kube_version"])[:2]:
        raise Refusal(f"{checkout} is older than Kubespray {releases.oldest()}, the oldest that belay.k8s knows.")
    return (releases.release_with_kubernetes(kubernetes) if kubernetes else None) or declared


def _in_place_of_bundled_defaults(checkout: Path, load: Callable[[Path], Any]) -> dict[str, Any]:
    """Read from all of a checkout's roles the defaults that are bundled for the releases that we know."""
    variables: dict[str, Any] = {}
    for folder in sorted(checkout.glob("roles/**/defaults")):
        variables.update(_role_variables(folder, load))
    return {name: value for name, value in variables.items() if name in releases.tracked_variables()}


def from_checkout(checkout: Path, how_found: str, load: Callable[[Path], Any]) -> KubespraySource:
    shared = next(role for role in SHARED_ROLES if (checkout / "roles" / role / "defaults").is_dir())
    defaults: dict[str, Any] = {}
    constants: dict[str, Any] = {}
    for role in (shared, *CONTROL_PLANE_ROLES):
        defaults.update(_role_variables(checkout / "roles" / role / "defaults", load))
        constants.update(_role_variables(checkout / "roles" / role / "vars", load))
    for role in ADD_ON_ROLES:
        defaults.update(_role_variables(checkout / "roles" / role / "defaults", load))
    release = _release_of(checkout, defaults, load)
    if releases.doubt(release) is not None:
        defaults = {**_in_place_of_bundled_defaults(checkout, load), **defaults}
    return KubespraySource(release, f"{checkout}, {how_found}", defaults, constants, checkout)


def waits_for_ready(checkout: Path, plugin: str, load: Callable[[Path], Any]) -> bool | None:
    """Tell whether the control-plane role waits for Ready nodes with this network plugin. None if it has no tasks.

    https://github.com/kubernetes-sigs/kubespray/commit/7c8f92840 leaves the wait out for some plugins.
    """
    paths = sorted((checkout / "roles/kubernetes/control-plane/tasks").glob("*.y*ml"))
    if not paths:
        return None
    tasks = [task for path in paths if READY_WAIT.encode() in path.read_bytes() for task in load(path)]
    conditions = [str(task.get("when")) for task in tasks if READY_WAIT in str(task)]
    exclusion = re.compile(r"kube_network_plugin\s*(?:not in\s*[\[(]([^\])]*)|!=\s*(\S+))")
    return any(plugin not in re.findall(r"[\w-]+", str(exclusion.findall(when))) for when in conditions)


def from_release_data(release: Version | None) -> KubespraySource:
    if release and release < releases.oldest():
        raise Refusal(f"belay_kubespray_version is {release}, but belay.k8s knows {releases.oldest()} and later.")
    how_known = "belay_kubespray_version" if release else "set belay_kubespray_dir or belay_kubespray_version"
    return KubespraySource(release, how_known)
