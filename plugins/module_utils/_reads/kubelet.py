"""How the kubelet will be started next. A flag's value leaves the host only if it is known to be no secret."""

import os
from typing import Any, Dict, List, Tuple

from .._portable.files import read_bytes, text_of
from .._portable.flags import parse_flags
from .._portable.host import Host
from .._portable.kubeconfig_text import without_secrets
from .unit_files import assignments, command_flags, listed, unit_settings, words_of

FLAG_VALUES = """cgroup-driver cloud-provider config eviction-hard fail-cgroupv1 fail-swap-on feature-gates
    hostname-override kube-reserved node-ip protect-kernel-defaults reserved-cpus resolv-conf root-dir
    system-reserved""".split()
# kubeadm writes them here, whatever the kubelet's --root-dir.
KUBEADM_DIR, KUBEADM_FILES = "/var/lib/kubelet", ("config.yaml", "instance-config.yaml", "kubeadm-flags.env")


def _flags_without_a_unit(host: Host, config_dir: str) -> List[Tuple[str, str, str]]:
    """Return the flags in the files of Kubespray and kubeadm."""
    return [
        (path, name, value)
        for path in (f"{config_dir}/kubelet.env", "/var/lib/kubelet/kubeadm-flags.env")
        for _variable, text in assignments(host, path)
        for name, value in parse_flags(" ".join(words_of(text)).split()).items()
    ]


def _drop_ins(host: Host, folder: str) -> List[str]:
    """Return them in the order in which the kubelet merges them. It walks the subfolders too."""
    real = host.path(folder)
    found = [
        os.path.join(at, name) for at, _folders, names in os.walk(real) for name in names if name.endswith(".conf")
    ]
    inside = sorted((os.path.relpath(path, real) for path in found), key=lambda path: path.split("/"))
    return [os.path.join(folder, path) for path in inside]


def kubelet_files(host: Host, config_dir: str) -> Dict[str, Any]:
    settings = unit_settings(host, "kubelet.service")
    flags = command_flags(host, settings) if listed(settings, "ExecStart") else _flags_without_a_unit(host, config_dir)
    last = {name: value for _file, name, value in flags}
    configs = [last["config"]] if last.get("config") else []
    configs += _drop_ins(host, last["config-dir"]) if last.get("config-dir") else []
    kubeconfig = read_bytes(host, last.get("kubeconfig") or f"{config_dir}/kubelet.conf")
    return {
        "has_unit": bool(settings),
        "filter": [setting for setting in settings if setting[1] in ("IPAddressAllow", "IPAddressDeny")],
        "flags": [(file, name, value if name in FLAG_VALUES else "") for file, name, value in flags],
        "configs": [(path, text_of(host, path)) for path in configs],
        "kubeconfig": without_secrets(kubeconfig)["text"] if kubeconfig else None,
        "kubeadm_files": [name for name in KUBEADM_FILES if os.path.exists(host.path(f"{KUBEADM_DIR}/{name}"))],
    }
