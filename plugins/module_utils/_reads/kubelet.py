"""How the kubelet will be started next. A value leaves the host only if it is known to be no secret."""

import json
import re
import shlex
from typing import Any, Dict, List, Optional, Tuple
from urllib.parse import urlsplit

from .._portable.flags import parse_flags
from .._portable.host import Host
from .._portable.identity import text_of
from .unit_files import assignments, layered, unit_settings

FLAG_VALUES = ("cloud-provider", "config", "feature-gates", "node-ip", "protect-kernel-defaults")
CONFIG_KEYS = ("featureGates", "protectKernelDefaults")

Settings = List[Tuple[str, str, str]]


def _words(text: str) -> List[str]:
    try:
        return shlex.split(text)
    except ValueError:
        return text.split()


def _listed(settings: Settings, wanted: str) -> List[Tuple[str, str]]:
    """The files and values of a setting that adds up. An empty value starts the list anew."""
    found: List[Tuple[str, str]] = []
    for path, name, value in settings:
        if name == wanted:
            found = [*found, (path, value)] if value else []
    return found


def _environment(host: Host, settings: Settings) -> Dict[str, Tuple[str, str]]:
    variables = {}
    for path, text in _listed(settings, "Environment"):
        for word in _words(text):
            name, _equals, value = word.partition("=")
            variables[name] = (path, value)
    for _path, file in _listed(settings, "EnvironmentFile"):
        for name, value in assignments(host, file.lstrip("-")):
            variables[name] = (file.lstrip("-"), " ".join(_words(value)))
    return variables


def _flags(host: Host, settings: Settings) -> List[Tuple[str, str, str]]:
    variables, flags = _environment(host, settings), []
    for path, command in _listed(settings, "ExecStart")[-1:]:
        parts: List[Tuple[str, List[str]]] = [(path, [])]
        for word in _words(command):
            reference = re.fullmatch(r"\$\{?(\w+)\}?", word)
            if reference:
                file, value = variables.get(reference.group(1), (path, ""))
                parts += [(file, value.split()), (path, [])]
            else:
                parts[-1][1].append(word)
        flags = [(file, name, value) for file, words in parts for name, value in parse_flags(words).items()]
    return flags


def _excerpt(text: str) -> str:
    """Only CONFIG_KEYS, as YAML for the controller to parse."""
    try:
        data = json.loads(text)
    except ValueError:
        block = r"^[\"']?(?:{})[\"']? *:.*\n(?:(?:[ \t#].*)?\n)*".format("|".join(CONFIG_KEYS))
        return "".join(re.findall(block, re.sub(r"(?m)(^|[ \t])#.*", "", text) + "\n", re.MULTILINE))
    return json.dumps({key: data[key] for key in CONFIG_KEYS if isinstance(data, dict) and key in data})


def kubelet_setup(host: Host) -> Optional[Dict[str, Any]]:
    """None where no kubelet is installed."""
    settings = unit_settings(host, "kubelet.service")
    if not settings:
        return None
    flags = _flags(host, settings)
    last = {name: value for _file, name, value in flags}
    configs = [last["config"]] if last.get("config") else []
    configs += layered(host, [last["config-dir"]], "*.conf") if last.get("config-dir") else []
    kubeconfig = text_of(host, last["kubeconfig"]) if last.get("kubeconfig") else ""
    server = re.search(r"\bserver\"?: *[\"']?(https?://[^\s\"']+)", kubeconfig)
    return {
        "filter": [it for it in settings if it[1] in ("IPAddressAllow", "IPAddressDeny")],
        "flags": [(file, name, value if name in FLAG_VALUES else "") for file, name, value in flags],
        "configs": [(path, _excerpt(text_of(host, path))) for path in configs],
        "server": urlsplit(server.group(1)).hostname if server else None,
    }
