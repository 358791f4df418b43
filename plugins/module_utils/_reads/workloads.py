"""The pod templates of workloads, cut down on the host: their environment and annotations may hold secrets."""

from typing import Any, Dict, List

from .._portable.api import connect, trimmed
from .._portable.host import Host


def pod_templates(
    host: Host, server: Dict[str, Any], path: str, namespaces: List[str], fields: List[str], annotations: List[str]
) -> List[Dict[str, Any]]:
    """`fields` are those of the pod's spec, and `annotations` the prefixes to keep. Of a volume, only its keys."""
    found, wanted = [], set(namespaces)
    for item in connect(host, server, timeout=30).items(path):
        metadata, spec, status = item["metadata"], item["spec"], item.get("status") or {}
        if metadata["namespace"] not in wanted or spec.get("replicas") == 0 or spec.get("suspend"):
            continue
        template = (spec["jobTemplate"]["spec"] if "jobTemplate" in spec else spec)["template"]
        given = (template.get("metadata") or {}).get("annotations") or {}
        volumes = [dict.fromkeys(volume, True) for volume in template["spec"].get("volumes") or []]
        pod = {
            "metadata": {"annotations": {key: given[key] for key in given if key.startswith(tuple(annotations))}},
            "spec": {**trimmed(template["spec"], fields), "volumes": volumes},
        }
        found.append(
            {
                "namespace": metadata["namespace"],
                "name": metadata["name"],
                "owners": [owner["kind"] for owner in metadata.get("ownerReferences") or []],
                "pods": status.get("replicas") or status.get("currentNumberScheduled") or 0,
                "pod": pod,
            }
        )
    return found
