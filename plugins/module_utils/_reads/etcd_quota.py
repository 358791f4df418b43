"""The size at which an etcd member stops taking writes. Before 3.6 its status does not tell."""

import contextlib
import re
from typing import Any, Dict, List, Optional
from urllib.parse import urlsplit

from .._portable.apiserver import command_lines
from .._portable.errors import HostError
from .._portable.etcd import Gateway
from .._portable.etcd_pages import CONNECT_TIMEOUT
from .._portable.flags import parse_flags
from .._portable.host import Host

DEFAULT_QUOTA = 2 << 30


def _in_metrics(host: Host, etcd: Dict[str, Any], endpoint: str) -> Optional[int]:
    with contextlib.suppress(HostError), Gateway(host, etcd, endpoint).open("/metrics", None, CONNECT_TIMEOUT) as reply:
        match = re.search(rb"\netcd_server_quota_backend_bytes (\S+)", reply.read())
        return int(float(match.group(1))) if match else None
    return None


def _settings(pid: str, argv: List[str]) -> Dict[str, str]:
    with open(f"/proc/{pid}/environ", "rb") as file:
        variables = re.findall(r"(?:^|\0)ETCD_(\w+)=([^\0]*)", file.read().decode("utf-8", "replace"))
    return {**{name.lower().replace("_", "-"): value for name, value in variables}, **parse_flags(argv)}


def _of_a_local_member(etcd: Dict[str, Any]) -> Optional[int]:
    """Return what a member of this cluster on this host was started with. Installers give all the same quota."""
    addresses = {urlsplit(url).netloc for url in etcd["endpoints"]}
    for pid, argv in command_lines("etcd"):
        with contextlib.suppress(OSError, ValueError):
            settings = _settings(pid, argv)
            listens = {urlsplit(url).netloc for url in settings.get("listen-client-urls", "").split(",")}
            if listens & addresses and "config-file" not in settings:
                return int(settings.get("quota-backend-bytes", 0)) or DEFAULT_QUOTA
    return None


def quota_of(host: Host, etcd: Dict[str, Any], endpoint: str) -> Optional[int]:
    """Return the quota in bytes, a negative number if there is none, or None if it is not known."""
    # With --listen-client-http-urls, the client port has no metrics.
    return _in_metrics(host, etcd, endpoint) or _of_a_local_member(etcd)
