"""Draws edits of valid settings, as operators get them wrong, and has the guard and the real program judge each."""

from __future__ import annotations

import copy
import json
import random
import re
from dataclasses import dataclass
from pathlib import Path

import yaml

from plugins.plugin_utils._kube.config.containerd import toml_defects
from plugins.plugin_utils._kube.config.documents import documents_in
from plugins.plugin_utils._kube.config.files import document_defects, reader_of
from plugins.plugin_utils._kube.config.flags import flag_defects
from tests.hostlab.lab import Lab
from tests.lab import binaries, pki

HERE, FOLDER = Path(__file__).parent, "/opt/asked"
SETTINGS = yaml.safe_load((HERE / "settings.yml").read_text())
MINOR = int(binaries.DEFAULT_KUBERNETES.split(".")[1])
# These only let the program run here.
KEPT = ("apiVersion", "kind", "kubeconfig", "kubernetesVersion")


def edits_of(value) -> list:
    """Return other values, of which some are valid."""
    if isinstance(value, bool):
        return [not value, "maybe", "true", 1]
    if isinstance(value, int):
        return [-1, 0, 1, value + 1, value * 10 + 7, 2**40, f"{value}Mi", f"{value}", value + 0.5, "many"]
    found = ["", "word", value.lower(), value.upper(), value[:-1], f"{value},{value}", f"-{value}", f"{value}B", 5]
    if number := re.search(r"\d+(?=\D*$)", value):
        for other in ("0", "1", "8", str(int(number[0]) * 100 + 7), f"{number[0]}.5"):
            found.append(value[: number.start()] + other + value[number.end() :])
        found += [re.sub(r"[a-zA-Z%]+$", unit, value) for unit in ("", "d", "MB")]
    found += [
        value.replace("https:", "http:"),
        value.replace("://", ""),
        value.replace(",", ", "),
        value.partition("/")[0],
    ]
    return [one for one in dict.fromkeys(found) if one != value]


def leaves(data, path=()):
    for key, value in data.items() if isinstance(data, dict) else enumerate(data):
        if isinstance(value, (dict, list)):
            yield from leaves(value, (*path, key))
        elif key not in KEPT:
            yield (*path, key), value


def as_toml(settings: dict) -> str:
    tables: dict = {"": ["version = 2"]}
    for name, value in settings.items():
        table, _dot, key = name.rpartition(".")
        tables.setdefault(table, []).append(f"{key} = {json.dumps(value)}")
    return "".join((f"[{table}]\n" if table else "") + "\n".join(lines) + "\n" for table, lines in tables.items())


@dataclass
class Case:
    settings: dict
    edit: str = "no edit"
    refusal: str = ""

    @property
    def program(self) -> str:
        return self.settings["program"]

    @property
    def flags(self) -> dict:
        return {name: str(value) for name, value in self.settings.get("flags", {}).items()}

    @property
    def file(self) -> str:
        return as_toml(self.settings["toml"]) if "toml" in self.settings else yaml.safe_dump(self.settings.get("file"))

    def for_the_host(self, number: int) -> dict:
        flags, environment = self.flags, {}
        if "file_flag" in self.settings:
            flags[self.settings["file_flag"]] = f"{FOLDER}/config"
        if self.program == "etcd":  # As Kubespray gives them.
            flags, environment = {}, {f"ETCD_{name.upper().replace('-', '_')}": value for name, value in flags.items()}
        fixed = [word.replace("NUMBER", str(number)) for word in self.settings["fixed"]]
        arguments = [*fixed, *(f"--{name}={value}" for name, value in flags.items())]
        return {"program": self.program, "arguments": arguments, "environment": environment, "file": self.file}

    def objections(self) -> list[str]:
        """Return what the guard has against it."""
        flags = {name: value for name, value in self.flags.items() if value or self.program != "etcd"}
        defects = flag_defects(self.program, flags) if flags else []
        if "toml" in self.settings:
            defects += toml_defects(self.file)
        for document in documents_in(self.file) if "file" in self.settings else ():
            defects += document_defects(document, reader_of(document), MINOR)
        return [f"{defect.path} {defect.problem}" for defect in defects if not defect.is_ignored]


def every_edit(program: str):
    for settings in (own for own in SETTINGS.values() if own["program"] == program):
        for path, value in leaves({part: settings[part] for part in ("file", "flags", "toml") if part in settings}):
            for other in edits_of(value):
                edited = copy.deepcopy(settings)
                holder = edited
                for key in path[:-1]:
                    holder = holder[key]
                holder[path[-1]] = other
                yield Case(edited, f"{'.'.join(map(str, path[1:]))} = {other!r}")


def draw(seed: int, count: int, programs) -> list[Case]:
    """Return the valid settings of each program, and so many edits of them."""
    cases = [Case(own) for own in SETTINGS.values() if own["program"] in programs]
    for program in programs:
        edits = list(every_edit(program))
        cases += random.Random(f"{seed} {program}").sample(edits, min(count, len(edits)))
    return cases


PROGRAMS = list(dict.fromkeys(own["program"] for own in SETTINGS.values()))


def _equip(lab: Lab) -> None:
    lab.add_hosts({"cp1": []})
    cluster = {"server": "https://127.0.0.1:16443", "insecure-skip-tls-verify": True}
    kubeconfig = {
        "clusters": [{"name": "lab", "cluster": cluster}],
        "users": [{"name": "lab", "user": {"token": "lab"}}],
        "contexts": [{"name": "lab", "context": {"cluster": "lab", "user": "lab"}}],
        "current-context": "lab",
    }
    files = {
        "ask.py": (HERE / "on_host.py").read_text(),
        "kubeconfig": json.dumps({"apiVersion": "v1", "kind": "Config", **kubeconfig}),
        "sa.key": pki.issue("accounts").key_pem.decode(),
        "tokens": "lab,lab,lab,system:masters\n",
    }
    for name, content in files.items():
        lab.run("cp1", f"mkdir -p {FOLDER} && cat > {FOLDER}/{name}", input=content)
    for program in (binaries.etcd() / "etcd", *(binaries.kubernetes() / name for name in PROGRAMS if "kube" in name)):
        content = program.read_bytes().decode("latin-1")
        lab.run("cp1", f"install /dev/stdin {FOLDER}/{program.name}", input=content, encoding="latin-1")


def ask_the_programs(cases: list[Case]) -> None:
    """Fill in each case's refusal."""
    urls = {"listen-client-urls": "12379", "advertise-client-urls": "12379", "listen-peer-urls": "12380"}
    etcd = [f"--data-dir={FOLDER}/etcd-data", *(f"--{flag}=http://127.0.0.1:{port}" for flag, port in urls.items())]
    api = [*SETTINGS["kube-apiserver"]["fixed"], "--secure-port=16443", f"--token-auth-file={FOLDER}/tokens"]
    servers = [Case({"program": "etcd", "fixed": etcd}), Case({"program": "kube-apiserver", "fixed": api})]
    work = {
        "servers": [case.for_the_host(0) for case in servers],
        "cases": [case.for_the_host(number) for number, case in enumerate(cases)],
    }
    with Lab("programs").temporary() as lab:
        _equip(lab)
        replies = lab.run("cp1", f"python3 {FOLDER}/ask.py", input=json.dumps(work), timeout=20 * len(cases) + 60)
    for case, refusal in zip(cases, json.loads(replies.stdout)):
        case.refusal = refusal
