"""Finds the endpoints that a text or an object names, and replaces one: on the host, as these hold secrets."""

import contextlib
import ipaddress
import re
from typing import Any, Callable, Dict, List, Set

Object = Dict[str, Any]
# Is given each endpoint as HOST:PORT, and returns what is to stand in its place.
Visitor = Callable[[str], str]

HOST, PORT = "KUBERNETES_SERVICE_HOST", "KUBERNETES_SERVICE_PORT"
_AUTHORITY = r"(?P<host>\[[0-9A-Fa-f:.]+\]|[\w.-]+)(?::(?P<port>\d+))?"
_URL = re.compile(r"(?P<before>https://)" + _AUTHORITY + r"(?![\w.:@-])")
_KUBEADM_FIELD = re.compile(r"(?m)^(?P<before>[ \t]*(?:controlPlane|apiServer)Endpoint:[ \t]*[\"']?)" + _AUTHORITY)
# A token's issuer or audience looks like a URL, but is a name that must not change.
_IDENTIFIER = re.compile(r"issuer|audience", re.IGNORECASE)


def authority(host: str, port: object) -> str:
    """Write an endpoint in the one way in which it compares."""
    name = host.strip("[]").lower().rstrip(".")
    with contextlib.suppress(ValueError):
        name = str(ipaddress.ip_address(name))
    return f"[{name}]:{port}" if ":" in name else f"{name}:{port}"


def _visit_matches(pattern: Any, text: str, default_port: int, visitor: Visitor) -> str:
    def replacement(match: Any) -> str:
        found = authority(match.group("host"), match.group("port") or default_port)
        new = visitor(found)
        if new == found:
            return match.group()
        # To YAML, a value that begins with an IPv6 address's bracket is a list.
        needs_quotes = new.startswith("[") and match.group("before").rstrip().endswith(":")
        return match.group("before") + (f'"{new}"' if needs_quotes else new)

    return pattern.sub(replacement, text)


def visit_urls(text: str, visitor: Visitor) -> str:
    def visit(line: str) -> str:
        is_passed_over = line.lstrip().startswith("#") or _IDENTIFIER.search(line)
        return line if is_passed_over else _visit_matches(_URL, line, 443, visitor)

    return "".join(map(visit, text.splitlines(True))) if "https://" in text else text


def visit_kubeadm_fields(text: str, default_port: int, visitor: Visitor) -> str:
    return _visit_matches(_KUBEADM_FIELD, text, default_port, visitor)


def _visit_settings(settings: Dict[str, str], visitor: Visitor) -> Dict[str, str]:
    """Visit the data of a ConfigMap, or the environment of a container."""
    new = {name: text if _IDENTIFIER.search(name) else visit_urls(text, visitor) for name, text in settings.items()}
    if settings.get(HOST):
        found = authority(settings[HOST], settings.get(PORT) or 443)
        wanted = visitor(found)
        if wanted != found:
            host, _colon, port = wanted.rpartition(":")
            new.update({HOST: host.strip("[]"), PORT: port})
    return new


def pod_spec(workload: Object) -> Object:
    return workload["spec"].get("jobTemplate", workload)["spec"]["template"]["spec"]


def containers(workload: Object) -> List[Object]:
    spec = pod_spec(workload)
    return (spec.get("initContainers") or []) + (spec.get("containers") or [])


def _visit_container(container: Object, visitor: Visitor) -> None:
    for field in ("command", "args"):
        words = container.get(field) or []
        for number, word in enumerate(words):
            flag = words[number - 1] if number and "=" not in words[number - 1] else ""
            if not (flag.startswith("-") and _IDENTIFIER.search(flag) and not word.startswith("-")):
                words[number] = visit_urls(word, visitor)
    entries = {entry["name"]: entry for entry in container.get("env") or []}
    given = {name: entry["value"] for name, entry in entries.items() if "value" in entry}
    if PORT in entries and PORT not in given:  # It comes from elsewhere, so the pair is not known here.
        given.pop(HOST, None)
    for name, value in _visit_settings(given, visitor).items():
        if name in entries:
            entries[name]["value"] = value
        else:
            container["env"].append({"name": name, "value": value})


def visit_object(item: Object, visitor: Visitor) -> None:
    """Visit a ConfigMap or a workload, and edit it in place."""
    if "spec" in item:
        for container in containers(item):
            _visit_container(container, visitor)
    elif item.get("data"):
        item["data"] = _visit_settings(item["data"], visitor)


def collected(visit: Callable[[Visitor], object]) -> Set[str]:
    """Return the endpoints that a visit meets."""
    found = set()

    def note(endpoint: str) -> str:
        found.add(endpoint)
        return endpoint

    visit(note)
    return found


def replacing(old: str, new: str) -> Visitor:
    return lambda endpoint: new if endpoint == old else endpoint
