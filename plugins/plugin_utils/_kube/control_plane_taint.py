"""The control plane's taint, which changed its key."""

from __future__ import annotations

import json
import shlex

from .node import CONTROL_PLANE_ROLE, MASTER_ROLE, Taint
from .scheduling import PodPlacement, toleration_of

OLD_TAINT, NEW_TAINT = Taint(MASTER_ROLE, "NoSchedule"), Taint(CONTROL_PLANE_ROLE, "NoSchedule")


def knows_only_the_old(pod: PodPlacement) -> bool:
    tolerated = {taint for taint in (OLD_TAINT, NEW_TAINT) for own in pod.tolerations if own.covers(taint)}
    return tolerated == {OLD_TAINT}


def tolerate_the_new(kind: str, namespace: str, name: str) -> str:
    patch = [{"op": "add", "path": "/spec/template/spec/tolerations/-", "value": toleration_of(NEW_TAINT)}]
    command = ["kubectl", "-n", namespace, "patch", kind.lower(), name, "--type=json", "-p", json.dumps(patch)]
    return f"Add the toleration, here and in the add-on's own settings:\n  {shlex.join(command)}"
