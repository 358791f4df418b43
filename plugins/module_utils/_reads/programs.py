"""How a host's services and Kubernetes' programs are running."""

import glob
import json
import os
import re
import time
from typing import Any, Dict, Iterator, List, Optional, Tuple

from .._portable.compat import ignoring_os_errors
from .._portable.containerd import CONTAINERD_CONFIG, containerd_config, sandbox_image_in
from .._portable.files import find_files, text_of
from .._portable.flags import parse_flags
from .._portable.host import Host
from .._portable.processes import processes_of, started
from .etcd_services import settings_of_process
from .pods import Json
from .tokens import tokens_of_pods

# Each with the program that it starts.
UNITS = {
    "kubelet": "kubelet",
    "containerd": "containerd",
    "crio": "crio",
    "docker": "dockerd",
    "cri-dockerd": "cri-dockerd",
    "cri-docker": "cri-dockerd",
    "etcd": "etcd",
    "etcd-events": "etcd",
}
_KUBECONFIGS = ("kubeconfig", "authentication-kubeconfig", "authorization-kubeconfig")
# The flags whose files a program reads only as it starts. It watches its serving certificates, and most CAs.
READ_AT_START = {
    "kubelet": ("kubeconfig", "config"),
    "kube-controller-manager": (*_KUBECONFIGS, "root-ca-file", "service-account-private-key-file"),
    "kube-scheduler": (*_KUBECONFIGS, "config"),
    "etcd": ("trusted-ca-file", "peer-trusted-ca-file"),
    "containerd": ("config",),
}
# A kubelet that joins writes its own kubeconfig, once its request is signed.
BOOTSTRAP_SECONDS = 30
_STARTED_BY = ("WantedBy", "RequiredBy", "TriggeredBy")
_PROPERTIES = ",".join(
    ["Id,LoadState,ActiveState,SubState,Result,UnitFileState,NRestarts,ExecMainStartTimestampMonotonic", *_STARTED_BY]
)
CNI_FOLDER = "/etc/cni/net.d"
_CNI_PROGRAMS = ("/opt/cni/bin", "/usr/lib/cni", "/usr/libexec/cni")
# systemd's "Scheduled restart job", and its "Started".
_RESTART_MESSAGE, _START_MESSAGE = "5eb03494b6584870a536b337290809b3", "39f53479d3a045ac8e11786248231fbf"
# By program: the id and the words of each process.
Running = Dict[str, List[Tuple[str, List[str]]]]


def has_systemd(host: Host) -> bool:
    return host.root == "/" and os.path.isdir("/run/systemd/system")


def _period(host: Host, unit: str, restarts: int) -> Optional[float]:
    """Return the seconds between the last two starts, of which systemd made the second by itself."""
    # A unit that never gets as far as "Started" has only its restarts.
    message = _RESTART_MESSAGE if restarts > 1 else _START_MESSAGE
    argv = ["journalctl", "-qb", "-n2", "-oshort-monotonic", f"UNIT={unit}", f"MESSAGE_ID={message}"]
    times = re.findall(rb"(?m)^\[ *([\d.]+)\]", host.run_command(argv)[1])
    return float(times[1]) - float(times[0]) if len(times) == 2 else None


def _systemd_units(host: Host) -> Iterator[Json]:
    shown = host.run(["systemctl", "show", "-p", _PROPERTIES, *(f"{name}.service" for name in UNITS)], "systemctl show")
    for block in shown.decode("utf-8", "replace").strip().split("\n\n"):
        unit = dict(re.findall(r"(?m)^(\w+)=(.*)", block))
        name, restarts = unit["Id"].rpartition(".")[0], int(unit.get("NRestarts") or 0)
        if unit["LoadState"] != "not-found" and name in UNITS:
            yield {
                "name": name,
                "state": unit["ActiveState"],
                "will_restart": unit["SubState"].startswith("auto-restart"),
                "has_failed": unit.get("Result", "success") != "success",
                "file_state": unit.get("UnitFileState", ""),
                "starts_at_boot": unit.get("UnitFileState") != "disabled" or any(map(unit.get, _STARTED_BY)),
                "restarts": restarts,
                "age": time.monotonic() - int(unit.get("ExecMainStartTimestampMonotonic") or 0) / 1e6,
                "period": _period(host, unit["Id"], restarts) if restarts else None,
            }


def _units(host: Host, running: Running) -> Iterator[Json]:
    """Describe each unit. Where there is none, or it is stopped, its program's oldest process stands for it."""
    units = {unit["name"]: unit for unit in _systemd_units(host)} if has_systemd(host) else {}
    for name, program in UNITS.items():
        unit = units.get(name) or {"name": name, "state": "inactive", "file_state": "not-found"}
        starts = []
        for pid, _argv in running[program] if unit["state"] == "inactive" else ():
            with ignoring_os_errors():  # It may end while we look.
                starts.append((started(pid), pid))
        if starts:
            unit.update(runs_otherwise=True, age=time.time() - min(starts)[0], process=min(starts)[1])
        yield unit


def _newer_files(host: Host, program: str, flags: Dict[str, str], start: float) -> List[str]:
    newer = set()
    for flag in READ_AT_START[program]:
        path = flags.get(flag, "")
        # A start is known to the second at worst.
        since = start + (BOOTSTRAP_SECONDS if flag == "kubeconfig" and "bootstrap-kubeconfig" in flags else 1)
        # A time in the future comes from a clock that was set back, and says nothing.
        if os.path.isabs(path) and os.path.isfile(path) and since < os.stat(path).st_mtime <= time.time() + 1:
            newer.add(path[len(host.root.rstrip("/")) :])
    return sorted(newer)


def _etcd_settings(pid: str) -> Dict[str, str]:
    """Return, as flags, the files that etcd's environment names. Kubespray gives it no others."""
    with ignoring_os_errors():
        return {flag: value for flag, value in settings_of_process(pid).items() if flag in READ_AT_START["etcd"]}
    return {}


def _processes(host: Host, running: Running) -> Iterator[Json]:
    for program in READ_AT_START:
        for pid, argv in running[program]:
            flags = {**(_etcd_settings(pid) if program == "etcd" else {}), **parse_flags(argv)}
            if program == "containerd":
                flags.setdefault("config", argv[argv.index("-c") + 1] if "-c" in argv[:-1] else CONTAINERD_CONFIG)
            # Of the machine's processes, an image has those whose files lie in it.
            files = [flags.get(flag, "") for flag in READ_AT_START[program]]
            if host.root != "/":
                inside = host.root.rstrip("/") + "/"
                if not any(files) or not all(path.startswith(inside) for path in files if path):
                    continue
            with ignoring_os_errors():  # It may end while we look.
                newer = _newer_files(host, program, flags, started(pid))
                is_static = host.root == "/" and program.startswith("kube-")
                yield {"program": program, "newer": newer, "flags": flags if is_static else None}


def _values(settings: str, keys: str) -> List[str]:
    values = re.findall(rf"(?m)^\s*(?:{keys}) *= *(\[[^\]]*|.*)", re.sub(r"(?m)(^|\s)#.*", "", settings))
    return re.findall(r"""["']([^"'\n]*)["']""", "\n".join(values))


def _imports(host: Host, path: str) -> Iterator[str]:
    """Yield the files that one of containerd's imports. A relative path starts at its folder."""
    for pattern in _values(text_of(host, path), "imports"):
        for found in sorted(glob.glob(host.path(os.path.normpath(os.path.join(os.path.dirname(path), pattern))))):
            if os.path.isfile(found):
                yield found[len(host.root.rstrip("/")) :]


def _runtime_settings(host: Host) -> str:
    folders = (("/etc/containerd/conf.d", "*.toml"), ("/etc/crio/crio.conf.d", "*"))
    drop_ins = [path for folder, pattern in folders for path in find_files(host, folder, pattern)]
    own = containerd_config(host) or CONTAINERD_CONFIG
    paths = [path for path in (own, "/etc/crio/crio.conf", *drop_ins) if os.path.isfile(host.path(path))]
    for path in paths:  # The list grows, since an imported file may import others.
        paths.extend(one for one in _imports(host, path) if one not in paths)
    return "\n".join(text_of(host, path) for path in paths)


def _folders(settings: str, keys: str) -> List[str]:
    return [folder.rstrip("/") for folder in _values(settings, keys) if folder.startswith("/")]


def _network_fault(host: Host, settings: str) -> Optional[str]:
    """Say why the runtime cannot give a pod its network. It takes the first configuration by name."""
    if containerd_config(host) is None:
        return None  # The file that was not found may name other folders.
    folder = (_folders(settings, "conf_dir|network_dir") or [CNI_FOLDER])[-1]
    paths = [path for path in find_files(host, folder, "*") if path.endswith((".conf", ".conflist", ".json"))]
    if not paths:
        return f"{folder} has no configuration"
    try:
        config = json.loads(text_of(host, paths[0]))
        plugins = config.get("plugins") or [config]
        names = [plugin.get("type") for plugin in plugins]
        names += filter(None, ((plugin.get("ipam") or {}).get("type") for plugin in plugins))
    except (AttributeError, TypeError, ValueError):
        return f"{paths[0]} is no valid configuration"
    if not all(names):
        return f"{paths[0]} has a plugin without a type"
    folders = _folders(settings, "bin_dirs?|plugin_dirs") or _CNI_PROGRAMS
    for name in names:
        if not any(os.access(host.path(f"{folder}/{name}"), os.X_OK) for folder in folders):
            return f"{paths[0]} needs the plugin {name}, which is not in {folders[0]}"
    return ""


def _cgroup_driver(settings: str) -> Optional[str]:
    stated = set(re.findall(r"""(?m)^[^#\n]*\bSystemdCgroup *= *["']?(true|false)""", settings))
    return {"true": "systemd", "false": "cgroupfs"}[stated.pop()] if len(stated) == 1 else None


def running_programs(host: Host) -> Dict[str, Any]:
    """Return the units, the processes and what the pods' tokens say. An image has no units."""
    settings, running = _runtime_settings(host), processes_of([*UNITS.values(), *READ_AT_START])
    roots = (parse_flags(argv).get("root-dir") for _pid, argv in running["kubelet"] if host.root == "/")
    return {
        "is_machine": host.root == "/",
        "units": list(_units(host, running)) if host.root == "/" else [],
        "processes": list(_processes(host, running)),
        "tokens": tokens_of_pods(host, next(filter(None, roots), "/var/lib/kubelet")),
        "sandbox_image": sandbox_image_in(settings),
        "cgroup_driver": _cgroup_driver(settings),
        "network_fault": _network_fault(host, settings) if host.root == "/" else None,
    }
