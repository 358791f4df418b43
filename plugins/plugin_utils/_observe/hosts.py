"""Reads what a host has installed, in one module run."""

from __future__ import annotations

import base64
import functools
import posixpath
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from .._base.errors import NOT_READ, Unknown
from .._base.versions import parse_version
from .._kube import go_yaml
from .._kube.documents import Json, dig, mappings
from .._kube.kubeadm_config import PROGRAMS
from .._kube.kubeconfig import current_context, entry_of
from .._kube.kubelet import DEMANDED_SYSCTLS, KubeletFlag, KubeletSettings, kept_settings, read_kubelet_config
from .._kube.static_pod import APISERVER, StaticPod, read_static_pod
from .._model.host import EtcdInstallation, Host, KernelSettings, Routes
from .._model.programs import Process, Programs, Tokens, Unit
from .._model.trust import endpoint
from .._transport.fleet import HostFailure, Request

HOST_IDENTITY = Request("host_identity")
RUNNING_PROGRAMS = Request("running_programs")
CNI_FILES = Request("find_files", folder="/etc/cni/net.d", pattern="*")


def host_requests(folders: Mapping[str, str], is_control_plane: bool, is_verified: bool = False) -> dict[str, Request]:
    requests = {
        "installed": Request("installed_state", **folders),
        "kubelet": Request("kubelet_files", config_dir=folders["config_dir"]),
        "kernel": Request("kernel_settings", names=sorted(DEMANDED_SYSCTLS)),
        "identity": HOST_IDENTITY,
        "cni": CNI_FILES,
    }
    if is_control_plane:
        requests.update(runc=Request("program_version", name="runc"), proxy=Request("proxy_settings"))
    if is_verified:
        requests["programs"] = RUNNING_PROGRAMS
    return requests


def routes_from(host: str, reply: Any) -> Routes | Unknown:
    if isinstance(reply, HostFailure):
        return Unknown(reply.reason, host)
    return Routes(reply["default_address"], reply["default_address6"])


def cni_files_from(host: str, reply: Any) -> tuple[str, ...] | Unknown:
    if isinstance(reply, HostFailure):
        return Unknown(reply.reason, host)
    return tuple(posixpath.basename(path) for path in reply if path.endswith((".conf", ".conflist", ".json")))


def _static_pods(host: str, manifests: Mapping[str, str]) -> dict[str, StaticPod | Unknown]:
    pods: dict[str, StaticPod | Unknown] = {}
    for path, encoded in manifests.items():
        content = base64.b64decode(encoded)
        try:
            pods[path] = read_static_pod(content)
        except go_yaml.YamlError as error:
            # People keep other files there too, such as an audit policy.
            if re.search(rb"kind\W+Pod\b", content) or posixpath.basename(path).removesuffix(".yaml") in PROGRAMS:
                pods[path] = Unknown(f"{path} cannot be read: {error}", host)
    return pods


def _kept(path: str, pod: StaticPod | Unknown) -> StaticPod | Unknown:
    if isinstance(pod, Unknown):
        return pod
    program = posixpath.basename(path).removesuffix(".yaml")
    flags = pod.flags if program in PROGRAMS and program != APISERVER else {}
    return StaticPod(flags, name=pod.name, api_references=pod.api_references)


def _etcd(pods: Mapping[str, StaticPod | Unknown], service: Mapping[str, Any] | None) -> EtcdInstallation | None:
    for path, pod in pods.items():
        if posixpath.basename(path) == "etcd.yaml":
            if isinstance(pod, Unknown):
                return EtcdInstallation("kubeadm")
            data_dir = pod.flags.get("data-dir")
            return EtcdInstallation("kubeadm", pod.flags.get("name"), data_dir, data_dir and pod.on_host(data_dir))
    return EtcdInstallation(**service) if service else None


@functools.lru_cache(maxsize=64)
def _api_host(kubeconfig: str) -> str | None:
    try:
        config = go_yaml.load(kubeconfig.encode()).data
    except go_yaml.YamlError:  # The trust checks report it.
        return None
    current = entry_of(config, "cluster", current_context(config).get("cluster"))
    servers = [current.get("server"), *(dig(entry, "cluster", "server") for entry in mappings(dig(config, "clusters")))]
    return endpoint(str(next(filter(None, servers), "")))[0] or None


def _kubelet_configs(host: str, texts: Iterable[Sequence[str]]) -> dict[str, Json] | Unknown:
    try:
        configs = {path: read_kubelet_config(text) for path, text in texts}
    except go_yaml.YamlError as error:
        return Unknown(f"its kubelet's configuration cannot be read: {error}", host)
    return {path: kept_settings(config) for path, config in configs.items()}


def _kubelet(host: str, reply: Any) -> KubeletSettings:
    return KubeletSettings(
        reply["has_unit"],
        tuple(KubeletFlag(*flag) for flag in reply["flags"]),
        _kubelet_configs(host, reply["configs"]),
        tuple(map(tuple, reply["filter"])),
        joined=reply["kubeconfig"] is not None,
        api_host=reply["kubeconfig"] and _api_host(reply["kubeconfig"]),
        kubeadm_files=tuple(reply["kubeadm_files"]),
    )


def _kernel(host: str, reply: Any) -> KernelSettings | Unknown:
    if isinstance(reply, HostFailure):
        return Unknown(f"its kernel's settings cannot be read: {reply.reason}", host)
    return KernelSettings(reply["now"], tuple(map(tuple, reply["boot"])))


def _no_proxy(host: str, reply: Any) -> str | Unknown | None:
    if isinstance(reply, HostFailure):
        return Unknown(f"its environment cannot be read: {reply.reason}", host)
    return reply["no_proxy"] if reply["proxied"] else None


def _restorers(host: str, reply: Any) -> tuple[str, ...] | Unknown:
    return Unknown(reply.reason, host) if isinstance(reply, HostFailure) else tuple(reply)


def tokens_from(reply: Json) -> Tokens:
    return Tokens(reply["key"], reply["issuer"], tuple(reply["audiences"]), tuple(reply.get("holders", ())))


def _process(reply: Json, pods: Mapping[str, StaticPod | Unknown]) -> Process:
    program, running = reply["program"], reply["flags"]
    pod = next((pod for path, pod in pods.items() if posixpath.basename(path) == f"{program}.yaml"), None)
    differing = []
    if running is not None and isinstance(pod, StaticPod):
        # The kubelet expands $(NAME).
        comparable = (name for name in {*pod.flags, *running} if "$" not in pod.flags.get(name, ""))
        differing = sorted(name for name in comparable if pod.flags.get(name) != running.get(name))
    return Process(program, tuple(reply["newer"]), tuple(differing))


def programs_from(host: str, reply: Any, pods: Mapping[str, StaticPod | Unknown]) -> Programs | Unknown:
    if isinstance(reply, HostFailure):
        return Unknown(reply.reason, host)
    return Programs(
        reply["is_machine"],
        tuple(Unit(**unit) for unit in reply["units"]),
        tuple(_process(process, pods) for process in reply["processes"]),
        tuple(map(tokens_from, reply["tokens"])),
        reply["sandbox_image"],
        reply["network_fault"],
        reply["cgroup_driver"],
    )


def host_from(host: str, replies: Mapping[str, Any]) -> Host | Unknown:
    """Return what the replies to `host_requests` tell."""
    installed = replies["installed"]
    # Without the second it is not known whether the host has joined.
    for reply in (installed, replies["kubelet"]):
        if isinstance(reply, HostFailure):
            return Unknown(reply.reason, host)
    pods = _static_pods(host, installed["manifests"])
    return Host(
        host,
        installed["hostname"],
        static_pods={path: _kept(path, pod) for path, pod in pods.items()},
        kubelet=_kubelet(host, replies["kubelet"]),
        kernel=_kernel(host, replies["kernel"]),
        etcd=_etcd(pods, installed["etcd_service"]),
        has_etcd_ca_key=installed["has_etcd_ca_key"],
        containerd_root=installed["containerd_root"],
        own_containerd=installed["own_containerd"],
        patches=tuple(installed["patches"]),
        downloads=tuple(installed["downloads"]),
        snapshot_restorers=_restorers(host, replies["restorers"]) if "restorers" in replies else NOT_READ,
        programs=programs_from(host, replies["programs"], pods) if "programs" in replies else NOT_READ,
        runc=parse_version(replies.get("runc")),
        no_proxy=_no_proxy(host, replies["proxy"]) if "proxy" in replies else NOT_READ,
    )
