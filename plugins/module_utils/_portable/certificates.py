"""Reads a host's certificates, the files that name them, and what its servers present."""

from __future__ import absolute_import, division, print_function

import errno
import os
import re
import time

from . import web
from .compat import side_by_side, urlsplit
from .errors import HostError
from .files import MAX_FILE_BYTES, digest, find_files, read_bytes
from .flags import parse_flags
from .host import Host
from .identity import hostname_of
from .kubeconfig_text import without_secrets
from .pem import public_view
from .processes import command_lines

MYPY = False
if MYPY:
    from typing import Any, Callable, Dict, List, Optional


def _read(host, path, view):
    # type: (Host, str, Callable[[bytes], Dict[str, Any]]) -> Dict[str, Any]
    """Read one item. `problem` is what Kubernetes would meet too; `doubt` is what only kept us from looking."""
    try:
        content = read_bytes(host, path)
        if content is not None:
            return dict(view(content), digest=digest(content), real=_real(host, path))
        link = os.path.join(host.path(os.path.dirname(path)), os.path.basename(path))
        if os.path.islink(link):
            return {"problem": "is a link to %s, which does not exist" % os.readlink(link)}
        return {"problem": "does not exist", "absent": True}
    except HostError as error:
        if error.kind == "not_a_file":
            return {"problem": "is not a regular file"}
        return {"problem": "is a loop of links"} if "loop of links" in str(error) else {"doubt": str(error)}
    except EnvironmentError as error:
        if error.errno in (errno.EACCES, errno.EPERM):
            return {"doubt": "%s: %s%s" % (path, error.strerror, "; run with --become" if os.geteuid() else "")}
        return {"problem": "cannot be read: %s" % error.strerror}


def _real(host, path):
    # type: (Host, str) -> str
    """Return a path of the host with no link in it."""
    return os.path.realpath(path) if host.root == "/" else host.path(path)[len(host.root.rstrip("/")) :]


def _folder(host, folder):
    # type: (Host, str) -> Dict[str, Any]
    """Sort a folder's files into `pem`, `kubeconfig` and `other`, by their content."""
    found = {"pem": [], "kubeconfig": [], "other": []}  # type: Dict[str, Any]
    try:
        for path in find_files(host, folder, "*"):
            if os.path.isfile(host.path(path)) and os.path.getsize(host.path(path)) <= MAX_FILE_BYTES:
                content = read_bytes(host, path) or b""
                is_kubeconfig = re.search(b"clusters[\"']? *:", content) and b"certificate-authority" in content
                is_pem = re.search(b"(?m)^-----BEGIN ", content)
                found["kubeconfig" if is_kubeconfig else "pem" if is_pem else "other"].append(_real(host, path))
    except (HostError, EnvironmentError) as error:
        return {"doubt": "%s cannot be listed: %s" % (folder, web.describe(error))}
    return found


def _as_text(content):
    # type: (bytes) -> Dict[str, Any]
    return {"text": content.decode("utf-8", "replace")}


def _served(host, url, certificate, key):
    # type: (Host, str, Optional[str], Optional[str]) -> Dict[str, Any]
    try:
        pair = [read_bytes(host, path) if path else None for path in (certificate, key)]
        context = web.tls_context(None, pair[0], pair[1], verify=False)
        parts = urlsplit(url)
        return {"certificate": web.served_certificate(parts.hostname or "", parts.port or 443, context)}
    except (HostError, EnvironmentError, ValueError) as error:
        return {"doubt": "%s does not answer: %s" % (url, web.describe(error))}


def _kubelet_url(flags):
    # type: (Dict[str, str]) -> str
    address = flags.get("node-ip", "").split(",")[0]
    address = "127.0.0.1" if address in ("", "0.0.0.0", "::") else "[%s]" % address if ":" in address else address
    return "https://%s:%s" % (address, flags.get("port", 10250))


def read_trust(host, wanted):
    # type: (Host, List[List[Any]]) -> Dict[str, Any]
    """Read each item.

    It is `pem`, `kubeconfig`, `text`, `folder` or `real` with a path, or `served` with a URL and a client's files.
    """
    host.path("/")  # A belay_root that is wrong must not pass for a host without files.
    views = {"pem": public_view, "kubeconfig": without_secrets, "text": _as_text}  # type: Dict[str, Any]

    def answer(item):
        # type: (List[Any]) -> Dict[str, Any]
        if item[0] == "served":
            return _served(host, *item[1:])
        if item[0] == "folder":
            return _folder(host, item[1])
        if item[0] == "real":
            return {"real": _real(host, item[1])}
        return _read(host, item[1], views[item[0]])

    kubelets = command_lines("kubelet") if host.root == "/" else []
    kubelet = kubelets[0][1] if len(kubelets) == 1 else []
    return {
        "answers": side_by_side(answer, wanted, 8 if any(item[0] == "served" for item in wanted) else 1),
        "clock": time.time(),
        "hostname": hostname_of(host),
        "kubelet": kubelet,
        "kubelet_serves": _served(host, _kubelet_url(parse_flags(kubelet)), None, None) if kubelet else {},
    }
