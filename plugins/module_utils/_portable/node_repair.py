"""The changes that repair a node's trust, and its kubelet's restart."""

from __future__ import absolute_import, division, print_function

import contextlib
import json
import os
import tarfile
import time

from .errors import HostError
from .files import digest, read_bytes
from .host import Host, run_detached
from .kubeconfig import load_credentials
from .kubeconfig_text import with_authorities
from .paths import TRUST_DIR, UNFINISHED_NODE
from .writes import put, put_record, replacing, unlink

MYPY = False
if MYPY:
    from typing import Any, Dict, List, Optional


def _back_up(host, paths):
    # type: (Host, List[str]) -> str
    """Back up files and links, and no folders: unpacking one would set its mode."""
    stem, number = "%s/%s" % (TRUST_DIR, time.strftime("%Y%m%dT%H%M%SZ", time.gmtime())), 1
    while os.path.exists(host.path("%s-%d.tar" % (stem, number))):
        number += 1
    name, root = "%s-%d.tar" % (stem, number), os.path.realpath(host.root)
    links = [os.path.join(os.path.realpath(host.path(os.path.dirname(path))), os.path.basename(path)) for path in paths]
    with replacing(host.path(name)) as file, contextlib.closing(tarfile.open(fileobj=file, mode="w")) as archive:
        for real in sorted(set(links) | {os.path.realpath(host.path(path)) for path in paths}):
            if os.path.isfile(real) or os.path.islink(real):
                archive.add(real, os.path.relpath(real, root))
    return name


def _mark(host):
    # type: (Host) -> Dict[str, Any]
    try:
        return dict(json.loads((read_bytes(host, UNFINISHED_NODE) or b"{}").decode("utf-8")))
    except (TypeError, ValueError):
        return {}


def edit_node(host, expected, write, copy, embed, remove):
    # type: (Host, Dict[str, Optional[str]], Dict[str, str], Dict[str, str], Dict[str, str], List[str]) -> str
    """Write texts, copy files, embed a bundle in kubeconfigs and remove files, if each has its `expected` digest.

    Returns the backup's path. A mark stays until the node has recovered, so that a run that dies is taken up again.
    """
    for path, before in expected.items():
        if digest(read_bytes(host, path)) != before:
            raise HostError("%s has changed since it was read; nothing was written" % path, "changed")
    contents = {path: text.encode("utf-8") for path, text in write.items()}
    for path, bundle in embed.items():
        contents[path] = with_authorities(read_bytes(host, copy.get(path, path)) or b"", bundle.encode("utf-8"))
    backup = _back_up(host, list(contents) + remove)
    earlier = _mark(host)  # Only the first attempt's backup has the files as they were.
    removed = [path for path in remove if read_bytes(host, path) is not None]
    removed = sorted(set(removed + earlier.get("removed", [])))
    put_record(host, UNFINISHED_NODE, {"format": 1, "backup": earlier.get("backup", backup), "removed": removed})
    for path in sorted(contents):
        put(host, path, contents[path])
    for path in remove:
        unlink(host, path)
    return backup


def finish_node(host, remove):
    # type: (Host, List[str]) -> None
    for path in remove + [UNFINISHED_NODE]:
        unlink(host, path)


def restart_kubelet(host, service, command):
    # type: (Host, str, Optional[str]) -> float
    """Restart it, and return a time on this host's clock after which only the new process can have reported."""
    if command:
        started = time.time()
        run_detached(host, command, "belay_kubelet_restart_command")
        return int(started)  # Reports have whole seconds.
    host.run(["systemctl", "stop", service], "systemctl stop %s" % service)
    started = time.time()
    # OpenShift's unit is not up until its request is approved, which is our next step.
    host.run(["systemctl", "start", "--no-block", service], "systemctl start %s" % service)
    return started


def kubeconfig_token(host, path):
    # type: (Host, str) -> Optional[str]
    host.kubeconfig = host.context = None  # These settings are about the administrator's kubeconfig.
    return load_credentials(host, path).token
