"""Writes the schemas of Kubernetes' configuration files, and the types of its programs' flags, from the real programs.

The programs come from conda-forge and Debian, as for the tests. Usage: python -m tools.config_data
"""

from __future__ import annotations

import re
import subprocess
from pathlib import Path

import yaml

from plugins.plugin_utils._kube.config.formats import GENERATED
from tests.lab import binaries

from .go_types import GoProgram, GoType

TARGET = Path(__file__).parents[1] / "plugins/plugin_utils" / GENERATED
HEADER = """---
# Written by `python -m tools.config_data`. Do not edit it.
# A type is a scalar, a struct's name, []TYPE for a list, or {}TYPE for a mapping. After it stand the minors of `read`
# that lack the key.
"""
MINORS = (25, 29, 30, 31, 32, 33, 34)
# By program: the API group of each package's kinds, and those kinds.
KINDS = {
    "kubeadm": {
        "k8s.io/kubernetes/cmd/kubeadm/app/apis/kubeadm": (
            "kubeadm.k8s.io",
            "InitConfiguration ClusterConfiguration JoinConfiguration UpgradeConfiguration",
        ),
    },
    "kubelet": {"k8s.io/kubelet/config": ("kubelet.config.k8s.io", "KubeletConfiguration")},
    "kube-proxy": {"k8s.io/kube-proxy/config": ("kubeproxy.config.k8s.io", "KubeProxyConfiguration")},
    "kube-scheduler": {"k8s.io/kube-scheduler/config": ("kubescheduler.config.k8s.io", "KubeSchedulerConfiguration")},
    "kube-controller-manager": {},
    "kube-apiserver": {
        "k8s.io/apiserver/pkg/apis/audit": ("audit.k8s.io", "Policy"),
        "k8s.io/apiserver/pkg/apis/apiserver": (
            "apiserver.config.k8s.io",
            "AdmissionConfiguration AuthenticationConfiguration AuthorizationConfiguration TracingConfiguration",
        ),
        "k8s.io/kubernetes/plugin/pkg/admission/eventratelimit/apis/eventratelimit": (
            "eventratelimit.admission.k8s.io",
            "Configuration",
        ),
        "k8s.io/api/core": ("", "ConfigMap Pod Secret Service"),
        "k8s.io/api/apps": ("apps", "DaemonSet Deployment StatefulSet"),
        "k8s.io/api/storage": ("storage.k8s.io", "StorageClass"),
    },
}
# These decode themselves.
SCALARS = {
    "v1.Duration": "duration",
    "resource.Quantity": "quantity",
    "resource.QuantityValue": "quantity",
    "v1.BootstrapTokenString": "string",
    **dict.fromkeys(
        "intstr.IntOrString runtime.RawExtension runtime.Unknown v1.FieldsV1 v1.Time v1.TimeOrMetaDuration".split(),
        "any",
    ),
}
# No installer writes these, and they would double the table.
LEFT_OUT = re.compile(
    r"Status$|(?<!HostPath)(?<!\.)VolumeSource$|EphemeralContainer|ManagedFields|PersistentVolumeClaim"
)


class _Indenting(yaml.SafeDumper):
    def increase_indent(self, flow: bool = False, indentless: bool = False) -> None:
        super().increase_indent(flow, False)


def _type_name(go_type: GoType, structs: dict[str, dict[str, str]]) -> str:
    """Return the name of a type, and add the structs that it needs."""
    kind = go_type.kind
    if go_type.name in SCALARS:
        return SCALARS[go_type.name]
    if kind == "pointer":
        return _type_name(go_type.element, structs)
    if kind == "slice" and go_type.element.kind == "uint8":
        return "string"
    if kind in ("slice", "map"):
        return ("[]" if kind == "slice" else "{}") + _type_name(go_type.element, structs)
    if kind == "interface" or LEFT_OUT.search(go_type.name):
        return "any"
    if kind != "struct":
        return kind
    folders = [folder for folder in go_type.package.split("/") if folder not in ("api", "apis", "config")]
    name = ".".join([*folders[-2:], go_type.name.partition(".")[2]])
    if name not in structs:
        structs[name] = {}
        for key, field_type in go_type.fields():
            own = _type_name(field_type, structs)
            structs[name].update({key: own} if key else structs.get(own, {}))
    return name


def _help(program: Path) -> str:
    printed = subprocess.run([program, "--help"], capture_output=True, text=True, check=False)
    return printed.stdout + printed.stderr


def _flag_types(text: str) -> dict[str, str]:
    listed = re.findall(r"(?m)^ +(?:-\w, )?--([\w.-]+)(?: (\S+?)(?:\[=\S+\])?)?(?: {2,}|$)", text)
    return {name: kind or "bool" for name, kind in listed if re.fullmatch(r"|bool|duration|ip|u?int\d*|float\d*", kind)}


def _etcd_flag_types() -> dict[str, str]:
    """Its help has only defaults, so it is asked what it makes of a word."""
    types, etcd = {}, binaries.etcd() / "etcd"
    for name in re.findall(r"(?m)^  --([\w-]+)", _help(etcd)):

        def takes(value: str, name: str = name) -> bool:
            return subprocess.run([etcd, f"--{name}={value}", "--version"], capture_output=True).returncode == 0

        if not takes("word"):
            fitting = (("bool", "true"), ("duration", "5s"), ("float64", "1.5"), ("int64", "-5"), ("uint64", "5"))
            types[name] = next((kind for kind, value in fitting if takes(value)), "")
    return {name: kind for name, kind in types.items() if kind}


def generate() -> str:
    kinds: dict[str, str] = {}
    by_minor: dict[int, dict[str, dict[str, str]]] = {}
    flags: dict[str, dict[str, str]] = {"etcd": _etcd_flag_types()}
    ciphers: set[str] = set()
    for minor in MINORS:
        structs, folder = by_minor.setdefault(minor, {}), binaries.kubernetes(f"1.{minor}")
        for program, packages in KINDS.items():
            if program not in ("kubeadm", "kube-proxy"):
                text = _help(folder / program)
                flags.setdefault(program, {}).update(_flag_types(text))
                ciphers.update(re.findall(r"\bTLS_\w+", text))
            for go_type in GoProgram(folder / program).structs() if packages else ():
                package, _slash, version = go_type.package.rpartition("/")
                group, names = packages.get(package, ("", ""))
                kind = go_type.name.partition(".")[2]
                is_served = version == "v1" or not package.startswith("k8s.io/api/")
                if kind in names.split() and is_served:
                    kinds[f"{group}/{version} {kind}".lstrip("/")] = _type_name(go_type, structs)
    merged: dict[str, dict[str, str]] = {}
    for structs in by_minor.values():
        for name, fields in structs.items():
            for key, type_name in fields.items():
                lacking = [str(minor) for minor, own in by_minor.items() if name in own and key not in own[name]]
                merged.setdefault(name, {})[key] = " ".join([type_name, *lacking])
    document = {
        "covers": {"Kubernetes": [f"1.{MINORS[0]}", f"1.{MINORS[-1]}"]},
        "read": list(MINORS),
        "kinds": kinds,
        "structs": merged,
        "flags": flags,
        "ciphers": sorted(ciphers),
    }
    return HEADER + yaml.dump(document, Dumper=_Indenting)


if __name__ == "__main__":
    TARGET.write_text(generate())
