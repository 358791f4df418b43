"""A snapshot as a file, and judging it again with no cluster.

It keeps what was observed, and nothing that an inventory decides. So it can be judged against another one.
"""

from __future__ import annotations

import datetime
import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

from .._base.errors import Refusal, Unknown
from .._model.control_plane import ControlPlaneHost, KubeadmConfig
from .._model.snapshot.evidence import Evidence
from .._model.snapshot.scrub import scrubbed
from .._model.traces import Traces
from .._observe.etcd import EtcdScan
from .._transport.fleet import HostFailure, Request
from .codec import decoded, encoded
from .collector import Collector, api_question
from .snapshot import ApiRequest, Snapshot

FORMAT = 1
MAX_BYTES = 512 * 1024 * 1024
LACKING = "the snapshot does not hold it. Save one with this inventory and operation."
_CONTROL_PLANE = ("members", "census", "kubeadm_config", "lost", "hosts_with_etcd_data")

_T = TypeVar("_T")


@dataclass(frozen=True)
class Saved:
    taken: str
    installer: str
    # The fields of Snapshot that are observed.
    control_plane: dict[str, Any]
    observations: dict[str, Any] = field(default_factory=dict)
    answers: dict[str, Any] = field(default_factory=dict)
    lacks: frozenset[Evidence] = frozenset()


def _key(asked: str) -> str:
    return json.dumps(scrubbed(json.loads(asked)), sort_keys=True)


def render(snapshot: Snapshot, collector: Collector, facts: Mapping[str, Any]) -> str:
    document = {
        "format": FORMAT,
        "kind": "belay.k8s snapshot",
        "taken": f"{datetime.datetime.now(datetime.timezone.utc):%Y-%m-%dT%H:%M:%SZ}",
        "installer": snapshot.operation.installer,
        "evidence": [evidence.name.lower() for evidence in Evidence],
        "facts": {name: None if isinstance(value, Unknown) else value for name, value in facts.items()},
        "control_plane": {name: encoded(getattr(snapshot, name)) for name in (*_CONTROL_PLANE, "etcd_traces")},
        "observations": encoded(collector.observations),
        "answers": {_key(asked): encoded(answer) for asked, answer in collector.answers.items()},
    }
    return json.dumps(scrubbed(document), separators=(",", ":")) + "\n"


def _require_kinds(control_plane: Mapping[str, Any]) -> None:
    """Raise ValueError, with the key, where a part is not of the kind that `render` writes."""

    def holds(name: str, container: type, *kinds: type) -> bool:
        value = control_plane[name]
        items = value.values() if isinstance(value, dict) else value
        return isinstance(value, container) and all(isinstance(item, kinds) for item in items)

    sound = {
        "members": holds("members", dict, ControlPlaneHost, Unknown),
        "etcd_traces": holds("etcd_traces", dict, Traces, Unknown),
        "lost": holds("lost", tuple, str),
        "hosts_with_etcd_data": holds("hosts_with_etcd_data", tuple, str),
        "census": isinstance(control_plane["census"], (EtcdScan, Unknown, type(None))),
        "kubeadm_config": isinstance(control_plane["kubeadm_config"], (KubeadmConfig, Unknown, type(None))),
    }
    if damaged := [name for name, is_sound in sound.items() if not is_sound]:
        raise ValueError(f"control_plane.{damaged[0]}")


def load(path: Path) -> Saved:
    try:
        if path.stat().st_size > MAX_BYTES:
            raise Refusal(f"{path} is larger than the limit of {MAX_BYTES >> 20} MiB for a snapshot.")
        document = json.loads(path.read_bytes())
    except OSError as error:
        raise Refusal(f"belay_from_snapshot names {path}, which cannot be read: {error.strerror}.") from None
    except (ValueError, RecursionError) as error:
        raise Refusal(f"{path} is not a snapshot, or is cut short: {error}.") from None
    if not isinstance(document, dict) or document.get("kind") != "belay.k8s snapshot":
        raise Refusal(f"{path} is not a snapshot. One is written where belay_save_snapshot names a file.")
    if document.get("format") != FORMAT:
        raise Refusal(
            f"{path} has the format {document.get('format')!r}, but this release reads {FORMAT}. Use a newer one."
        )
    try:
        control_plane = {name: decoded(document["control_plane"][name]) for name in _CONTROL_PLANE}
        control_plane["etcd_traces"] = dict(decoded(document["control_plane"].get("etcd_traces", {})))
        _require_kinds(control_plane)
        observations, answers = (dict(decoded(document[name])) for name in ("observations", "answers"))
        lacks = frozenset(
            evidence for evidence in Evidence if evidence.name.lower() not in document.get("evidence", [])
        )
        return Saved(str(document["taken"]), str(document["installer"]), control_plane, observations, answers, lacks)
    except (AttributeError, KeyError, TypeError, ValueError) as error:
        raise Refusal(f"{path} is damaged: {type(error).__name__} at {error}.") from None


class Replay(Collector):
    """Answers from `answers` and `observations` alone. Nothing is contacted."""

    def prefetch(self, requests: Mapping[str, Sequence[Request]]) -> dict[str, list[Any]]:
        return {}

    def ask_hosts(self, requests: Mapping[str, Sequence[Request]]) -> dict[str, list[Any]]:
        return {
            host: [self.answers.get(_key(it.key(host)), HostFailure(host, LACKING)) for it in batch]
            for host, batch in requests.items()
        }

    def prefetch_api(self, requests: Iterable[ApiRequest]) -> None:
        return

    def ask_api(self, *requests: ApiRequest) -> list[Any]:
        return [self.answers.get(_key(api_question(it)), Unknown(LACKING, "API")) for it in requests]

    def observed(self, name: str, observe: Callable[[], _T]) -> _T | Unknown:
        return self.observations.get(name, Unknown(LACKING, name))
