"""How each host's kubelet is set up now."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from .._base.errors import Unknown
from .._kube import go_yaml
from .._transport.fleet import HostFailure, Request
from ..snapshot.collector import Collector
from .inventory import not_judged

GO_TRUE = ("1", "t", "T", "true", "TRUE", "True")
GO_FALSE = ("0", "f", "F", "false", "FALSE", "False")
REQUEST = Request("kubelet_setup")


@dataclass(frozen=True)
class Kubelet:
    # These two hold the file, name and value of each setting. Most flags come without their value.
    filter: tuple[tuple[str, ...], ...] = ()
    flags: tuple[tuple[str, ...], ...] = ()
    # Excerpts of its configuration files, by path, the strongest last.
    configs: tuple[tuple[str, Mapping[str, Any]], ...] = ()
    # The host in its kubeconfig's URL.
    server: str | None = None

    def flag(self, wanted: str) -> str | None:
        return next((value for _file, name, value in reversed(self.flags) if name == wanted), None)

    @property
    def protects_kernel_defaults(self) -> bool:
        if (flag := self.flag("protect-kernel-defaults")) is not None:
            return flag in GO_TRUE
        values = [
            config["protectKernelDefaults"] for _path, config in self.configs if "protectKernelDefaults" in config
        ]
        return bool(values and values[-1])


@lru_cache(maxsize=64)
def _parsed(text: str) -> Mapping[str, Any]:
    config = go_yaml.load(text.encode()).data if text.strip() else {}
    return config if isinstance(config, dict) else {}


def _kubelet(host: str, reply: Any) -> Kubelet | Unknown | None:
    if isinstance(reply, HostFailure):
        return Unknown(f"its kubelet's settings cannot be read: {reply.reason}", host)
    if reply is None:
        return None
    try:
        configs = tuple((path, _parsed(text)) for path, text in reply["configs"])
    except go_yaml.YamlError as error:
        return Unknown(f"its kubelet's configuration cannot be read: {error}", host)
    return Kubelet(tuple(map(tuple, reply["filter"])), tuple(map(tuple, reply["flags"])), configs, reply["server"])


def node_hosts(collector: Collector) -> list[str]:
    """The nodes of the run that can be asked."""
    in_run = set(collector.snapshot.operation.nodes)
    return [] if not_judged(collector) else [host for host in collector.hosts if host in in_run]


def first_round(collector: Collector) -> dict[str, list[Request]]:
    return {host: [REQUEST] for host in node_hosts(collector)}


def read_kubelets(collector: Collector, hosts: Iterable[str] | None = None) -> tuple[dict[str, Kubelet], list[Unknown]]:
    """Those that are installed, and what could not be read."""
    asked = first_round(collector) if hosts is None else {host: [REQUEST] for host in hosts}
    found = {host: _kubelet(host, reply) for host, (reply,) in collector.ask_hosts(asked).items()}
    gaps = [*collector.unread, *(it for it in found.values() if isinstance(it, Unknown))]
    return {host: it for host, it in found.items() if isinstance(it, Kubelet)}, gaps
