"""Lists workloads, cut down on the host: their environment, arguments and annotations may hold secrets."""

from __future__ import absolute_import, division, print_function

import re

from .api import Api, connect, trimmed
from .host import Host

MYPY = False
if MYPY:
    from typing import Any, Dict, Iterator, List

    Object = Dict[str, Any]

OWN_FIELDS = ["metadata.%s" % name for name in ("name", "namespace", "labels")]
OWN_FIELDS += ["spec.replicas", "spec.suspend", "spec.selector.matchLabels"]
OWN_FIELDS += ["status.%s" % name for name in ("replicas", "readyReplicas", "currentNumberScheduled")]
# An approver's rules are in these.
APPROVER_POD_FIELDS = ["containers.args", "containers.env", "containers.envFrom"]


def is_approver(item, pattern):
    # type: (Object, str) -> bool
    images = [container.get("image", "") for container in item["spec"]["template"]["spec"].get("containers", [])]
    return any(re.search(pattern, text) for text in [item["metadata"]["name"]] + images)


def _volume(volume):
    # type: (Object) -> Object
    return {key: trimmed(volume[key], ["path"]) if key == "hostPath" else True for key in volume}


def workloads_in(api, path, pod_fields, annotations, approver):
    # type: (Api, str, List[str], List[str], str) -> Iterator[Object]
    """Yield each workload with `pod_fields` of its pod's spec, and the `annotations` that start in these ways."""
    for item in api.items(path):
        if any(owner["kind"] == "Deployment" for owner in item["metadata"].get("ownerReferences") or []):
            continue  # Its Deployment stands for it.
        template = (
            item["spec"]["jobTemplate"]["spec"]["template"]
            if "jobTemplate" in item["spec"]
            else item["spec"]["template"]
        )
        whole = path.endswith("/deployments") and is_approver(item, approver)
        given = (template.get("metadata") or {}).get("annotations") or {}
        kept = trimmed(item, OWN_FIELDS + (["status.conditions"] if whole else []))
        kept["spec"]["template"] = {
            "metadata": {
                "labels": (template.get("metadata") or {}).get("labels") or {},
                "annotations": {key: given[key] for key in given if key.startswith(tuple(annotations))},
            },
            "spec": dict(
                trimmed(template["spec"], pod_fields + (APPROVER_POD_FIELDS if whole else [])),
                volumes=[_volume(volume) for volume in template["spec"].get("volumes") or []],
            ),
        }
        yield kept


def list_workloads(host, server, **query):
    # type: (Host, Object, **Any) -> List[Object]
    return list(workloads_in(connect(host, server, timeout=30), **query))
