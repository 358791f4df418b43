"""What is installed on a host. Its files may hold secrets, so only single values leave it."""

import contextlib
import json
import os
import re
from typing import Any, Dict, List, Optional, Sequence, Tuple

from .._portable.apiserver import command_lines, find_processes, server_status
from .._portable.errors import HostError
from .._portable.files import MAX_FILE_BYTES, find_files
from .._portable.flags import parse_flags
from .._portable.host import Host
from .._portable.identity import hostname_of, text_of
from .unit_files import unit_settings

SERVER_FIELDS = ["ready", "can_be_asked", "problem", "version"]
COMPONENTS = ("kube-controller-manager", "kube-scheduler")
_ITEM = re.compile(r"""(?m)^ *- (["']?)(.*?)\1(?: +#.*)? *$""")


def _first(expression: str, text: str) -> Optional[str]:
    match = re.search(expression, text, re.MULTILINE)
    return match.group(1) if match else None


def _exists(host: Host, path: str) -> bool:
    return os.path.exists(host.path(path))


def _names(host: Host, folder: str, pattern: str) -> List[str]:
    return [os.path.basename(path) for path in find_files(host, folder, pattern)]


def _pod_name(manifest: str) -> Optional[str]:
    with contextlib.suppress(ValueError, KeyError, TypeError, AttributeError):
        document = json.loads(manifest)
        metadata, is_pod = document["metadata"], document.get("kind", "Pod") == "Pod"
        return f"{metadata.get('namespace') or 'default'}/{metadata['name']}" if is_pod else None
    if _first(r"""^kind: *["']?(\w+)""", manifest) not in (None, "Pod"):  # The kubelet passes over it.
        return None
    block = _first(r"^metadata: *\n((?:[ #].*\n|\n)+)", manifest + "\n") or ""
    indent = _first(r"^( +)\w", block)
    name, namespace = (_first(rf"""^{indent}{key}: *["']?([\w.-]+)""", block) for key in ("name", "namespace"))
    return name and f"{namespace or 'default'}/{name}"


def _flags(manifest: str) -> Dict[str, str]:
    with contextlib.suppress(ValueError, LookupError, TypeError):
        container = json.loads(manifest)["spec"]["containers"][0]
        return parse_flags([str(word) for part in ("command", "args") for word in container.get(part) or []])
    flags: Dict[str, str] = {}
    # One list at a time, so that a last flag takes no value from the next list.
    for items in re.findall(r"(?m)^( *)(- .*\n(?:\1- .*\n| *(?:#.*)?\n)*)", manifest + "\n"):
        flags.update(parse_flags([word for _quote, word in _ITEM.findall(items[1])]))
    return flags


def _address_filter(host: Host) -> List[Tuple[str, str]]:
    settings = unit_settings(host, "kubelet.service")
    return [(name, value) for _path, name, value in settings if name in ("IPAddressAllow", "IPAddressDeny")]


def _etcd(host: Host, manifest: str) -> Dict[str, Optional[str]]:
    if manifest:
        flags = _flags(manifest)
        return {"etcd_type": "kubeadm", "etcd_name": flags.get("name"), "etcd_data_dir": flags.get("data-dir")}
    unit, settings = text_of(host, "/etc/systemd/system/etcd.service"), text_of(host, "/etc/etcd.env")
    if not (unit and settings):
        return {}
    return {
        "etcd_type": "docker" if re.search(r"(?m)^Exec.*/docker ", unit) else "host",
        "etcd_name": _first(r"^ETCD_NAME=(\S+)", settings),
        "etcd_data_dir": _first(r"^ETCD_DATA_DIR=(\S+)", settings),
    }


def installed_state(host: Host, config_dir: str, manifest_dir: str, etcd_cert_dir: str, downloads: str) -> Any:
    """Only small files are read, and no program is run: every node is asked."""
    manifests = {
        os.path.basename(path): text_of(host, path)
        for path in find_files(host, manifest_dir, "*")
        # An archive that was left there is no pod, and must not cost all that the host says.
        if os.path.isfile(host.path(path)) and os.path.getsize(host.path(path)) <= MAX_FILE_BYTES
    }
    arguments = text_of(host, f"{config_dir}/kubelet.env") + text_of(host, "/var/lib/kubelet/kubeadm-flags.env")
    kubeconfig = text_of(host, f"{config_dir}/kubelet.conf")
    return {
        "hostname": hostname_of(host),
        "name_override": _first(r"--hostname-override=([\w.-]+)", arguments),
        "joined": bool(kubeconfig),
        "api_host": _first(r"server: *\"?https://(?:[^@/\s]*@)?(\[[^]]+\]|[\w.-]+)", kubeconfig),
        "cni_files": [it for it in _names(host, "/etc/cni/net.d", "*") if it.endswith((".conf", ".conflist", ".json"))],
        "containerd_root": _first(r'^root *= *"([^"]+)"', text_of(host, "/etc/containerd/config.toml")),
        "own_containerd": bool(host.bin_dir) and _exists(host, f"{host.bin_dir}/containerd"),
        "static_pods": sorted(set(filter(None, map(_pod_name, manifests.values())))),
        "flags": {name: _flags(manifests[f"{name}.yaml"]) for name in COMPONENTS if f"{name}.yaml" in manifests},
        "patches": _names(host, f"{config_dir}/patches", "*"),
        "address_filter": _address_filter(host),
        "downloads": _names(host, downloads, "kubelet-*"),
        "has_etcd_ca_key": _exists(host, f"{etcd_cert_dir}/ca-key.pem"),
        **_etcd(host, manifests.get("etcd.yaml", "")),
    }


def program_version(host: Host, name: str) -> Optional[str]:
    """Of a program that the installer put in its own folder."""
    path = host.path(f"{host.bin_dir}/{name}")
    if not host.bin_dir or not os.path.isfile(path):
        return None
    try:
        return _first(r"(\d+\.\d+\.\d+)", host.run([path, "--version"], name).decode("utf-8", "replace"))
    except HostError:  # One that does not run loses nothing by being replaced.
        return None


def server_state(
    host: Host, server: Dict[str, Any], flags: Dict[str, str], files: Sequence[str], attempt: int
) -> Dict[str, Any]:
    """The API server against its manifest's `flags`, and the `files` that it read at its start.

    `attempt` only makes the request a new one, since the controller keeps the replies to those that it has sent.
    """
    status, processes = server_status(host, server), find_processes(server)
    differing: List[str] = []
    argv = dict(command_lines("kube-apiserver")).get(processes[0]["id"].partition("@")[0]) if processes else None
    if argv:
        running = parse_flags(argv)
        for name in sorted({*flags, *running}):
            wanted, actual = flags.get(name), running.get(name)
            # The kubelet expands $(NAME), and under another root the paths are not the manifest's.
            translated = wanted and actual and ("$" in wanted or (wanted.startswith("/") and host.root != "/"))
            if wanted != actual and not translated:
                differing.append(name)
    # A start is known to the second at worst.
    since = status.get("started", float("inf")) + 1
    newer = [path for path in files if _exists(host, path) and os.stat(host.path(path)).st_mtime > since]
    kept = {key: value for key, value in status.items() if key in SERVER_FIELDS}
    return {**kept, "differing": differing, "newer": newer}
