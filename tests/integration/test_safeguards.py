"""On an ansible-core that has changed under the collection, a run is refused before it does harm."""

import pytest

from plugins.plugin_utils._model.snapshot.file import load_snapshot
from tests.lab import binaries
from tests.lab.controller import FEW_CHECKS, Controller
from tests.lab.cores import EACH_CORE, change_core
from tests.lab.encryption import KEY_A, config, forms_of, provider

FILE = "/etc/kubernetes/ssl/secrets_encryption.yaml"
# Templates do not ask the loader's `get` for the names that match.
OTHER_WAY_TO_LOOKUPS = """
import sys
from ansible.plugins import loader

class OtherWay:
    def __getattr__(self, name):
        return getattr(loader.lookup_loader, name)

    def get(self, name, *arguments, **options):
        if name.startswith({prefix!r}):
            return loader.lookup_loader.get_with_context(name, *arguments, **options).object
        return loader.lookup_loader.get(name, *arguments, **options)

for name, module in list(sys.modules.items()):
    if name.startswith(("ansible.template", "ansible._internal._templating")) and "lookup_loader" in vars(module):
        module.lookup_loader = OtherWay()
"""
# As the ssh plugin prints a reply at -vvv, but whatever no_log says.
NO_LOG_IGNORED = """
from ansible.plugins.action import ActionBase
from ansible.utils.display import Display

real = ActionBase._low_level_execute_command

def talkative(self, *arguments, **options):
    result = real(self, *arguments, **options)
    Display().vvv(str(result["stdout"]))
    return result

ActionBase._low_level_execute_command = talkative
"""
IN_WORKERS = """
from ansible.executor.task_executor import TaskExecutor
import multiprocessing

real = TaskExecutor.run

def run(self):
    {statement}
    return real(self)

TaskExecutor.run = run
"""
KILLED_CHILD = """
import multiprocessing, os, signal
from ansible.plugins.action import ActionBase

real = ActionBase._execute_module

def execute(self, *arguments, **options):
    if options["task_vars"]["inventory_hostname"] == "cp2" and os.getppid() != multiprocessing.parent_process().pid:
        os.kill(os.getpid(), signal.SIGKILL)
    return real(self, *arguments, **options)

ActionBase._execute_module = execute
"""
INFO = {"belay.k8s.encryption_config_info": {"path": FILE}}


def write_hosts(controller, *names, python=None, **variables):
    """Hosts with no cluster, but with a key that a run would read."""
    hosts = {
        name: {"belay_root": str(controller.write(name + FILE, config(provider("aescbc", key=KEY_A))).parents[3])}
        for name in names
    }
    variables = {
        "ansible_connection": "local",
        "ansible_python_interpreter": str(python or binaries.host_python()),
        "belay_kubespray_version": "2.30.0",
        "kube_encrypt_secret_data": True,
        **FEW_CHECKS,
        **variables,
    }
    controller.write(
        controller.inventory, {"all": {"children": {"kube_control_plane": {"hosts": hosts}}, "vars": variables}}
    )


def info_play(controller):
    return controller.write("info.yml", [{"hosts": "cp1", "gather_facts": False, "tasks": [INFO]}])


def leaks(run):
    encoded = forms_of(forms_of(KEY_A)[2].encode())  # A reply holds the file in base64, and the file the key.
    return [form for form in (*forms_of(KEY_A), *encoded) if form in run.output]


@pytest.mark.parametrize("prefix", ["", "ansible.builtin."])
@pytest.mark.parametrize("core", EACH_CORE)
def test_a_core_that_finds_lookups_another_way_is_refused(tmp_path, collections, core, prefix):
    controller = Controller(tmp_path, collections, binaries.ansible_core(core))
    token = f"{{{{ query('{prefix}password', '{controller.credentials} length=32')[0] }}}}"
    write_hosts(controller, "cp1", kube_encrypt_token=token)
    change_core(controller, OTHER_WAY_TO_LOOKUPS.format(prefix=prefix))
    run = controller.preflight(controller.installer("cluster.yml"))
    assert not controller.credentials.parent.exists()
    assert "INSTALLER STARTED" not in run.failed("lookups cannot be intercepted").output


@pytest.mark.parametrize("core", EACH_CORE)
def test_a_core_that_prints_replies_is_refused_before_a_key_is_read(tmp_path, collections, core):
    controller = Controller(tmp_path, collections, binaries.ansible_core(core))
    write_hosts(controller, "cp1")
    change_core(controller, NO_LOG_IGNORED)
    for playbook in ("belay.k8s.preflight", info_play(controller)):
        run = controller.play(playbook, "-vvv")
        assert leaks(run) == []
        assert run.status != 0 and "cannot be kept out of the verbose output" in run.text
    assert leaks(controller.play(info_play(controller)).succeeded()) == []


def test_replies_are_kept_out_of_a_log_that_is_more_verbose_than_the_screen(controller):
    write_hosts(controller, "cp1")
    change_core(controller, NO_LOG_IGNORED)
    environment = {"ANSIBLE_LOG_PATH": str(controller.folder / "log"), "ANSIBLE_LOG_VERBOSITY": "3"}
    controller.play(info_play(controller), environment=environment).failed("cannot be kept out")


def counting_python(controller):
    """An interpreter that logs when each module starts and ends."""
    log = controller.folder / "modules.log"
    script = (
        f'#!/bin/sh\necho start >>{log}\n{binaries.host_python()} "$@"\nstatus=$?\necho end >>{log}\nexit $status\n'
    )
    python = controller.write("python", script)
    python.chmod(0o755)
    return python, log


def test_the_canary_costs_a_module_run_only_in_a_verbose_run(controller):
    python, log = counting_python(controller)
    write_hosts(controller, "cp1", python=python)
    counts = []
    for options in ([], ["-v"]):
        controller.play(info_play(controller), *options).succeeded()
        counts.append(log.read_text().count("start"))
        log.unlink()
    assert counts == [2, 3]  # It reads the static pod, and then the file.


def test_only_the_roles_need_the_workers_play_context(controller):
    write_hosts(controller, "cp1")
    change_core(controller, IN_WORKERS.format(statement="del multiprocessing.current_process()._play_context"))
    controller.play(info_play(controller)).succeeded()
    controller.preflight().failed("the play's connection settings cannot be found")


def test_a_host_is_not_taken_for_lost_because_our_own_process_died(controller):
    write_hosts(controller, "cp1", "cp2")
    change_core(controller, KILLED_CHILD)
    saved = controller.folder / "snapshot.json"
    controller.preflight(belay_operation="remove_node", node="cp2", belay_save_snapshot=str(saved))
    assert load_snapshot(saved).cluster.lost == ()
    run = controller.preflight().failed("cp2: the controller's process for this host was ended by signal 9")
    assert "belay_lost_hosts" not in run.output


def test_one_fork_means_one_host_at_a_time(controller):
    python, log = counting_python(controller)
    write_hosts(controller, "cp1", "cp2", "cp3", python=python)
    controller.preflight("--forks", "1")
    events = log.read_text().split()
    assert len(events) >= 6 and events == ["start", "end"] * (len(events) // 2)
