"""What the config checks share."""

from __future__ import annotations

import functools
from collections.abc import Sequence

from ..._base.text import listed
from ..._model.check import PREFLIGHT, check
from ..._model.cluster import Part
from ..._model.rehearsal import Setting

DEFERRED = "this run leaves the running pods as they are, so it takes effect at the next upgrade or join"
MAX_CAUSES = 3
config_check = functools.partial(check, uses=[Part.ANSWERS], stages=PREFLIGHT, softened_for=("remove_node", "recover"))


def because_of(causes: Sequence[Setting]) -> str:
    return f", because of {listed([cause.name for cause in causes[:MAX_CAUSES]])}" if causes else ""


def stated(causes: Sequence[Setting]) -> list[str]:
    return list(map(str, causes[:MAX_CAUSES]))


def correction(causes: Sequence[Setting], name: str) -> str:
    if not causes:
        return f"No variable of yours decides {name}. Look at the host's name and facts, or at Kubespray's template."
    return f"Correct {' or '.join(cause.name for cause in causes[:MAX_CAUSES])}."
