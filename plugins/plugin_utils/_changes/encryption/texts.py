"""The files that a migration writes: the encryption configuration, the static pod, and kubeadm's configuration."""

from __future__ import annotations

import base64
import contextlib
import itertools
import json
import posixpath
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any

import yaml

from ..._kube import go_yaml
from ..._kube.documents import mappings
from ..._kube.encryption.config import Config, Key
from ..._kube.encryption.keyring import Keyring
from ..._kube.encryption.reader import HEADERS, MIGRATION_MARKER
from ..._kube.encryption.sharing import with_providers_once
from ..._kube.flags import CONFIG_FLAG
from ..._kube.static_pod import RELOAD_FLAG, Mount, StaticPod, main_container
from ..._model.kms import kubeadm_volume, settings_of

VOLUME = "belay-encryption"
CREATED = "DirectoryOrCreate"
SHARED_FOLDERS = ("/", "/etc", "/etc/ssl", "/opt", "/root", "/usr", "/var", "/var/lib")
# The API server reads only the first document. Kubespray stops at a second, before it can drop a key.
MARKER = f"---\n{MIGRATION_MARKER}: Run belay.k8s.migrate_encryption to finish. Do not remove this document.\n"


@dataclass(frozen=True)
class FilePlace:
    """Where the encryption configuration belongs, in the pod and on the host."""

    path: str
    host_path: str

    def missing_mount(self, pod: StaticPod) -> Mount | None:
        if pod.on_host(self.path) == self.host_path:
            return None
        folder = posixpath.dirname(self.path)
        hides_others = folder in SHARED_FOLDERS or any(mount.path.startswith(f"{folder}/") for mount in pod.mounts)
        if hides_others or self.path != self.host_path:
            return Mount(VOLUME, self.host_path, self.path)
        # The folder where possible, since a reload would not see a replaced file that is mounted alone.
        return Mount(VOLUME, folder, folder)

    def obsolete_volumes(self, pod: StaticPod, encrypts: bool) -> set[str]:
        """Return the volumes to remove. A pod that mounts the file alone would not start once that is gone."""
        if encrypts:
            return {VOLUME} if self.missing_mount(pod) else set()
        return {VOLUME, *(mount.name for mount in pod.mounts if mount.host_path == self.host_path)}

    def as_mounted(self, pod: StaticPod) -> StaticPod:
        """Return the pod with the mounts that it has once it reads the file from this place."""
        kept = [mount for mount in pod.mounts if mount.name not in self.obsolete_volumes(pod, encrypts=True)]
        return replace(pod, mounts=(*kept, *filter(None, [self.missing_mount(pod)])))


def _scalar(text: str) -> str:
    with contextlib.suppress(ValueError):  # PyYAML takes 2030-13-45 for a date, and fails on it.
        plain = re.fullmatch(r"[\w+/][\w+/=.-]*", text, re.ASCII)
        if plain and go_yaml.stays_text(text) and yaml.safe_load(text) == text:
            return text
    return f"'{text}'" if re.fullmatch(r"[\w*.-]+", text) else json.dumps(text)


def _kms_lines(key: Key) -> Iterator[str]:
    settings = settings_of(key)
    fields = {"apiVersion": key.version, "name": key.name, "endpoint": settings.endpoint, "timeout": settings.timeout}
    yield "    - kms:"
    yield from (f"        {name}: {_scalar(value)}" for name, value in fields.items() if value)
    if settings.cachesize is not None:
        yield f"        cachesize: {settings.cachesize}"


def _provider_lines(keys: tuple[Key, ...], keyring: Keyring) -> Iterator[str]:
    for provider, run in itertools.groupby(keys, lambda key: key.provider):
        if provider == "identity":
            yield "    - identity: {}"
            continue
        if provider == "kms":
            yield from (line for key in run for line in _kms_lines(key))
            continue
        yield from (f"    - {provider}:", "        keys:")
        for key in run:
            yield f"        - name: {_scalar(key.name)}"
            yield f"          secret: {_scalar(base64.b64encode(keyring.secret(key.fingerprint)).decode())}"


def config_text(config: Config, keyring: Keyring, marked: bool = False) -> str:
    """Return the file, laid out so that Kubespray's next run finds nothing to change in a final file."""
    lines = ["apiVersion: {}\nkind: {}\nresources:".format(*HEADERS[0])]
    for entry in with_providers_once(config).entries:
        lines += ["  - resources:", *(f"    - {_scalar(name)}" for name in entry.resources), "", "    providers:"]
        lines += _provider_lines(entry.keys, keyring)
    return "\n".join(lines) + "\n" + (MARKER if marked else "")


def _dump(data: Any) -> str:
    class Dumper(yaml.SafeDumper):
        def represent_str(self, data: str) -> yaml.ScalarNode:
            # PyYAML would leave `y` and `1e3` bare, which Kubernetes does not read as text.
            return self.represent_scalar("tag:yaml.org,2002:str", data, style=None if go_yaml.stays_text(data) else '"')

    Dumper.add_representer(str, Dumper.represent_str)
    return yaml.dump(data, Dumper=Dumper, sort_keys=False, width=1 << 20)


def _without_flags(words: list[Any], names: tuple[str, ...]) -> list[Any]:
    kept: list[Any] = []
    for previous, word in zip(["", *words], words):
        is_value = previous == f"--{CONFIG_FLAG}"
        if not is_value and str(word).partition("=")[0] not in [f"--{name}" for name in names]:
            kept.append(word)
    return kept


def _without(volumes: Any, names: set[str]) -> list[dict[str, Any]]:
    return [volume for volume in mappings(volumes) if volume.get("name") not in names]


def _flags_to_drop(encrypts: bool) -> tuple[str, ...]:
    return (CONFIG_FLAG,) if encrypts else (CONFIG_FLAG, RELOAD_FLAG)


def manifest_text(content: bytes, pod: StaticPod, place: FilePlace, encrypts: bool) -> str:
    """Return the static pod with the flag and a mount for this place, or with neither."""
    manifest = go_yaml.load(content).data
    spec, container = manifest["spec"], main_container(manifest)
    for part in ("command", "args"):
        if container.get(part):
            container[part] = _without_flags(container[part], _flags_to_drop(encrypts))
    obsolete = place.obsolete_volumes(pod, encrypts)
    spec["volumes"] = _without(spec.get("volumes"), obsolete)
    container["volumeMounts"] = _without(container.get("volumeMounts"), obsolete)
    if encrypts:
        container["args" if container.get("args") else "command"].append(f"--{CONFIG_FLAG}={place.path}")
    if encrypts and (mount := place.missing_mount(pod)):
        spec["volumes"].append({"hostPath": {"path": mount.host_path}, "name": VOLUME})
        container["volumeMounts"].append({"mountPath": mount.path, "name": VOLUME, "readOnly": True})
    return _dump(manifest)


def manifest_with_sockets(content: bytes, sockets: Iterable[Mount]) -> str:
    manifest = go_yaml.load(content).data
    spec, container = manifest["spec"], main_container(manifest)
    for socket in sockets:  # The folder may be in /run, and the API server may start before the plugin.
        volume = {"hostPath": {"path": socket.host_path, "type": CREATED}, "name": socket.name}
        mount = {"mountPath": socket.path, "name": socket.name, "readOnly": True}
        spec["volumes"] = [*_without(spec.get("volumes"), {socket.name}), volume]
        container["volumeMounts"] = [*_without(container.get("volumeMounts"), {socket.name}), mount]
    return _dump(manifest)


def cluster_configuration_text(
    data: dict[str, Any], pod: StaticPod, place: FilePlace, encrypts: bool, sockets: Iterable[Mount] = ()
) -> str:
    """Return kubeadm's ClusterConfiguration, changed as a static pod is by the two functions above."""
    server = dict(data.get("apiServer") or {})
    dropped, arguments = _flags_to_drop(encrypts), server.get("extraArgs")
    if str(data.get("apiVersion")).endswith(("v1beta2", "v1beta3")):
        kept = {name: value for name, value in (arguments or {}).items() if name not in dropped}
        server["extraArgs"] = {**kept, **({CONFIG_FLAG: place.path} if encrypts else {})}
    else:
        server["extraArgs"] = [argument for argument in mappings(arguments) if argument.get("name") not in dropped]
        server["extraArgs"] += [{"name": CONFIG_FLAG, "value": place.path}] if encrypts else []
    server["extraVolumes"] = _without(server.get("extraVolumes"), place.obsolete_volumes(pod, encrypts))
    if encrypts and (mount := place.missing_mount(pod)):
        server["extraVolumes"].append(kubeadm_volume(mount))
    server["extraVolumes"] += [{**kubeadm_volume(socket), "pathType": CREATED} for socket in sockets]
    return _dump({**data, "apiServer": {name: value for name, value in server.items() if value not in ([], {})}})
