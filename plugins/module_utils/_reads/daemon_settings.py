"""A few settings of a DaemonSet. The rest of its environment may be secret, and stays on the host."""

from typing import Any, Dict, Optional, Sequence

from .._portable.api import Api, connect
from .._portable.flags import parse_flags
from .._portable.host import Host
from .pods import Json


def _data(api: Api, namespace: str, config_map: str) -> Dict[str, str]:
    return (api.get(f"/api/v1/namespaces/{namespace}/configmaps/{config_map}") or {}).get("data") or {}


def daemon_settings(
    host: Host, server: Dict[str, Any], namespace: str, name: str, wanted: Sequence[str]
) -> Optional[Json]:
    """Return on how many nodes it runs, and the `wanted` ones of its flags, its variables and its ConfigMaps' keys."""
    api = connect(host, server, timeout=30)
    daemon = api.get(f"/apis/apps/v1/namespaces/{namespace}/daemonsets/{name}")
    if daemon is None:
        return None
    pod, found = daemon["spec"]["template"]["spec"], {}
    volumes = pod.get("volumes") or []
    sources = [*volumes, *(source for one in volumes for source in (one.get("projected") or {}).get("sources") or [])]
    # Cilium fetches the ConfigMap that is named after it by itself.
    for config_map in [f"{name}-config", *(one["configMap"]["name"] for one in sources if "configMap" in one)]:
        found.update(_data(api, namespace, config_map))
    for container in pod["containers"]:
        for variable in (one for one in container.get("env") or [] if one["name"] in wanted):
            source = (variable.get("valueFrom") or {}).get("configMapKeyRef")
            value = _data(api, namespace, source["name"]).get(source["key"]) if source else variable.get("value")
            found.update({} if value is None else {variable["name"]: value})
        found.update(parse_flags([*(container.get("command") or [name]), *(container.get("args") or [])]))
    return {
        "nodes": (daemon.get("status") or {}).get("desiredNumberScheduled"),
        "settings": {key: found[key] for key in wanted if key in found},
    }
