"""Gives settings to the real programs, one case after the other, on one host of the host lab."""

from __future__ import annotations

import contextlib
import json
import subprocess
from collections.abc import Iterator
from pathlib import Path

import yaml

from tests.hostlab.lab import Lab
from tests.lab import binaries, pki

HERE, FOLDER = Path(__file__).parent, "/opt/asked"
SETTINGS = yaml.safe_load((HERE / "settings.yml").read_text())
KUBERNETES = "kubeadm kubelet kube-apiserver kube-controller-manager kube-proxy kube-scheduler".split()
ETCD_URL = "http://127.0.0.1:12379"
SERVERS = {
    "etcd": [
        f"--data-dir={FOLDER}/etcd-data",
        f"--listen-client-urls={ETCD_URL}",
        f"--advertise-client-urls={ETCD_URL}",
        "--listen-peer-urls=http://127.0.0.1:12380",
    ],
    "kube-apiserver": [
        *SETTINGS["kube-apiserver"]["fixed"],
        "--secure-port=16443",
        f"--token-auth-file={FOLDER}/tokens",
    ],
}


def as_toml(settings: dict) -> str:
    tables: dict = {"": ["version = 2"]}
    for name, value in settings.items():
        table, _dot, key = name.rpartition(".")
        tables.setdefault(table, []).append(f"{key} = {json.dumps(value)}")
    return "".join((f"[{table}]\n" if table else "") + "\n".join(lines) + "\n" for table, lines in tables.items())


def flags_of(settings: dict) -> dict:
    return {name: str(value) for name, value in settings.get("flags", {}).items()}


def file_of(settings: dict) -> str:
    return as_toml(settings["toml"]) if "toml" in settings else yaml.safe_dump(settings.get("file"))


def for_the_host(settings: dict, number: int = 0) -> dict:
    if "path" in settings:  # An object, for a dry run in the API server of `start_servers`.
        return {"program": settings["program"], "path": settings["path"], "file": json.dumps(settings["file"])}
    program, flags, environment = settings["program"], flags_of(settings), {}
    if "file_flag" in settings:
        flags[settings["file_flag"]] = f"{FOLDER}/config"
    if program == "etcd":  # As Kubespray gives them.
        flags, environment = {}, {f"ETCD_{name.upper().replace('-', '_')}": value for name, value in flags.items()}
    fixed = [word.replace("NUMBER", str(number)) for word in settings["fixed"]]
    arguments = [*fixed, *(f"--{name}={value}" for name, value in flags.items())]
    given = {"arguments": arguments, "environment": environment, "file": file_of(settings)}
    return {"program": program, "goal": settings.get("goal"), **given}


def _equip(lab: Lab) -> None:
    lab.add_hosts({"cp1": []})
    cluster = {"server": "https://127.0.0.1:16443", "insecure-skip-tls-verify": True}
    kubeconfig = {
        "clusters": [{"name": "lab", "cluster": cluster}],
        "users": [{"name": "lab", "user": {"token": "lab"}}],
        "contexts": [{"name": "lab", "context": {"cluster": "lab", "user": "lab"}}],
        "current-context": "lab",
    }
    admission = {"apiVersion": "apiserver.config.k8s.io/v1", "kind": "AdmissionConfiguration"}
    files = {
        "ask.py": (HERE / "on_host.py").read_text(),
        "kubeconfig": json.dumps({"apiVersion": "v1", "kind": "Config", **kubeconfig}),
        "sa.key": pki.issue("accounts").key_pem.decode(),
        **{
            name: json.dumps({**admission, "plugins": [{"name": plugin, "path": f"{FOLDER}/config"}]})
            for name, plugin in (("admission", "EventRateLimit"), ("pod-security", "PodSecurity"))
        },
        "tokens": "lab,lab,lab,system:masters\n",
    }
    for name, content in files.items():
        lab.run("cp1", f"mkdir -p {FOLDER} && cat > {FOLDER}/{name}", input=content)
    for program in (binaries.etcd() / "etcd", *(binaries.kubernetes() / name for name in KUBERNETES)):
        content = program.read_bytes().decode("latin-1")
        lab.run("cp1", f"install /dev/stdin {FOLDER}/{program.name}", input=content, encoding="latin-1")


class ProgramHost:
    def __init__(self, process: subprocess.Popen) -> None:
        self._process = process

    def ask(self, case: dict) -> str:
        """Return the program's complaint about a case of `for_the_host`, or nothing if it takes it."""
        print(json.dumps(case), file=self._process.stdin, flush=True)
        reply = self._process.stdout.readline()
        if not reply:
            raise RuntimeError(f"The lab's host has stopped answering, at {case['program']}.")
        return json.loads(reply)

    def start_servers(self) -> None:
        for program, arguments in SERVERS.items():
            self.ask({**for_the_host({"program": program, "fixed": arguments}), "is_server": True})


@contextlib.contextmanager
def program_host(lab_name: str = "programs") -> Iterator[ProgramHost]:
    with Lab(lab_name).temporary() as lab:
        _equip(lab)
        argv = [*lab.ssh_command("cp1"), f"cd {FOLDER} && sudo python3 ask.py"]
        with subprocess.Popen(argv, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
            yield ProgramHost(process)
