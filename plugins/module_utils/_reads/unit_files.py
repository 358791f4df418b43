"""Configuration that is spread over systemd's folders."""

import re
import shlex
from typing import Dict, Iterator, List, Tuple

from .._portable.files import text_of
from .._portable.flags import parse_flags
from .._portable.host import Host
from .._portable.units import UNIT_FOLDERS, layered

Settings = List[Tuple[str, str, str]]


def assignments(host: Host, path: str) -> Iterator[Tuple[str, str]]:
    lines = (line for line in text_of(host, path).splitlines() if not line.lstrip().startswith(("#", ";")))
    for line in "\n".join(lines).replace("\\\n", " ").splitlines():
        name, equals, value = line.partition("=")
        if equals:
            yield name.strip(), value.strip()


def unit_settings(host: Host, unit: str) -> List[Tuple[str, str, str]]:
    """Return the file, name and value of each setting, drop-ins last. There are none without such a unit."""
    # `systemctl set-property` writes to the first two.
    folders = ["/etc/systemd/system.control", "/run/systemd/system.control", *UNIT_FOLDERS]
    files = layered(host, folders, unit)
    if files:
        files += layered(host, [f"{folder}/{unit}.d" for folder in folders], "*.conf")
    return [(path, name, value) for path in files for name, value in assignments(host, path)]


def words_of(text: str) -> List[str]:
    try:
        return shlex.split(text)
    except ValueError:
        return text.split()


def listed(settings: Settings, wanted: str) -> List[Tuple[str, str]]:
    """Return the files and values of a setting that adds up. An empty value starts the list anew."""
    found: List[Tuple[str, str]] = []
    for path, name, value in settings:
        if name == wanted:
            found = [*found, (path, value)] if value else []
    return found


def variables_in(host: Host, path: str) -> Dict[str, str]:
    """Read an EnvironmentFile."""
    return {name: " ".join(words_of(value)) for name, value in assignments(host, path)}


def environment(host: Host, settings: Settings) -> Dict[str, Tuple[str, str]]:
    variables = {}
    for path, text in listed(settings, "Environment"):
        for word in words_of(text):
            name, _equals, value = word.partition("=")
            variables[name] = (path, value)
    for _path, file in listed(settings, "EnvironmentFile"):
        for name, value in variables_in(host, file.lstrip("-")).items():
            variables[name] = (file.lstrip("-"), value)
    return variables


def command_flags(host: Host, settings: Settings) -> List[Tuple[str, str, str]]:
    variables, flags = environment(host, settings), []
    for path, command in listed(settings, "ExecStart")[-1:]:
        parts: List[Tuple[str, List[str]]] = [(path, [])]
        for word in words_of(command):
            reference = re.fullmatch(r"\$\{?(\w+)\}?", word)
            if reference:
                file, value = variables.get(reference.group(1), (path, ""))
                parts += [(file, value.split()), (path, [])]
            else:
                parts[-1][1].append(word)
        flags = [(file, name, value) for file, words in parts for name, value in parse_flags(words).items()]
    return flags
