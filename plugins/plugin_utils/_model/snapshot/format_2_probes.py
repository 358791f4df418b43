"""The keys of format 2 for what the probes found."""

from __future__ import annotations

from ..._base.errors import Unknown
from ..._kube.network_plugins import PluginPort
from ..probes import ClosedPath, FailedFetch, FetchOutcome, Obstacle, PathOutcome, Probes
from ..traffic import FetchKind
from .format_2_records import TEXTS, record
from .shapes import NUMBER, SWITCH, TEXT, added_later, by_name, choice, many, or_unknown

_OBSTACLE = record("Obstacle", Obstacle, host=TEXT, manager=TEXT, place=TEXTS, is_certain=SWITCH, zone=TEXT)
_CLOSED_PATH = record(
    "ClosedPath",
    ClosedPath,
    **dict.fromkeys(("client", "server", "address", "port", "source"), TEXT),
    outcome=choice(PathOutcome),
    is_installed=SWITCH,
    is_guess=SWITCH,
    obstacles=many(_OBSTACLE),
)
_FAILED_FETCH = record(
    "FailedFetch",
    FailedFetch,
    kind=choice(FetchKind),
    outcome=choice(FetchOutcome),
    attempts=TEXTS,
    **dict.fromkeys(("name", "server", "doubt", "proxy"), TEXT),
)
PLUGIN_PORTS = many(record("PluginPort", PluginPort, name=TEXT, number=NUMBER, doubt=TEXT))
PROBES = record(
    "Probes",
    Probes,
    paths=by_name(or_unknown(many(_CLOSED_PATH))),
    fetches=by_name(or_unknown(many(_FAILED_FETCH))),
    untried=many(record("UntriedPath", Unknown, reason=TEXT, subject=TEXT)),
    without_python=TEXTS,
    is_of_images=SWITCH,
    asked=added_later(by_name(TEXTS)),
    sockets=added_later(by_name(TEXTS)),
)
