"""The resources that the API server stores, with every name that kubectl accepts for them."""

from typing import Any, Dict, List

from .._portable.api import connect
from .._portable.host import Host


def stored_resources(host: Host, server: Dict[str, Any]) -> Dict[str, Any]:
    """Return the other names of each resource, and the groups that another server stores."""
    api = connect(host, server)
    other_names: Dict[str, List[str]] = {}
    aggregated = set()
    # Each version of each group has an APIService. Aggregated ones are not asked, since they may be down.
    for item in api.items("/apis/apiregistration.k8s.io/v1/apiservices"):
        group, version = item["spec"].get("group", ""), item["spec"]["version"]
        if item["spec"].get("service"):
            aggregated.add(group)
            continue
        listing = api.get(f"/apis/{group}/{version}" if group else f"/api/{version}") or {}
        for resource in listing.get("resources") or []:
            # Reviews and the like cannot be watched, and events.k8s.io is a second view of the core group's events.
            if "/" not in resource["name"] and "watch" in (resource.get("verbs") or []) and group != "events.k8s.io":
                name = f"{resource['name']}.{group}" if group else resource["name"]
                other_names[name] = [resource["kind"].lower(), *(resource.get("shortNames") or [])]
                if resource.get("singularName"):
                    other_names[name].append(resource["singularName"])
    return {"other_names": other_names, "aggregated": sorted(aggregated)}
