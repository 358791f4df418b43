"""Under Mitogen's strategy, which replaces Ansible's connections, over real SSH and sudo with a password."""

import importlib.util
from pathlib import Path

import pytest

from tests.integration.test_ssh import AESCBC, secrets_in, write_inventory
from tests.integration.test_variables import MANIFEST, PATH
from tests.lab import sshd
from tests.lab.controller import Controller

STRATEGIES = Path(importlib.util.find_spec("ansible_mitogen").origin).with_name("plugins") / "strategy"


def test_each_host_is_read_over_its_own_connection_and_no_key_is_shown(tmp_path, collections):
    if reason := sshd.obstacle():
        pytest.skip(reason)
    # Mitogen is installed beside the ansible-core of the development tools.
    controller = Controller(tmp_path, collections)
    controller.environment.update(ANSIBLE_STRATEGY_PLUGINS=str(STRATEGIES), ANSIBLE_STRATEGY="mitogen_linear")
    controller.environment["ANSIBLE_TIMEOUT"] = "120"
    controller.write("cp1/etc/kubernetes/manifests/kube-apiserver.yaml", MANIFEST)
    controller.write(f"cp1{PATH}", AESCBC)
    info = {"belay.k8s.encryption_config_info": {}, "register": "info", "failed_when": "not info.valid"}
    play = controller.write("info.yml", [{"hosts": "cp1", "gather_facts": False, "tasks": [info]}])
    (tmp_path / "sshd").mkdir()
    with sshd.Sshd(tmp_path / "sshd") as server:
        write_inventory(controller, server, tmp_path / "cp1")
        run = controller.play(play, "belay.k8s.preflight", "-b", "-vvv", belay_timeout=300)
    alone, _heading, guarded = run.output.partition("PLAY [Preflight]")
    # Mitogen carries a module that stands alone, and Ansible's own ssh plugin carries the guard's.
    assert "SSH: EXEC" not in alone and "SSH: EXEC" in guarded, run.output
    assert run.ids() == {"encryption.provider_change"}, run.output
    assert secrets_in(run.output) == []
