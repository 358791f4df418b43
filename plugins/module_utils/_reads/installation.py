"""What is installed on a host."""

import base64
import os
import re
from typing import Any, Dict, List, Optional

from .._portable.errors import HostError
from .._portable.files import MAX_FILE_BYTES, find_files, read_bytes, text_of
from .._portable.host import Host
from .._portable.identity import hostname_of


def _first(expression: str, text: str) -> Optional[str]:
    match = re.search(expression, text, re.MULTILINE)
    return match.group(1) if match else None


def _exists(host: Host, path: str) -> bool:
    return os.path.exists(host.path(path))


def _names(host: Host, folder: str, pattern: str) -> List[str]:
    return [os.path.basename(path) for path in find_files(host, folder, pattern)]


def _etcd_service(host: Host) -> Optional[Dict[str, Optional[str]]]:
    unit, settings = text_of(host, "/etc/systemd/system/etcd.service"), text_of(host, "/etc/etcd.env")
    if not (unit and settings):
        return None
    return {
        "deployment_type": "docker" if re.search(r"(?m)^Exec.*/docker ", unit) else "host",
        "name": _first(r"^ETCD_NAME=(\S+)", settings),
        "data_dir": _first(r"^ETCD_DATA_DIR=(\S+)", settings),
    }


def installed_state(host: Host, config_dir: str, manifest_dir: str, etcd_cert_dir: str, downloads: str) -> Any:
    """Return the static pods, and what else shows of an installation. No program is run, since every node is asked."""
    return {
        "hostname": hostname_of(host),
        "manifests": {
            path: base64.b64encode(read_bytes(host, path) or b"").decode()
            for path in find_files(host, manifest_dir, "*")
            # An archive that was left there is no pod, and must not cost all that the host says.
            if os.path.isfile(host.path(path)) and os.path.getsize(host.path(path)) <= MAX_FILE_BYTES
        },
        "containerd_root": _first(r'^root *= *"([^"]+)"', text_of(host, "/etc/containerd/config.toml")),
        "own_containerd": bool(host.bin_dir) and _exists(host, f"{host.bin_dir}/containerd"),
        "patches": _names(host, f"{config_dir}/patches", "*"),
        "downloads": _names(host, downloads, "kubelet-*"),
        "has_etcd_ca_key": _exists(host, f"{etcd_cert_dir}/ca-key.pem"),
        "etcd_service": _etcd_service(host),
    }


def program_version(host: Host, name: str) -> Optional[str]:
    """Return the version of a program that the installer put in its own folder."""
    path = host.path(f"{host.bin_dir}/{name}")
    if not host.bin_dir or not os.path.isfile(path):
        return None
    try:
        return _first(r"(\d+\.\d+\.\d+)", host.run([path, "--version"], name).decode("utf-8", "replace"))
    except HostError:  # One that does not run loses nothing by being replaced.
        return None
