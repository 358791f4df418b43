"""Turns a snapshot of format 1 into the JSON of format 2. What it lacks is left out, and so is unknown."""

from __future__ import annotations

import contextlib
import posixpath
from collections.abc import Mapping
from typing import Any
from urllib.parse import urlsplit

from ..._kube import go_yaml
from ..._kube.documents import Json, dig, section_of
from ..._kube.kubelet import gate_entries, read_kubelet_config
from ..cluster import LACKING
from .format_1_document import Format1, SavedReply, is_known, present
from .format_1_objects import objects_from, placed_workload
from .shapes import is_unknown, unknown

_CONFIG_MAPS = "/api/v1/namespaces/kube-system/configmaps"
_TRACE_KINDS = ("moved_manifests", "serving_certificates", "kubeconfigs", "encryption_files", "kubelet_configs")
_NO_TRACES: Json = {
    **{kind: [] for kind in _TRACE_KINDS},
    **dict.fromkeys(("etcd_data", "etcd_holds_kubernetes", "etcd_holds_ciphertext")),
    "api_server_runs": False,
}


def _static_pod(setup: Json, **more: Any) -> dict[str, Any]:
    return {
        "name": "",
        "version": setup.get("version"),
        "flags": setup.get("flags", {}),
        "unresolved_flags": setup.get("unresolved", []),
        "encryption_configs": setup.get("config_paths", []),
        "mounts": setup.get("mounts", []),
        "named_certificates": [[file, key, *names] for file, key, names in setup.get("named_certificates", [])],
        "anonymous_probes": [],
        "no_proxy": None,
        **more,
    }


def _api_server_pods(old: Format1) -> dict[str, Json]:
    pods = old.observed("static pods", "pods")
    return {pod["host"]: pod for pod in pods if pod["program"] == "kube-apiserver"} if is_known(pods) else {}


def _traces(old: Format1, host: str, saved: Json | None) -> Json:
    has_data = host in old.control_plane["hosts_with_etcd_data"]
    return saved or {**_NO_TRACES, "etcd_data": "its data folder" if has_data else None}


def _member(old: Format1, member: Json) -> Json:
    if is_unknown(member):
        return member
    name, setup = member["name"], member["setup"]
    pod = _api_server_pods(old).get(name, {})
    details = {key: pod[key] for key in ("anonymous_probes", "no_proxy") if key in pod}
    return {
        **member,
        "api_server": setup and _static_pod(setup, **details),
        "traces": _traces(old, name, member.get("traces")),
        **present(kms_sockets=old.observations.get("KMS sockets")),
    }


def _kubelet(host: str, state: Json, setup: Any) -> Json:
    """Return a kubelet's settings. `setup` is the reply to kubelet_setup, which is None without a unit."""
    is_read = is_known(setup)
    flags = [dict(zip(("file", "name", "value"), flag)) for flag in (setup["flags"] if is_read else ())]
    if state["name_override"]:
        file = next((flag["file"] for flag in flags if flag["name"] == "hostname-override"), "")
        flags.append({"file": file, "name": "hostname-override", "value": state["name_override"]})
    return {
        "has_unit": setup is not None,
        "flags": flags,
        "configs": {path: read_kubelet_config(text) for path, text in setup["configs"]} if is_read else setup or {},
        "filter_settings": setup["filter"] if is_read else [["", *setting] for setting in state["address_filter"]],
        "joined": state["joined"],
        "api_host": state["api_host"] and state["api_host"].strip("[]"),
    }


def _host(old: Format1, answer: SavedReply, replies: Mapping[str, Json]) -> Json:
    """Return a host. `answer` is that of installed_state, and `replies` has those of other operations by host."""
    name, state, folder = answer.host, answer.reply, answer.arguments["manifest_dir"]
    member = old.control_plane["members"].get(name, {})
    if is_unknown(state):
        return state
    if member.get("setup") and name not in _api_server_pods(old):
        return unknown(LACKING, name)
    pods = {pod: _static_pod({}, name=pod) for pod in state["static_pods"]}
    programs = {**state["flags"], **({"kube-apiserver": {}} if member.get("setup") else {})}
    pods.update({f"{folder}/{program}.yaml": _static_pod({"flags": flags}) for program, flags in programs.items()})
    etcd = {key: state.get(f"etcd_{key}") for key in ("name", "data_dir")}
    host = {
        **state,
        "name": name,
        "static_pods": pods,
        "kubelet": _kubelet(name, state, replies["kubelet_setup"].get(name, unknown(LACKING, name))),
        "etcd": {**etcd, "deployment_type": state["etcd_type"]} if state.get("etcd_type") else None,
        "runc": dig(old.observed("upgrade_live", "runc"), name),
        **present(
            kernel=replies["kernel_settings"].get(name),
            deprecated_requests=dig(old.observed("upgrade_live", "requested"), name),
        ),
    }
    if (proxy := replies["proxy_settings"].get(name)) is not None:
        host["no_proxy"] = proxy if is_unknown(proxy) else proxy["no_proxy"] if proxy["proxied"] else None
    return host


def _routes(reply: Json) -> Json:
    return reply if is_unknown(reply) else {"ipv4": reply["default_address"], "ipv6": reply.get("default_address6")}


def _of_hosts(old: Format1) -> dict[str, Any]:
    replies = {name: old.by_host(name) for name in ("kubelet_setup", "kernel_settings", "proxy_settings")}
    states = old.by_host("installed_state")
    cni_files = {host: state if is_unknown(state) else state["cni_files"] for host, state in states.items()}
    for host, paths in old.by_host("find_files").items():
        cni_files.setdefault(host, paths)
        if is_known(paths):
            cni_files[host] = [posixpath.basename(path) for path in paths]
    graph = old.observations.get("trust", {})
    return {
        "hosts": {answer.host: _host(old, answer, replies) for answer in old.answers("installed_state")},
        "routes": {host: _routes(reply) for host, reply in old.by_host("host_identity").items()},
        "cni_files": cni_files,
        "certificates": {**{gap["subject"]: gap for gap in graph.get("gaps", ())}, **graph.get("hosts", {})},
    }


def _etcd_member(entry: Json) -> Json:
    return {
        **{"version": None, "alarms": [], "size": 0, "quota": None},
        **entry,
        "addresses": [urlsplit(url).hostname or "" for url in entry["urls"]],
        "problem": entry.get("problem", "") if entry["name"] else "it was added, but has never started",
    }


def _of_etcd(old: Format1) -> dict[str, Any]:
    def with_groups(record: Any) -> Any:
        return {**record, "groups": record["holdings"]} if is_known(record) else record

    replies = list(old.by_host("etcd_health").values())
    members = next(([*map(_etcd_member, reply)] for reply in replies if is_known(reply)), next(iter(replies), None))
    others = [host for host in old.control_plane["hosts_with_etcd_data"] if host not in old.control_plane["members"]]
    found_keys = old.observations.get("keys in backups", {"holdings": [], "places": {}, "not_searched": []})
    return {
        "etcd_scan": with_groups(old.control_plane["census"]),
        "etcd_traces": old.control_plane.get("etcd_traces", {host: _traces(old, host, None) for host in others}),
        "found_keys": with_groups(found_keys),
        **present(etcd_members=members),
    }


def _document_of(old: Format1, config_map: str, key: str) -> Any:
    """Return what a ConfigMap holds, if it was saved whole."""
    for answer in old.answers("api_get", f"{_CONFIG_MAPS}/{config_map}"):
        if not is_unknown(answer.reply):
            with contextlib.suppress(go_yaml.YamlError):
                return section_of(go_yaml.load(str(dig(answer.reply, "data", key) or "").encode()).data)
    return None


def _of_config_maps(old: Format1) -> dict[str, Any]:
    config, stored = old.control_plane["kubeadm_config"], old.observed("upgrade_live", "stored")
    gates = old.observed("kubeadm's ConfigMaps", "gates")
    gates = gates if is_known(gates) else {}
    if is_known(config):
        whole, details = _document_of(old, "kubeadm-config", "ClusterConfiguration"), stored if is_known(stored) else {}
        config = {
            "api_server": _static_pod(config["setup"]),
            "api_version": config["api_version"],
            "cluster_name": config.get("cluster_name", ""),
            "etcd_version": details.get("etcd"),
            "repeated": [dict(zip(("program", "name", "arguments"), flag)) for flag in details.get("repeated", ())],
            **present(
                flags=details.get("flags"),
                networking=details.get("networking"),
                feature_gates=gates.get("kubeadm-config", None if whole is None else list(gate_entries(whole))),
            ),
        }
    kubelet = _document_of(old, "kubelet-config", "kubelet")
    bootstraps = None if kubelet is None else kubelet.get("serverTLSBootstrap") is True
    return {
        "kubeadm_config": config,
        "kubelet_config": present(feature_gates=gates.get("kubelet-config"), server_tls_bootstrap=bootstraps),
        "kube_proxy_config": present(feature_gates=gates.get("kube-proxy")),
    }


def _pod_security(old: Format1, planned: bool) -> Any:
    names = (name for name in old.observations if name.startswith("PodSecurity"))
    saved = (old.observations[name] for name in names if name.endswith("as planned") == planned)
    policy: Any = next(saved, None if planned else old.health.get("policy"))
    if not is_known(policy):
        return policy
    exempt = {key: policy[key] for key in ("namespaces", "usernames")}
    exempt["runtimeClasses"] = policy["runtime_classes"]
    return {"defaults": {"enforce": policy["level"], "enforce-version": policy["version"]}, "exemptions": exempt}


def _dns_answers(old: Format1) -> Json | None:
    for _asked, arguments, reply in old.answers("dns_lookup"):
        if is_known(reply):
            return {**reply, "given_servers": arguments["servers"], "given_search": arguments["search"]}
    return None


def _health(old: Format1) -> Any:
    settled = old.observations.get("upgrade_health")
    if not is_known(settled):
        return settled
    health, members = settled["health"], old.control_plane["members"]
    silent = {gap["subject"]: gap for gap in settled["unread_servers"] if members.get(gap["subject"], {}).get("setup")}
    workloads = [
        {**workload, "workload": {"kind": workload["kind"], "object": placed_workload(workload, workload["placement"])}}
        for workload in health["workloads"]
    ]
    return {
        "servers": {**silent, **health["servers"]},
        "workloads": next(iter(settled["unread_api"]), workloads),
        "mirrors": health["mirrors"],
        "waited": settled["waited"],
    }


def from_format_1(document: Json) -> tuple[dict[str, Any], set[str]]:
    """Return the cluster as format 2 stores it, and the details of workloads that the file lacks."""
    old = Format1(document)
    objects, lacking_details = objects_from(old)
    cluster = {
        "control_plane": {host: _member(old, member) for host, member in old.control_plane["members"].items()},
        "lost": old.control_plane["lost"],
        "is_openshift": document["installer"] == "openshift3",
        **_of_hosts(old),
        **_of_etcd(old),
        **_of_config_maps(old),
        **objects,
        **present(
            pod_security=_pod_security(old, planned=False),
            planned_pod_security=_pod_security(old, planned=True),
            dns_answers=_dns_answers(old),
            health=_health(old),
        ),
    }
    return cluster, lacking_details
