"""What a host gives to every program: its kernel's settings, and its proxy."""

import fnmatch
import os
from typing import Any, Dict, List

from .._portable.files import text_of
from .._portable.host import Host
from .unit_files import PREFIXES, assignments, layered

_KERNEL_PARAMETERS = {"panic": "kernel.panic", "oops": "kernel.panic_on_oops"}


def kernel_settings(host: Host, names: List[str]) -> Dict[str, Any]:
    """Return the present values, and the file, name and value of all that sets one at boot, in order."""
    boot = []
    for word in text_of(host, "/proc/cmdline").split():
        key, _equals, value = word.partition("=")
        name = key[len("sysctl.") :].replace("/", ".") if key.startswith("sysctl.") else _KERNEL_PARAMETERS.get(key)
        if name in names:
            boot.append(("/proc/cmdline", name, "1" if word == "oops=panic" else value))
    # systemd reads /etc/sysctl.conf only through a link in these folders.
    for path in layered(host, [f"{prefix}/sysctl.d" for prefix in PREFIXES], "*.conf"):
        for key, value in assignments(host, path):
            boot += [(path, name, value) for name in fnmatch.filter(names, key.lstrip("-").replace("/", "."))]
    now = {name: text_of(host, "/proc/sys/" + name.replace(".", "/")).strip() for name in names}
    return {"now": {name: value for name, value in now.items() if value}, "boot": boot}


def proxy_settings(host: Host) -> Dict[str, Any]:
    """Return what kubeadm would inherit. The proxy's URL stays here, since it may hold a password."""
    stored = {name.split()[-1]: value.strip("\"'") for name, value in assignments(host, "/etc/environment") if name}
    variables = dict(os.environ) if host.root == "/" else stored
    return {
        "proxied": bool(variables.get("HTTPS_PROXY") or variables.get("https_proxy")),
        "no_proxy": variables.get("NO_PROXY") or variables.get("no_proxy") or "",
    }
