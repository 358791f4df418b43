"""After the run, verify warns of a file that the inventory asks for and that a host lacks."""

from types import SimpleNamespace

import pytest

from plugins.plugin_utils._checks.upgrade.after_the_run import _unwritten_files
from plugins.plugin_utils._model.answers import WHOLE, question
from plugins.plugin_utils._model.cluster import Cluster
from plugins.plugin_utils._model.host import Host
from plugins.plugin_utils._model.programs import Programs
from plugins.plugin_utils._model.rehearsal import Action, Rehearsal, Setting, Verb, WrittenText

PATH, TEXT = "/etc/containerd/certs.d/images.example.test/hosts.toml", "skip_verify = false\n"


class Mirror(WrittenText):
    def settings(self, lines):
        return [Setting("mirrors")]


def warnings(present=None, is_machine=True, is_set=True, doubt=""):
    answer = {"kind": None} if present is None else {"kind": "file", WHOLE: present}
    hosts = {"w1": Host("w1", programs=Programs(is_machine))}
    cluster = Cluster(hosts=hosts, hosts_of_run=("w1",), answers={"w1": {question("file", PATH): answer}})
    write = Action(Verb.WRITES, PATH, ("w1",), "main.yml:1", doubt=doubt, content=Mirror(TEXT))
    run = SimpleNamespace(hosts=["w1"], variables=SimpleNamespace(is_set=lambda _name, _host: is_set))
    findings = _unwritten_files(cluster, run, Rehearsal((), actions=[write], groups={"w1": []}))
    return [(one.severity.value, one.subject, one.message) for one in findings]


def test_a_planned_file_that_a_machine_lacks():
    assert warnings() == [("warning", "w1", f"The host lacks {PATH}, which the inventory asks for in mirrors.")]


@pytest.mark.parametrize("miss", [{"present": TEXT}, {"is_machine": False}, {"is_set": False}, {"doubt": "a task"}])
def test_it_is_there_or_need_not_be(miss):
    assert warnings(**miss) == []
