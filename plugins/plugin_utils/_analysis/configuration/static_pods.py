"""The static pods that kubeadm derives from the configuration which a run writes, beside those that are there."""

from __future__ import annotations

import functools
import posixpath
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ..._base.secrecy import HIDDEN
from ..._base.versions import parse_version
from ..._kube.config.documents import ConfigDocument, document_of
from ..._kube.config.values import is_known
from ..._kube.documents import dig
from ..._kube.flags import Argument, flags_from, same_value
from ..._kube.kubeadm_config import PROGRAMS
from ..._kube.releases import kubernetes_fact
from ..._kube.static_pod import APISERVER, Mount, StaticPod, extra_arguments, kubeadm_api_server
from ..._model.rehearsal import Rehearsal, WrittenText

# kubeadm mounts those of these that the host has.
_CERTIFICATE_FOLDERS = (
    "/etc/ca-certificates",
    "/etc/pki",
    "/usr/local/share/ca-certificates",
    "/usr/share/ca-certificates",
)


@dataclass(frozen=True)
class PlannedPod:
    program: str
    # The configuration for kubeadm.
    path: str
    file: WrittenText
    # With the flags of extraArgs, and all mounts.
    pod: StaticPod
    arguments: Sequence[Argument]
    # The flags that kubeadm makes of other values of the file.
    derived: Mapping[str, str]
    # By flag: its lines in the file.
    lines: Mapping[str, range]
    # Whether no flag may be among the lines that are not known.
    is_complete: bool

    @property
    def flags(self) -> dict[str, str]:
        return {**self.derived, **self.pod.flags}


def _derived(program: str, cluster: ConfigDocument, init: ConfigDocument | None) -> Iterator[tuple[str, str, range]]:
    # https://github.com/kubernetes/kubernetes/blob/v1.34.3/cmd/kubeadm/app/phases/controlplane/manifests.go
    sources: dict[str, list[tuple[str, ConfigDocument | None, str, str]]] = {
        APISERVER: [
            ("advertise-address", init, "localAPIEndpoint.advertiseAddress", "{}"),
            ("secure-port", init, "localAPIEndpoint.bindPort", "{}"),
            ("client-ca-file", cluster, "certificatesDir", "{}/ca.crt"),
            ("etcd-servers", cluster, "etcd.external.endpoints", "{}"),
            ("service-account-issuer", cluster, "networking.dnsDomain", "https://kubernetes.default.svc.{}"),
            ("service-cluster-ip-range", cluster, "networking.serviceSubnet", "{}"),
        ],
        "kube-controller-manager": [
            ("cluster-cidr", cluster, "networking.podSubnet", "{}"),
            ("cluster-name", cluster, "clusterName", "{}"),
        ],
    }
    for flag, document, keys, form in sources.get(program, ()):
        if document and (value := dig(document.data, *keys.split("."))):
            text = ",".join(map(str, value)) if isinstance(value, list) else value
            yield flag, form.format(text), document.lines_of(tuple(keys.split(".")))


def _planned(program: str, path: str, file: WrittenText, cluster: ConfigDocument) -> PlannedPod:
    config, section = cluster.data, PROGRAMS[program]
    given, version = dig(config, section, "extraArgs"), parse_version(config.get("kubernetesVersion"))
    cert_dir = str(config.get("certificatesDir") or "/etc/kubernetes/pki")
    mounts = kubeadm_api_server(None, dig(config, section, "extraVolumes"), cert_dir, version).mounts
    if program == "kube-scheduler":
        mounts = mounts[2:]  # It gets no certificates.
    else:
        of_etcd = (dig(config, "etcd", "external", key) for key in ("caFile", "certFile", "keyFile"))
        folders = [
            *_CERTIFICATE_FOLDERS,
            *(posixpath.dirname(str(one)) for one in of_etcd if one and program == APISERVER),
        ]
        mounts = (*(Mount("", folder, folder) for folder in folders), *mounts)
    arguments = extra_arguments(given)
    derived = list(_derived(program, cluster, document_of(file.text, "InitConfiguration")))
    lines = {flag: own for flag, _value, own in derived}
    flags = flags_from(arguments, version)
    for index, (name, value) in enumerate(arguments):
        flag = name.replace("_", "-")
        if flag not in lines or flags.get(flag, "").endswith(value):  # Of two, that which wins.
            lines[flag] = cluster.lines_of((section, "extraArgs", name if isinstance(given, dict) else index))
    pod, is_complete = StaticPod(flags, mounts, version), cluster.is_complete((section, "extraArgs"))
    return PlannedPod(
        program, path, file, pod, arguments, {flag: value for flag, value, _own in derived}, lines, is_complete
    )


@functools.lru_cache(maxsize=64)
def planned_pods(rehearsal: Rehearsal, host: str) -> dict[str, PlannedPod]:
    """Return, by program, what the last configuration for kubeadm that is written on a host comes to."""
    for path, file in reversed(rehearsal.files(host).items()):
        cluster = document_of(file.text, "ClusterConfiguration") if "controllerManager:" in file.text else None
        if cluster:
            return {program: _planned(program, path, file, cluster) for program in PROGRAMS}
    return {}


class FlagChange(NamedTuple):
    flag: str
    # None where there is no such flag.
    before: str | None
    after: str | None


def flag_changes(program: str, live: Mapping[str, str], wanted: Mapping[str, str]) -> Iterator[FlagChange]:
    """Yield how a static pod's flags change when kubeadm builds it anew, with `wanted` beside its own."""
    usual = dict(kubernetes_fact("kubeadm_values")[program])
    if "authorization-config" in wanted:
        usual["authorization-mode"] = None
    for flag in {**wanted, **live}:
        before, after = live.get(flag), wanted.get(flag, usual.get(flag))
        is_kubeadms = (
            flag not in wanted and flag not in usual and flag in kubernetes_fact("kubeadm_flags")[program].split()
        )
        can_be_compared = is_known(after) and HIDDEN not in (before or "")
        if can_be_compared and not is_kubeadms and before != after and not same_value(before, after):
            yield FlagChange(flag, before, after)
