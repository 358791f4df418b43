"""An old variable's value in the form that its successor takes."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

_PATCH_FILE = re.compile(
    r"(kube-apiserver|kube-controller-manager|kube-scheduler|etcd|kubeletconfiguration|corednsdeployment)"
    r"[^+]*?(?:\+(strategic|merge|json))?\.(?:yaml|json)"
)


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _mirrors(registries: Any, insecure: bool) -> list[dict[str, Any]] | None:
    if not isinstance(registries, dict):
        return None
    return [
        {
            "prefix": prefix,
            "mirrors": [
                # A report must not show a password.
                {
                    "host": re.sub(r"//[^/]*@", "//USER:PASSWORD@", str(url)),
                    "capabilities": ["pull", "resolve"],
                    "skip_verify": insecure,
                }
                for url in _listed(urls)
            ],
        }
        for prefix, urls in registries.items()
    ]


def patch_list(old: Mapping[str, Any]) -> list[dict[str, str]]:
    """The files stay where they are, and are not quoted: a patch may hold a secret."""
    folder = Path(str(old.get("source_dir")))
    patches = []
    for path in sorted(folder.iterdir()) if old.get("enabled") and folder.is_dir() else ():
        if match := _PATCH_FILE.fullmatch(path.name):
            content = f"{{{{ lookup('file', {str(path)!r}) | from_yaml }}}}"
            patches.append({"target": match.group(1), "type": match.group(2) or "strategic", "patch": content})
    return patches


# Each gives None for a value that it does not understand.
CONVERSIONS: dict[str, Callable[[Any], Any]] = {
    "address_pool": lambda ranges: {
        "address_pools": {"primary": {"ip_range": _listed(ranges), "auto_assign": True}},
        "layer2": ["primary"],
    },
    "channel": lambda _on: "experimental",
    "etcd_type": lambda _on: "kubeadm",
    "insecure_mirrors": lambda registries: _mirrors(registries, insecure=True),
    "mirrors": lambda registries: _mirrors(registries, insecure=False),
}
