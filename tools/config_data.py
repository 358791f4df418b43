"""Writes what the config checks know of single settings: keys, types, choices and ranges.

They come from the real programs, as the tests get them from conda-forge and Debian, from this machine's systemd, and
from the source of the later minors and of containerd. It needs root, for the host lab.

Usage: python -m tools.config_data FOLDER
"""

from __future__ import annotations

import argparse
import functools
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import yaml

from plugins.plugin_utils._kube.config import systemd
from plugins.plugin_utils._kube.config.formats import GENERATED
from plugins.plugin_utils._kube.config.values import LIMITS
from tests.lab import binaries

from . import program_limits
from .containerd_data import containerd, registry_choices
from .go_source import REPOSITORIES, package_at
from .go_types import GoProgram, GoType
from .program_limits import Asked, run_isolated
from .unit_data import units
from .value_rules import value_rules

Structs = dict[str, dict[str, str]]
FOLDER = Path(__file__).parents[1] / "plugins/plugin_utils"
HEADER = "---\n# Written by `python -m tools.config_data`. Do not edit it.\n"
NOTES = {
    GENERATED: (
        "# A type is a scalar, a struct's name, []TYPE for a list, or {}TYPE for a mapping. After it stand the minors\n"
        "# of `read` that lack the key. `ends` has the last minor that was read of each package, and `kinds_end`\n"
        "# that of which all kinds are listed. `absent_until` has the last minor that is known to lack a newer kind.\n"
    ),
    LIMITS: "# Rules as in config_rules.yml. `ends` has the last minor that each table was made from.\n",
    systemd.GENERATED: "# By section: each key, with systemd's name for its type. The choices are by type.\n",
}
# Those whose programs can be had, and the later ones, of which only the source is read.
MINORS, SOURCE_MINORS = (25, 29, 30, 31, 32, 33, 34), (35, 36)
# A text of one of these types has only the values of its constants, as has one whose type is marked +enum.
CLOSED_TYPES = ("Level", "Stage", "AudienceMatchPolicyType", "ResourceChangeDetectionStrategy")
# Their limits hold only with a switch or from some minor on, and so are rules between values.
CONDITIONAL = re.compile(r"iptables(Drop|Masquerade)Bit|leaderElection|memorySwap")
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
        "k8s.io/pod-security-admission/admission/api": (
            "pod-security.admission.config.k8s.io",
            "PodSecurityConfiguration",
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
    def ignore_aliases(self, data: Any) -> bool:
        return True

    def increase_indent(self, flow: bool = False, indentless: bool = False) -> None:
        super().increase_indent(flow, False)


def _struct_name(package: str, name: str) -> str:
    folders = [folder for folder in package.split("/") if folder not in ("api", "apis", "config")]
    return ".".join([*folders[-2:], name])


class _Source:
    """The structs of one minor, in the form that `_type_name` gives. `earlier` has those that no clone has."""

    def __init__(self, clones: Path, minor: int, earlier: Structs) -> None:
        self._clones, self._minor, self._earlier = clones, minor, earlier
        self.structs: Structs = {}
        # By struct and key.
        self.choices: dict[tuple[str, str], list[str]] = {}

    def _choices(self, spelled: str) -> list[str]:
        path, _dot, name = spelled.lstrip("[]{}").rpartition(".")
        package = package_at(self._clones, path, self._minor)
        return package.constants.get(name, []) if package and name in (*package.closed, *CLOSED_TYPES) else []

    def type_name(self, spelled: str) -> str:
        if spelled in ("[]byte", "k8s.io/apimachinery/pkg/types.UID"):
            return "string"
        if spelled[:2] in ("[]", "{}"):
            return spelled[:2] + self.type_name(spelled[2:])
        path, _dot, own = spelled.rpartition(".")
        short, name = f"{path.rpartition('/')[2]}.{own}", _struct_name(path, own)
        if not path or short in SCALARS:
            return SCALARS.get(short, spelled)
        package = package_at(self._clones, path, self._minor)
        if LEFT_OUT.search(short) or package is None:
            return name if name in self._earlier else "any"
        if own in package.aliases:
            return self.type_name(package.aliases[own])
        if own in package.structs and name not in self.structs:
            self.structs[name] = {}
            for key, field_type in package.structs[own]:
                kind = self.type_name(field_type)
                self.structs[name].update({key: kind} if key else self.structs.get(kind) or self._earlier.get(kind, {}))
                if values := self._choices(field_type):
                    self.choices[name, key] = values
        return name if name in self.structs else "any"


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
    name = _struct_name(go_type.package, go_type.name.partition(".")[2])
    if name not in structs:
        structs[name] = {}
        for key, field_type in go_type.fields():
            own = _type_name(field_type, structs)
            structs[name].update({key: own} if key else structs.get(own, {}))
    return name


def _help(program: Path) -> str:
    printed = run_isolated(program, "--help")
    return printed.stdout + printed.stderr


def _flag_types(text: str) -> dict[str, str]:
    listed = re.findall(r"(?m)^ +(?:-\w, )?--([\w.-]+)(?: (\S+?)(?:\[=\S+\])?)?(?: {2,}|$)", text)
    return {name: kind or "bool" for name, kind in listed if re.fullmatch(r"|bool|duration|ip|u?int\d*|float\d*", kind)}


def _flag_helps(text: str) -> dict[str, str]:
    """etcd has each flag's text in the lines below it."""
    return dict(re.findall(r"(?m)^ +(?:-\w, )?--([\w-]+)(.*(?:\n {4,}[^-\s].*)*)", text))


def _default_paths(text: str) -> dict[str, str]:
    return dict(re.findall(r'(?m)^ +--([\w-]+) string .*\(default "(/[^"]+)"\)', text))


@functools.cache
def _etcd_flag_types() -> dict[str, str]:
    """Its help has only defaults, so it is asked what it makes of a word."""
    types, etcd = {}, binaries.etcd() / "etcd"
    for name in re.findall(r"(?m)^  --([\w-]+)", _help(etcd)):

        def takes(value: str, name: str = name) -> bool:
            return run_isolated(etcd, f"--{name}={value}", "--version").returncode == 0

        if not takes("word"):
            fitting = (("bool", "true"), ("duration", "5s"), ("float64", "1.5"), ("int64", "-5"), ("uint64", "5"))
            types[name] = next((kind for kind, value in fitting if takes(value)), "")
    return {name: kind for name, kind in types.items() if kind}


def _settings(struct: str, structs: Structs, path: str = "") -> Iterator[tuple[str, str, str, str]]:
    """Yield each scalar under a struct: its path as a rule has it, its type, and its own struct and key."""
    for key, kind in structs[struct].items():
        item = kind.lstrip("[]{}")
        own = path + key + ".*" * ((len(kind) - len(item)) // 2)
        yield from _settings(item, structs, f"{own}.") if item in structs else [(own, item, struct, key)]
        if kind == "{}string":
            yield f"{path}{key}.?", "string", struct, f"the keys of {key}"


def _programs_asked(folder: Path) -> dict[str, Asked]:
    """Return, by the kind of a file or the name of a program, how to have it validated and nothing more."""
    kubelet = {
        "apiVersion": "kubelet.config.k8s.io/v1beta1",
        "kind": "KubeletConfiguration",
        "enforceNodeAllocatable": ["nothing"],
    }
    own = ("--root-dir={}", "--cert-dir={}", "--container-runtime-endpoint=unix://{}/none.sock")
    proxy = {"apiVersion": "kubeproxy.config.k8s.io/v1alpha1", "kind": "KubeProxyConfiguration", "bindAddress": "word"}
    scheduler = {
        "apiVersion": "kubescheduler.config.k8s.io/v1",
        "kind": "KubeSchedulerConfiguration",
        "profiles": [{"schedulerName": "twice"}] * 2,
    }
    server = ("--cert-dir={}", "--advertise-address=192.0.2.1", "--bind-address=127.0.0.1")
    return {
        "KubeletConfiguration": Asked(folder / "kubelet", kubelet, own, "enforceNodeAllocatable"),
        "KubeProxyConfiguration": Asked(folder / "kube-proxy", proxy, (), "BindAddress"),
        "KubeSchedulerConfiguration": Asked(
            folder / "kube-scheduler", scheduler, ("--secure-port=0",), "Duplicate value"
        ),
        "kube-apiserver": Asked(folder / "kube-apiserver", None, server, "--etcd-servers must be specified"),
    }


def _asked_one_by_one(kinds: dict[str, str], structs: Structs, helps: dict[str, list[str]], listed: Structs) -> Structs:
    roots = {kind: root for kind, root in kinds.items() if root in structs}
    types = {kind: {path: own for path, own, *_place in _settings(root, structs)} for kind, root in roots.items()}
    texts = {program: _flag_helps(own[-1]) for program, own in helps.items()}
    texts["etcd"] = _flag_helps(_help(binaries.etcd() / "etcd"))
    for program, own in texts.items():
        typed = _etcd_flag_types() if program == "etcd" else _flag_types(helps[program][-1])
        types[program] = {flag: typed.get(flag, "string") for flag in own}
    return value_rules(types, texts, listed)


def _limits(schemas: dict[str, Any], structs: Structs, source: _Source, helps: dict[str, list[str]]) -> dict[str, Any]:
    tables: dict[str, Structs] = {"source": {}, "help": {}, "programs": {}}
    roots = {name.split()[1]: struct for name, struct in sorted(schemas["kinds"].items(), reverse=True)}
    for kind, struct in roots.items():
        for path, _kind, *own in _settings(struct, source.structs) if struct in source.structs else ():
            if values := source.choices.get((own[0], own[1])):
                tables["source"].setdefault(kind, {})[path] = "|".join(sorted(set(filter(None, values))))
    keys = {path.replace(".", "").lower(): path for path, *_others in _settings(roots["KubeletConfiguration"], structs)}
    for program, texts in helps.items():
        found: dict[tuple[str, bool], set[str]] = {}
        for flag, is_list, words in (one for text in texts for one in program_limits.choices_in_help(text)):
            found.setdefault((flag, is_list), set()).update(words)
        for (flag, is_list), allowed in found.items():
            rule = "list of " * is_list + "|".join(sorted(allowed))
            # A flag of the kubelet follows the rule of its key.
            key = keys.get(flag.replace("-", "")) if program == "kubelet" else None
            tables["help"].setdefault("KubeletConfiguration" if key else program, {})[key or flag] = rule
    for name, asked in _programs_asked(binaries.kubernetes(f"1.{MINORS[-1]}")).items():
        if asked.document:
            kinds = {path: kind for path, kind, *_own in _settings(roots[name], structs) if not {*path} & {*"*?"}}
            found_limits = {**program_limits.ranges(asked, kinds), **program_limits.choices(asked, kinds)}
            tables["programs"][name] = {
                path: rule for path, rule in found_limits.items() if not CONDITIONAL.match(path)
            }
        else:
            tables["programs"][name] = program_limits.ranges(asked, _flag_types(helps[name][-1]))
    tables["values"] = _asked_one_by_one(schemas["kinds"], structs, helps, {**tables["source"], **tables["help"]})
    ends = {"source": SOURCE_MINORS[-1], **dict.fromkeys(("help", "programs", "values"), MINORS[-1])}
    return {"covers": schemas["covers"], "ends": ends, "tables": tables}


def _merged(by_minor: dict[int, Structs]) -> Structs:
    merged: Structs = {}
    for structs in by_minor.values():
        for name, fields in structs.items():
            for key, type_name in fields.items():
                lacking = [str(minor) for minor, own in by_minor.items() if name in own and key not in own[name]]
                merged.setdefault(name, {})[key] = " ".join([type_name, *lacking])
    return merged


def generate(clones: Path) -> dict[str, dict[str, Any]]:
    """Return each file's content by its path."""
    kinds: dict[str, str] = {}
    # By kind and version: the last minor that was read before the first that has it.
    absent_until: dict[str, int] = {}
    in_source: set[str] = set()
    by_minor: dict[int, Structs] = {}
    helps: dict[str, list[str]] = {}
    for minor in MINORS:
        structs, folder = by_minor.setdefault(minor, {}), binaries.kubernetes(f"1.{minor}")
        for program, packages in KINDS.items():
            if program not in ("kubeadm", "kube-proxy"):
                helps.setdefault(program, []).append(_help(folder / program))
            for go_type in GoProgram(folder / program).structs() if packages else ():
                package, _slash, version = go_type.package.rpartition("/")
                group, names = packages.get(package, ("", ""))
                kind = go_type.name.partition(".")[2]
                is_served = version == "v1" or not package.startswith("k8s.io/api/")
                if kind in names.split() and is_served:
                    name = f"{group}/{version} {kind}".lstrip("/")
                    if name not in kinds and minor != MINORS[0]:
                        absent_until[name] = MINORS[MINORS.index(minor) - 1]
                    kinds[name] = _type_name(go_type, structs)
                    in_source.update([f"{go_type.package}.{kind}"] if minor == MINORS[-1] else [])
    for minor in (MINORS[-1], *SOURCE_MINORS):
        source = _Source(clones, minor, structs)
        for spelled in sorted(in_source):
            source.type_name(spelled)
        # The source of the last minor with programs must give what is compiled into those.
        read = by_minor.setdefault(minor, source.structs)
        if wrong := {
            name: {*own.items()} ^ {*read.get(name, {}).items()}
            for name, own in source.structs.items()
            if own != read.get(name)
        }:
            raise SystemExit(f"The source and the programs of 1.{minor} disagree: {wrong}")
    flags = {
        name: {key: kind for text in own for key, kind in _flag_types(text).items()} for name, own in helps.items()
    }
    schemas = {
        "covers": {"Kubernetes": [f"1.{MINORS[0]}", f"1.{SOURCE_MINORS[-1]}"]},
        "read": list(by_minor),
        "ends": {name.rpartition(".")[0]: minor for minor, own in by_minor.items() for name in own},
        "kinds": kinds,
        "kinds_end": MINORS[-1],
        "absent_until": absent_until,
        "structs": _merged(by_minor),
        "flags": {"etcd": _etcd_flag_types(), **flags},
        "containerd": containerd(clones / "containerd"),
        "default_paths": {"kubelet": _default_paths(helps["kubelet"][-1])},
        "ciphers": sorted({name for own in helps.values() for name in re.findall(r"\bTLS_\w+", "".join(own))}),
    }
    limits = _limits(schemas, structs, source, helps)
    limits["tables"]["source"]["containerd"] = registry_choices(clones / "containerd")
    return {GENERATED: schemas, LIMITS: limits, systemd.GENERATED: units()}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m tools.config_data", description=__doc__)
    parser.add_argument(
        "folder", type=Path, help=f"has clones of containerd and of Kubernetes' {', '.join(REPOSITORIES)}"
    )
    for path, document in generate(parser.parse_args().folder).items():
        (FOLDER / path).write_text(HEADER + NOTES[path] + yaml.dump(document, Dumper=_Indenting, width=400))
