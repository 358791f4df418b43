"""The control plane's taint, which changed its key."""

from __future__ import annotations

import json
import shlex

from .scheduling import Pod, Taint, toleration_of

MASTER, CONTROL_PLANE = "node-role.kubernetes.io/master", "node-role.kubernetes.io/control-plane"
OLD, NEW = Taint(MASTER, "NoSchedule"), Taint(CONTROL_PLANE, "NoSchedule")


def knows_only_the_old(pod: Pod) -> bool:
    return any(it.covers(OLD) for it in pod.tolerations) and not any(it.covers(NEW) for it in pod.tolerations)


def tolerate_the_new(kind: str, namespace: str, name: str) -> str:
    patch = [{"op": "add", "path": "/spec/template/spec/tolerations/-", "value": toleration_of(NEW)}]
    command = ["kubectl", "-n", namespace, "patch", kind.lower(), name, "--type=json", "-p", json.dumps(patch)]
    return f"Add the toleration, here and in the add-on's own settings:\n  {shlex.join(command)}"
