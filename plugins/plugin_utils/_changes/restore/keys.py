"""The encryption configuration with which the API servers can read the restored data."""

from __future__ import annotations

import base64
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from ....module_utils._changes.outage import parked_path
from ..._base.errors import Refusal
from ..._base.text import listed, unique
from ..._kube.encryption.config import IDENTITY, Config, Key
from ..._kube.encryption.keyring import Keyring
from ..._kube.encryption.reader import read_config
from ..._kube.static_pod import APISERVER, StaticPod, read_static_pod
from ..._model.etcd import StoredGroup
from ..._model.kms import missing_socket_mounts
from ..backup.machines import Machine
from ..encryption.model import MemberState, MigrationState, Target
from ..encryption.situation import Situation
from ..encryption.texts import FilePlace, config_text, manifest_text, manifest_with_sockets

Entries = dict[str, dict[str, Any]]


@dataclass(frozen=True)
class KeyPlan:
    # For every API server. None where their own files open all of the data.
    config: Config | None = None
    # Whether a migration has work to do afterwards.
    needs_migration: bool = False


def present_config(machine: Machine, keyring: Keyring) -> Config | None:
    """Return what the host's API server starts with. None if it would not start."""
    pod = machine.api_server or StaticPod()
    if pod.config_path is None:
        return Config()
    file = None if machine.encryption_file is None else read_config(machine.encryption_file, keyring)
    return None if file is None or file.rejections(pod.server) else file.config.as_applied_by(pod.version)


def plan_keys(present: Mapping[str, Config | None], groups: Sequence[StoredGroup], saved: Sequence[Config]) -> KeyPlan:
    """Keep writing with the present key where that can be, since the backup's may have been retired for a leak."""
    configs = [config for config in present.values() if config is not None]
    needed = [(group.resource, group.key) for group in groups]
    needed += [(pattern, config.writer(pattern)) for config in configs for pattern in config.patterns]
    if len(configs) == len(present) and all(config.opens(*one) for config in configs for one in needed):
        stale = (config.writer(group.resource) != group.key for config in configs for group in groups)
        return KeyPlan(needs_migration=any(stale))
    # Only a file says how a KMS provider is reached.
    known = {key: key for config in [*saved, *configs] for key in config.keys}
    groups = tuple(replace(group, key=known.get(group.key, group.key)) for group in groups)
    members = tuple(MemberState(host, config) for host, config in present.items())
    # Without a file, only the backup tells what is to be encrypted.
    meant = () if configs else tuple(unique(pattern for config in saved for pattern in config.patterns))
    situation = Situation(MigrationState(members, groups), Target(IDENTITY, meant))

    def writer(pattern: str) -> Key:
        usable = situation.in_use(pattern)
        wanted = [config.writer(pattern) for config in configs if config.writer(pattern) in usable]
        return next((key for key in [*wanted, *usable] if key != IDENTITY), IDENTITY)

    config = situation.everything(writer)
    if closed := [group for group in groups if not config.opens(group.resource, group.key)]:
        raise Refusal(f"No file can open {listed(closed)} beside the rest, since two aescbc keys have the same name.")
    if not config.entries:
        raise Refusal(
            f"The encryption configuration of {listed([host for host in present if present[host] is None])} is missing "
            "or invalid, and the backup has none. Mend it, or take the flag out of the static pod."
        )
    return KeyPlan(config, needs_migration=True)


def _entry(content: bytes) -> dict[str, Any]:
    return {"kind": "file", "content": base64.b64encode(content).decode()}


def files_for(machine: Machine, config: Config, place: FilePlace, keyring: Keyring) -> Entries:
    """Return the file and, where that lacks the flag or a mount, the static pod. It is written while that is parked."""
    pod = machine.api_server or StaticPod()
    if pod.config_path and pod.host_path:
        place = FilePlace(pod.config_path, pod.host_path)
    text = config_text(config, keyring, marked=True)
    if rejections := read_config(text.encode(), keyring).rejections(pod.server):
        raise Refusal(f"The API server of {machine.name} would refuse a file with the backup's keys: {rejections[0]}.")
    manifest = before = machine.manifests[APISERVER]
    if pod.host_path != place.host_path:
        manifest = manifest_text(manifest, pod, place, encrypts=True).encode()
        if read_static_pod(manifest).host_path != place.host_path:
            raise Refusal(f"{machine.name}: the flag cannot be added to a static pod that starts through a shell.")
    if sockets := missing_socket_mounts(read_static_pod(manifest), config.kms_keys):
        manifest = manifest_with_sockets(manifest, sockets).encode()
    edited = {} if manifest == before else {parked_path(machine.manifest_path(APISERVER)): _entry(manifest)}
    return {place.host_path: _entry(text.encode()), **edited}
