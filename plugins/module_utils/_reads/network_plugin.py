"""What the network plugins that Kubespray installs say of themselves."""

import re
from typing import Any, Dict

from .._portable.api import connect
from .._portable.host import Host

CONFIG_MAPS = "/api/v1/namespaces/kube-system/configmaps"
# Each with the Kubespray variable that gives its version.
DAEMONS = {"calico-node": "calico_version", "cilium": "cilium_version"}


def network_state(host: Host, server: Dict[str, Any]) -> Dict[str, Any]:
    api = connect(host, server, timeout=30)
    calico, cilium, flannel = (
        (api.get(f"{CONFIG_MAPS}/{name}") or {}).get("data") or {}
        for name in ("calico-config", "cilium-config", "kube-flannel-cfg")
    )
    backend = re.search(r'"Type" *: *"([\w-]+)"', flannel.get("net-conf.json", ""))
    settings = {
        "calico_network_backend": calico.get("calico_backend"),
        # Kubespray keeps an etcd datastore by itself, whatever the variable says.
        "calico_datastore": "kdd" if calico and "etcd_endpoints" not in calico else None,
        "cilium_ipam_mode": cilium.get("ipam"),
        "cilium_identity_allocation_mode": cilium.get("identity-allocation-mode"),
        "flannel_backend_type": backend and backend.group(1),
    }
    tags = {}
    for name, variable in DAEMONS.items():
        daemon = api.get(f"/apis/apps/v1/namespaces/kube-system/daemonsets/{name}")
        if daemon:
            image = daemon["spec"]["template"]["spec"]["containers"][0]["image"]
            tags[variable] = image.partition("@")[0].rpartition(":")[2]
    pools = api.items("/apis/crd.projectcalico.org/v1/ippools")
    return {
        "settings": {name: value for name, value in settings.items() if value},
        "tags": tags,
        "pools": {pool["metadata"]["name"]: pool.get("spec") or {} for pool in pools},
    }
