"""Points objects, kubeadm's own files and /etc/hosts at another endpoint of the API."""

import json
from typing import Any, Dict

from .._portable.api import connect
from .._portable.errors import HostError
from .._portable.files import read_bytes
from .._portable.host import Host
from .._portable.writes import put
from .._reads.endpoint_mentions import replacing, visit_kubeadm_fields, visit_object

ATTEMPTS = 5
SIGNATURE = "jws-kubeconfig-"


def repoint_object(host: Host, server: Dict[str, Any], path: str, old: str, new: str) -> None:
    api = connect(host, server, timeout=30)
    for _attempt in range(ATTEMPTS):
        item = api.get(path)
        if item is None:
            return
        visit_object(item, replacing(old, new))
        if path.endswith("/kube-public/configmaps/cluster-info"):
            # The controller manager signs it again. A join waits for a missing signature, but a wrong one ends it.
            item["data"] = {key: text for key, text in item["data"].items() if not key.startswith(SIGNATURE)}
        response = api.request("PUT", path, json.dumps(item).encode(), {"Content-Type": "application/json"})
        if response.status != 409:
            break
    if response.status != 200:
        raise HostError(f"PUT {path} gave {response.problem()}")


def repoint_kubeadm_file(host: Host, path: str, default_port: int, old: str, new: str) -> None:
    content = read_bytes(host, path)
    if content is not None:
        text = visit_kubeadm_fields(content.decode("utf-8", "surrogateescape"), default_port, replacing(old, new))
        put(host, path, text.encode("utf-8", "surrogateescape"))


def pin_name(host: Host, name: str, address: str) -> None:
    """Give a name one line in /etc/hosts, as Kubespray writes it. Other names keep their addresses."""
    lines = []
    with open(host.path("/etc/hosts"), "rb") as file:
        text = file.read().decode("utf-8", "surrogateescape")
    for line in text.splitlines():
        entry, mark, comment = line.partition("#")
        words = entry.split()
        others = [word for word in words[1:] if word.lower().rstrip(".") != name]
        if len(others) == len(words[1:]):
            lines.append(line)
        elif others:
            lines.append(" ".join([words[0], *others, mark + comment]).rstrip())
    lines.append(f"{address} {name}\n")
    put(host, "/etc/hosts", "\n".join(lines).encode("utf-8", "surrogateescape"))
