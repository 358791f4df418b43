"""Opens a snapshot of format 1, which stored classes under their names and each reply under its request.

Those classes are gone. Nothing here may change, or name a class of today.
"""

from __future__ import annotations

import json
from collections.abc import Mapping
from typing import Any, NamedTuple

from .shapes import is_unknown, unknown

_CLASSES = {
    "encryption": "Census Config ConfigFile Entry FoundKeys Holding Key Problem",
    "hardening": "AddressFilter Policy StaticPod StaticPods Stored",
    "ordering": "Node Pod Requirement Taint Toleration",
    "snapshot": "HostFile KubeadmConfig Member Mount ServerStatus Setup Traces",
    "trust": "Certificate Graph HostTrust Kubeconfig Kubelet Pair Pem",
    "upgrade": "ApiService Budget Health HostState Live LiveNode Network Obstacles Placed ServerState Settled Stored "
    "Terminating UnreadyPod Workload",
}
_TAGS = {f"{package}.{name}" for package, names in _CLASSES.items() for name in names.split()}
# The fields that the earliest files lack.
_ADDED: dict[str, dict[str, Any]] = {
    "encryption.ConfigFile": {"ansible_fault": ""},
    "snapshot.ServerStatus": {"can_be_asked": True, "watched_for": None},
    "snapshot.Setup": {"named_certificates": [], "unresolved": [], "config_paths": []},
}


def untagged(value: Any) -> Any:
    """Return a stored value as plain JSON, in which a class is an object of its fields."""
    if isinstance(value, list):
        return [untagged(item) for item in value]
    if not isinstance(value, dict):
        return value
    tag, fields = value.get("$"), {key: untagged(item) for key, item in value.items() if key != "$"}
    if tag is None or tag in _TAGS:
        return {**_ADDED.get(str(tag), {}), **fields}
    if tag in ("tuple", "set"):
        return fields["items"]
    if tag == "mapping":
        return dict(fields["items"])
    if tag == "version":
        return ".".join(map(str, fields["items"]))
    if tag == "failure":
        host, reason, _kind = fields["items"]
        return unknown(reason, host)
    if tag == "errors.Unknown":
        return unknown(fields["reason"], fields["subject"])
    if tag in ("trust.Judges", "trust.Role"):
        return fields["member"].lower()
    raise KeyError(tag)


class SavedReply(NamedTuple):
    # Empty for the API.
    host: str
    arguments: dict[str, Any]
    reply: Any


class Format1:
    def __init__(self, document: Mapping[str, Any]) -> None:
        self.control_plane = untagged(document["control_plane"])
        if not isinstance(self.control_plane["hosts_with_etcd_data"], list):
            raise TypeError("hosts_with_etcd_data")
        self.observations = untagged(document["observations"])
        self._answers: dict[str, list[SavedReply]] = {}
        for question, reply in document["answers"].items():
            host, request = json.loads(question)
            answer = SavedReply(host, request["arguments"], untagged(reply))
            self._answers.setdefault(request["operation"], []).append(answer)

    def answers(self, operation: str, path: str = "") -> list[SavedReply]:
        """Return the answers to an operation, or only those for a path, whatever query follows it."""
        found = self._answers.get(operation, [])
        return [answer for answer in found if not path or answer.arguments.get("path", "").partition("?")[0] == path]

    def by_host(self, operation: str) -> dict[str, Any]:
        return {answer.host: answer.reply for answer in self.answers(operation)}

    def first_reply(self, operation: str, path: str = "") -> Any:
        return next((answer.reply for answer in self.answers(operation, path)), None)

    def observed(self, name: str, key: str) -> Any:
        """Return a field of an observation, or the Unknown that stands for the whole. None if there is neither."""
        observation = self.observations.get(name)
        return observation if observation is None or is_unknown(observation) else observation.get(key)

    @property
    def health(self) -> dict[str, Any]:
        """Return what verify saw last, if it could read the API."""
        health = self.observed("upgrade_health", "health")
        return health if health and not is_unknown(health) and health["nodes"] is not None else {}

    def latest(self, key: str) -> Any:
        """Return what verify saw last under this key, or else what the upgrade checks read."""
        return self.health.get(key, self.observed("upgrade_live", key))


def is_known(value: Any) -> bool:
    return value is not None and not is_unknown(value)


def present(**parts: Any) -> dict[str, Any]:
    """Return the parts that the file has. Format 2 takes a key that is left out for unknown."""
    return {key: value for key, value in parts.items() if value is not None}
