"""Real SSH and sudo with a password, on each supported ansible-core, at the verbosity that prints the most."""

import base64

import pytest

from tests.lab import binaries, sshd
from tests.lab.cluster import Lab
from tests.lab.controller import FEW_CHECKS, Controller
from tests.lab.cores import EACH_CORE, change_core
from tests.lab.encryption import KEY_A, config, forms_of, provider

AESCBC = config(provider("aescbc", key=KEY_A))
VARIABLES = {"belay_kubespray_version": "2.30.0", "kube_encrypt_secret_data": True, **FEW_CHECKS}


@pytest.fixture(scope="module", autouse=True)
def can_run():
    if reason := sshd.obstacle():
        pytest.skip(reason)


@pytest.fixture(scope="module")
def lab():
    with Lab(1, AESCBC) as lab:
        lab.api.create_secrets(3)
        yield lab


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with sshd.Sshd(tmp_path_factory.mktemp("sshd")) as server:
        yield server


def write_inventory(controller, server, root):
    """The task runs for the worker, whose own connection is local, so nothing of cp1's comes from the task."""
    worker = {"ansible_connection": "local", "ansible_python_interpreter": binaries.host_python()}
    groups = {
        "kube_node": {"hosts": {"w1": {**worker, "ansible_become": False, "belay_root": str(controller.folder)}}},
        "kube_control_plane": {"hosts": {"cp1": {**server.variables(), "belay_root": str(root)}}},
    }
    controller.write(controller.inventory, {"all": {"children": groups, "vars": VARIABLES}})


def secrets_in(text):
    whole_file = base64.b64encode(AESCBC.encode()).decode()[:80]
    return [secret for secret in (*forms_of(KEY_A), whole_file, sshd.PASSWORD) if secret in text]


@pytest.mark.parametrize("pipelining", ["true", pytest.param("false", marks=pytest.mark.exhaustive)])
@pytest.mark.parametrize("core", EACH_CORE)
def test_keys_are_read_as_root_and_never_shown(lab, server, tmp_path, collections, core, pipelining):
    controller = Controller(tmp_path, collections, binaries.ansible_core(core))
    write_inventory(controller, server, lab.hosts[0].root)
    info = {"belay.k8s.encryption_config_info": {}, "register": "info", "failed_when": "not info.valid"}
    play = controller.write("info.yml", [{"hosts": "cp1", "gather_facts": False, "tasks": [info]}])
    log = tmp_path / "ansible.log"
    environment = {"ANSIBLE_PIPELINING": pipelining, "ANSIBLE_LOG_PATH": str(log)}
    run = controller.play(play, "belay.k8s.preflight", "-b", "-vvvv", environment=environment)
    assert run.status != 0 and run.ids() == {"encryption.provider_change"}, run.output
    assert "etcd holds 3 secrets under aescbc" in run.text
    assert "SSH: EXEC" in run.output and "BECOME-SUCCESS" in run.output
    assert secrets_in(run.output + log.read_text()) == []


def test_without_become_nothing_is_read(lab, server, controller):
    write_inventory(controller, server, lab.hosts[0].root)
    controller.preflight().failed("UNKNOWN, which stops the run")


def test_an_ssh_plugin_that_ignores_no_log_is_refused(lab, server, tmp_path, collections):
    controller = Controller(tmp_path, collections, binaries.ansible_core("2.18"))  # The newest print no reply at all.
    write_inventory(controller, server, lab.hosts[0].root)
    change_core(
        controller,
        "from ansible.plugins.loader import connection_loader\n"
        "Connection = connection_loader.get('ssh', class_only=True)\n"
        "real = Connection.exec_command\n"
        "def exec_command(self, *arguments, **options):\n"
        "    self._play_context.no_log = False\n"
        "    return real(self, *arguments, **options)\n"
        "Connection.exec_command = exec_command\n",
    )
    run = controller.preflight("-b", "-vvv")
    assert secrets_in(run.output) == []
    assert run.status != 0 and "cannot be kept out of the verbose output" in run.text


@pytest.mark.parametrize("core", EACH_CORE)
def test_flatcars_python_is_found(lab, tmp_path, collections, core):
    controller = Controller(tmp_path, collections, binaries.ansible_core(core))
    with sshd.Sshd(tmp_path / "sshd", python=sshd.IN_OPT) as server:
        write_inventory(controller, server, lab.hosts[0].root)
        controller.preflight("-b").failed("encryption.provider_change", "etcd holds 3 secrets")


@pytest.mark.parametrize("core", EACH_CORE)
def test_a_host_on_which_discovery_finds_no_python_is_read_through_its_shell(tmp_path, collections, core):
    controller = Controller(tmp_path, collections, binaries.ansible_core(core))
    with sshd.Sshd(tmp_path / "sshd", python=None) as server:
        root = controller.write("cp1/etc/hostname", "cp1\n").parents[1]
        write_inventory(controller, server, root)
        run = controller.preflight(controller.installer("cluster.yml"), "-b")
        assert run.is_clean() and run.report["first_install"]
        controller.write(root / "etc/kubernetes/admin.conf", "")
        controller.preflight("-b").failed("it has no Python at", "it has /etc/kubernetes/admin.conf")
