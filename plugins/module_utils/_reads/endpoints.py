"""Which files and objects name which endpoint of the API, and whether this host can use one."""

import base64
import contextlib
import functools
import glob
import os
import re
import socket
import struct
from typing import Any, Dict, Iterator, List, Optional, Set

from .._portable import web
from .._portable.api import connect
from .._portable.compat import ignoring_os_errors, side_by_side
from .._portable.compat_http import http_client
from .._portable.errors import HostError
from .._portable.files import digest, read_bytes, whole_text_of
from .._portable.host import Host
from .._portable.processes import command_lines, environment_of
from .endpoint_mentions import (
    Object,
    authority,
    collected,
    containers,
    pod_spec,
    visit_kubeadm_fields,
    visit_object,
    visit_urls,
)
from .no_proxy import no_proxy_in

CALL_SECONDS = 5
_ESTABLISHED = "01"
# Copies that Kubespray, Ansible and editors leave, and that nothing reads.
_STALE_COPY = re.compile(r"(\.(old|bak|orig|backup)|~)$")
_SERVER = re.compile(r"""(?<![\w-])server["']?\s*:\s*["']?(https://[\w.:\[\]-]+/?)(?=["',}\s]|\Z)""")


def _describe(text: str, default_port: int) -> Dict[str, Any]:
    """Return a file's kind, and its endpoints. Those of a kubeconfig are its servers, as they are written."""
    if re.search(r"(?m)^apiVersion: *[\"']?kubeadm\.k8s\.io/", text):
        kind, found = "kubeadm", collected(functools.partial(visit_kubeadm_fields, text, default_port))
    elif re.search(r"(?m)(^|[{,])\s*\"?clusters\"?\s*:", text):
        kind, found = "kubeconfig", set(_SERVER.findall(re.sub(r"(?m)^\s*#.*", "", text)))
    else:
        kind, found = "text", collected(functools.partial(visit_urls, text))
    return {"kind": kind, "endpoints": sorted(found)}


def _proxy_of(program: str) -> Optional[str]:
    """Return the NO_PROXY of a running program, or None if it has no proxy."""
    for pid, _argv in command_lines(program):
        with ignoring_os_errors():
            no_proxy = no_proxy_in(environment_of(pid))
            if no_proxy is not None:
                return no_proxy
    return None


def endpoint_files(host: Host, patterns: List[str], default_port: int, programs: List[str]) -> Dict[str, Any]:
    """Return the endpoints in the files that match, /etc/hosts, and the NO_PROXY of the programs that have a proxy."""
    root, files, seen = host.root.rstrip("/"), {}, set()
    for real in (real for pattern in patterns for real in sorted(glob.glob(glob.escape(root) + pattern))):
        path = real[len(root) :]
        target = os.path.realpath(host.path(path))
        if _STALE_COPY.search(path) or target in seen or not os.path.isfile(target):
            continue
        seen.add(target)
        # What is too large to read is no configuration. Nor is a home folder on NFS open to root.
        with contextlib.suppress(HostError, *([PermissionError] if path.startswith("/home/") else [])):
            content = read_bytes(host, path) or b""
            described = _describe(content.decode("utf-8", "replace"), default_port)
            if described["endpoints"]:
                files[path] = {**described, "digest": digest(content)}
    proxied = {program: _proxy_of(program) for program in (programs if host.root == "/" else [])}
    return {
        "files": files,
        "hosts_file": whole_text_of(host, "/etc/hosts"),
        "no_proxy": {program: text for program, text in proxied.items() if text is not None},
    }


def _peers(program: str, established: Dict[str, str]) -> Iterator[str]:
    for pid, _argv in command_lines(program):
        for descriptor in glob.glob(f"/proc/{pid}/fd/*"):
            with ignoring_os_errors():  # It may be closed while we look.
                yield established.get(os.readlink(descriptor), "")


def _resolved(endpoint: List[Any]) -> Set[str]:
    """Return its addresses with its port, as /proc/net writes them: in words of 32 bits, in the machine's order."""
    found = set()
    with contextlib.suppress(OSError):
        for family, _kind, _protocol, _name, address in socket.getaddrinfo(endpoint[0], None):
            words = struct.iter_unpack("=I", socket.inet_pton(family, str(address[0])))
            found.add("".join(f"{word:08X}" for (word,) in words) + f":{endpoint[1]:04X}")
    return found


def endpoint_callers(host: Host, programs: List[str], old: List[List[Any]], new: List[List[Any]]) -> Dict[str, str]:
    """Return each of these programs that has a connection to an `old` endpoint, with that. Both are [HOST, PORT].

    Where an old endpoint and a new one have the same address, a connection tells nothing.
    """
    if host.root != "/":
        return {}
    kept = {address for endpoint in new for address in _resolved(endpoint)}
    leaving = {address: authority(*endpoint) for endpoint in old for address in _resolved(endpoint) - kept}
    lines = (line for table in ("tcp", "tcp6") for line in whole_text_of(host, f"/proc/net/{table}").splitlines()[1:])
    established = {f"socket:[{row[9]}]": row[2] for row in map(str.split, lines) if row[3] == _ESTABLISHED}
    return {program: leaving[peer] for program in programs for peer in _peers(program, established) if peer in leaving}


def _config_maps_of(workload: Object) -> Set[str]:
    sources = []  # type: List[Any]
    for volume in pod_spec(workload).get("volumes") or []:
        projected = volume.get("projected", {}).get("sources") or []  # The API writes none as null.
        sources += [source.get("configMap") for source in [volume, *projected]]
    for container in containers(workload):
        sources += [source.get("configMapRef") for source in container.get("envFrom") or []]
        sources += [entry.get("valueFrom", {}).get("configMapKeyRef") for entry in container.get("env") or []]
    return {source["name"] for source in sources if source and source.get("name")}


def _labels_of_nodes(pod: Object) -> List[List[str]]:
    """Return the labels that a node must have for this pod: a list for each alternative."""
    affinity = (pod.get("affinity") or {}).get("nodeAffinity") or {}
    terms = (affinity.get("requiredDuringSchedulingIgnoredDuringExecution") or {}).get("nodeSelectorTerms") or [{}]
    return [
        list(pod.get("nodeSelector") or {})
        + [rule["key"] for rule in term.get("matchExpressions") or [] if rule["operator"] in ("Exists", "In")]
        for term in terms
    ]


def _summary(kind: str, item: Object) -> Object:
    metadata = item["metadata"]
    summary = {
        "kind": kind,
        "namespace": metadata["namespace"],
        "name": metadata["name"],
        "endpoints": sorted(collected(functools.partial(visit_object, item))),
        "owner": next(
            (owner["kind"] for owner in metadata.get("ownerReferences") or [] if owner.get("controller")), ""
        ),
        "is_immutable": bool(item.get("immutable")),
        "is_helms": (metadata.get("labels") or {}).get("app.kubernetes.io/managed-by") == "Helm",
    }
    if "spec" in item:
        volumes = pod_spec(item).get("volumes") or []
        summary["host_paths"] = [volume["hostPath"]["path"] for volume in volumes if "hostPath" in volume]
        summary["config_maps"] = sorted(_config_maps_of(item))
        summary["is_on_host_network"] = bool(pod_spec(item).get("hostNetwork"))
        summary["node_labels"] = _labels_of_nodes(pod_spec(item))
    return summary


def endpoint_objects(host: Host, server: Object, lists: List[List[str]], naming: Optional[List[str]]) -> List[Object]:
    """Return a summary of the objects in each list, by kind and path: of all, or of those `naming` one of these."""
    api = connect(host, server, timeout=30)

    def summaries() -> Iterator[Object]:
        for kind, path in lists:
            for item in api.items(path, page_size=100):
                yield _summary(kind, item)

    return [found for found in summaries() if naming is None or set(naming).intersection(found["endpoints"])]


def _call(context: Any, address: str, name: str, port: int) -> Dict[str, Any]:
    connection = http_client.HTTPConnection(name, port)
    try:
        with contextlib.closing(connection), socket.create_connection((address, port), CALL_SECONDS) as plain:
            connection.sock = context.wrap_socket(plain, server_hostname=name)
            certificate = base64.b64encode(connection.sock.getpeercert(binary_form=True)).decode()
            peer = connection.sock.getpeername()[0]
            connection.request("GET", "/version", headers={"User-Agent": "belay.k8s"})
            return {"certificate": certificate, "address": peer, "status": connection.getresponse().status}
    except web.NETWORK_ERRORS as error:
        if "CERTIFICATE_VERIFY_FAILED" in str(error):
            return {"problem": "what answers there has no valid certificate from this cluster's CA"}
        return {"problem": web.describe(error)}


def try_endpoint(
    host: Host, name: str, port: int, address: Optional[str], authorities: str, pair: List[str], times: int
) -> List[Dict[str, Any]]:
    """Call an endpoint with the kubelet's `pair`, several `times` at once, so that a balancer tries each server.

    The certificates are returned for the controller to judge their names, which may be yet to be added.
    """
    certificate, key = [read_bytes(host, path) for path in pair] or (None, None)
    context = web.tls_context(authorities.encode(), certificate, key)
    context.check_hostname = False
    return side_by_side(lambda _number: _call(context, address or name, name, port), range(times), times)
