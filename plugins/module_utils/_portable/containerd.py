"""Which file containerd takes its settings from. Flatcar's unit names one under /usr."""

from __future__ import absolute_import, division, print_function

import os
import re

from .files import text_of
from .host import Host
from .units import UNIT_FOLDERS, drop_ins_of

MYPY = False
if MYPY:
    from typing import Optional

CONTAINERD_CONFIG = "/etc/containerd/config.toml"
SHIM_OF_CONTAINERD_1 = "containerd-shim-runc-v1"


def config_named_in(unit):
    # type: (str) -> Optional[str]
    """Return the file that the text of containerd's unit gives it, or None if that cannot be told."""
    text = re.sub(r"(?m)^[ \t]*[#;].*\n?", "", unit).replace("\\\n", " ")
    command = (re.findall(r"(?m)^[ \t]*ExecStart[ \t]*=(.*)", text) or [""])[-1]
    named = re.search(r"containerd\s(?:.*\s)?(?:--config|-c)[= ]+[\"']?([^\s\"']+)", command)
    path = named.group(1) if named else CONTAINERD_CONFIG
    if path.startswith("$"):
        values = re.findall(r"(?m)^[ \t]*Environment.*\b%s=([^\s\"']+)" % re.escape(path.strip("${}")), text)
        path = values[-1] if values else ""
    return path if path.startswith("/") else None


def containerd_config(host):
    # type: (Host) -> Optional[str]
    units = (folder + "/containerd.service" for folder in UNIT_FOLDERS)
    own = [path for path in units if os.path.isfile(host.path(path))][:1]
    paths = own + drop_ins_of(host, "containerd.service") if own else []
    return config_named_in("\n".join(text_of(host, path) for path in paths))


def containerd_root(host):
    # type: (Host) -> Optional[str]
    """Return the folder of its images, if its settings name one."""
    found = re.search(r"""(?m)^root *= *["'](/[^"']*)""", text_of(host, containerd_config(host) or CONTAINERD_CONFIG))
    return found.group(1) if found else None


def sandbox_image_in(settings):
    # type: (str) -> Optional[str]
    """Return the image that containerd's or CRI-O's settings name for the pods' sandboxes."""
    found = re.search(r"""(?m)^\s*(?:sandbox_image|sandbox|pause_image) *= *["']([^"']+)""", settings)
    return found.group(1) if found else None
