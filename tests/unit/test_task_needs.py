"""What a task takes for granted on its host, and what an API server's new certificate loses."""

from dataclasses import replace
from types import SimpleNamespace

import pytest
import yaml

from plugins.module_utils._portable.host import Host
from plugins.module_utils._portable.reads import READS
from plugins.module_utils._reads.questions import answer_questions
from plugins.plugin_utils._analysis.plan.programs import certificate_changes
from plugins.plugin_utils._analysis.task_needs import need_questions
from plugins.plugin_utils._base.errors import Unknown
from plugins.plugin_utils._base.text import HOLE
from plugins.plugin_utils._checks.config.names import name_lost
from plugins.plugin_utils._checks.installer.dead_hosts import delegate_dead
from plugins.plugin_utils._checks.installer.needs import file_missing, program_missing, unit_missing
from plugins.plugin_utils._checks.installer.packages import package_conflict, package_missing
from plugins.plugin_utils._installers.rehearsal.facts import gathered
from plugins.plugin_utils._model.answers import FACTS, question
from plugins.plugin_utils._model.cluster import Cluster
from plugins.plugin_utils._model.finding import NotApplicable
from plugins.plugin_utils._model.operation import Tags
from plugins.plugin_utils._model.rehearsal import Action, ModuleCall, Rehearsal, Verb, WrittenText
from tests.fake.whole import FEATURES, WholeCluster
from tests.lab import layouts, pki
from tests.lab.serving import host_at

ARCHIVE, OWN, UNITS = "/tmp/releases/tools.tgz", "roles/first/tasks/main.yml:1", "/usr/lib/systemd/system"


def call(module, place="roles/last/tasks/main.yml:1", doubt="", may_fail=False, **arguments):
    return ModuleCall(module, ("w1",), place, arguments, doubt=doubt, may_fail=may_fail)


def change(target, place=OWN):
    return Action(Verb.MAY_CHANGE, target, ("w1",), place)


def severities(check, folder, last, before=(), actions=(), files=(f"{UNITS}/basic.target",), answers=None, given=()):
    for path in (folder / path.lstrip("/") for path in files):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch()
    rehearsal = Rehearsal((), calls=[*before, last], actions=actions)
    answers = answer_questions(host_at(folder), need_questions(rehearsal, "w1")) if answers is None else answers
    variables = SimpleNamespace(is_set=lambda name, _host: name in given)
    run = SimpleNamespace(rehearsal=rehearsal, lost=(), operation=SimpleNamespace(tags=Tags()), variables=variables)
    results = check(Cluster(answers={"w1": answers}), run)
    return ["unknown" if isinstance(one, Unknown) else one.severity.value for one in results]


UNPACK = {"src": ARCHIVE, "dest": "/tmp/releases", "remote_src": True}


@pytest.mark.parametrize(
    ("changed", "situation", "expected"),
    [
        ({}, {}, ["error"]),
        ({}, {"actions": [change("/tmp/releases", call("").place), change("/tmp/releases/tools")]}, ["error"]),
        ({}, {"before": [call("command", OWN)]}, ["error"]),
        ({}, {"before": [call("command", "/srv/site.yml:3")]}, ["warning"]),
        ({}, {"before": [call("include_tasks", OWN, doubt="a result")]}, ["warning"]),
        ({}, {"answers": {}}, ["unknown"]),
        ({}, {"files": [ARCHIVE]}, []),
        ({}, {"actions": [change(ARCHIVE)]}, []),
        ({}, {"actions": [change("/tmp/releases")]}, []),
        ({"src": "/opt/tools/"}, {"actions": [change("/opt/tools/one")]}, []),
        ({"src": "/opt/tools"}, {"before": [call("file", path="/opt/tools/bin")]}, []),
        ({"src": "/usr/share/tools.tgz"}, {}, []),
        ({"src": Unknown("a result")}, {}, []),
        ({"src": "https://example.test/tools.tgz"}, {}, []),
        ({"remote_src": False}, {}, []),
        ({"creates": "/opt/tools"}, {}, []),
        ({"may_fail": True}, {}, []),
        ({"doubt": "a result"}, {}, []),
    ],
)
def test_a_file_that_is_unpacked(tmp_path, changed, situation, expected):
    assert severities(file_missing, tmp_path, call("unarchive", **{**UNPACK, **changed}), **situation) == expected


@pytest.mark.parametrize(
    ("changed", "situation", "expected"),
    [
        ({}, {}, ["error"]),
        ({"state": "", "enabled": True}, {}, ["error"]),
        ({}, {"actions": [change("/etc/systemd/system/other.service"), change("/var/lib/links")]}, ["error"]),
        ({}, {"before": [call("package", name="links", state="absent")]}, ["error"]),
        ({}, {"before": [call("package", name="curl")]}, ["warning"]),
        ({}, {"files": [f"{UNITS}/links.service"]}, []),
        ({}, {"files": [f"{UNITS}/basic.target", "/etc/init.d/links"]}, []),
        ({}, {"files": [f"{UNITS}/basic.target", "/run/systemd/generator/links.service"]}, []),
        ({"name": "links@eth0"}, {"files": [f"{UNITS}/links@.service"]}, []),
        ({}, {"files": []}, []),
        ({}, {"actions": [change("/etc/systemd/system/links.service")]}, []),
        ({}, {"actions": [change("/etc/systemd")]}, []),
        ({}, {"before": [call("apt", name=["curl", "linkd"])]}, []),
        ({}, {"before": [call("dnf", name=Unknown("a result"))]}, []),
        ({}, {"before": [call("raw", OWN, _raw_params="rpm-ostree install links")]}, []),
        ({"state": "stopped", "enabled": False}, {}, []),
        ({"scope": "user"}, {}, []),
        ({"may_fail": True}, {}, []),
    ],
)
def test_a_unit_that_is_started(tmp_path, changed, situation, expected):
    last = call("service", **{"name": "links", "state": "restarted", **changed})
    assert severities(unit_missing, tmp_path, last, **situation) == expected


@pytest.mark.parametrize(
    ("changed", "is_ostree", "given", "expected"),
    [
        ({}, True, (), ["error"]),
        ({}, False, (), []),
        ({}, True, ("ansible_package_use",), []),
        ({"use": "rpm_ostree_pkg"}, True, (), []),
        ({"may_fail": True}, True, (), []),
    ],
)
def test_a_package_for_a_host_with_ostree(tmp_path, changed, is_ostree, given, expected):
    answers = {FACTS: {"os_release": "ID=fedora\nVERSION_ID=41\n", "is_ostree": is_ostree}}
    last = call("package", name="python3-pyyaml", **changed)
    assert severities(package_missing, tmp_path, last, answers=answers, given=given) == expected


@pytest.mark.parametrize(
    ("changed", "before", "expected"),
    [
        ({}, [], ["warning"]),
        ({"name": "older"}, [], []),
        ({"name": "tool-minimal"}, [], []),
        ({"allowerasing": True}, [], []),
        ({"state": "absent"}, [], []),
        ({"may_fail": True}, [], []),
        ({"doubt": "a result"}, [], []),
        ({}, [call("command", OWN, _raw_params="dnf swap -y tool-minimal tool")], []),
    ],
)
def test_a_package_that_an_installed_one_excludes(tmp_path, monkeypatch, changed, before, expected):
    def rpm(argv):
        if argv[-1] in ("tool", "older"):
            return 0, b"tool-minimal older 2\ntool-minimal tool \n", b""
        return 1, f"no package conflicts {argv[-1]}\n".encode(), b""

    monkeypatch.setattr(Host, "find_program", lambda host, name: name)
    last = call("package", **{"name": ["socat", "tool"], **changed})
    answers = answer_questions(Host(rpm, {}), need_questions(Rehearsal((), calls=[last]), "w1"))
    answers[FACTS] = {"os_release": "ID=rocky\nVERSION_ID=9.4\n"}
    assert severities(package_conflict, tmp_path, last, before, answers=answers) == expected


def test_a_task_that_is_delegated_to_a_host_which_is_being_replaced():
    silent = Unknown("no route")

    def judged(task, answers=silent, expendable=("w1",)):
        operation = SimpleNamespace(expendable=expendable)
        run = SimpleNamespace(rehearsal=Rehearsal((), calls=[task]), lost=(), operation=operation)
        return [(one.subject, one.message.split()[2]) for one in delegate_dead(Cluster(answers={"w1": answers}), run)]

    delegated = replace(call("file"), needs_its_delegate=True)
    assert judged(delegated) == [("w1", "will")] and judged(replace(delegated, doubt="a result")) == [("w1", "may")]
    assert not judged(call("file")) and not judged(replace(delegated, hosts=("w2",)))
    for near_miss in ({"answers": {}}, {"expendable": ()}):
        with pytest.raises(NotApplicable):
            judged(delegated, **near_miss)


@pytest.mark.parametrize(("redhat_release", "name"), [("", "Uos"), ("UnionTech OS Server release 20\n", None)])
def test_a_system_that_ansible_names_by_another_file(tmp_path, redhat_release, name):
    (tmp_path / "etc").mkdir()
    (tmp_path / "etc/os-release").write_text('NAME="UOS Server 20"\nID=uos\nVERSION_ID="20"\n')
    if redhat_release:
        (tmp_path / "etc/redhat-release").write_text(redhat_release)
    answer = answer_questions(host_at(tmp_path), [FACTS])[FACTS]
    assert gathered(answer, ["min"], [], "w1", []).get("ansible_distribution") == name


@pytest.fixture(scope="module")
def lost_with(tmp_path_factory):
    """A function from the names that are asked for to the findings. 203.0.113.1 is the default address of cp1."""
    fake = WholeCluster(tmp_path_factory.mktemp("cluster"))
    pair = pki.issue("api", pki.issue("ca"), addresses=["203.0.113.1"], names=["api.example.com", "left", "*.wide"])
    fake.write("cp1", f"{layouts.PKI}/apiserver.crt", pair.certificate_pem.decode())
    identity = READS["host_identity"]
    fake.operations["host_identity"] = lambda host: {**identity(host), "default_address": "203.0.113.1"}
    fake.judge(belay_checks=["config.name_lost"], **FEATURES)

    def findings(names, **more):
        config = {"apiVersion": "kubeadm.k8s.io/v1beta4", "kind": "ClusterConfiguration", **more}
        text = WrittenText(
            yaml.safe_dump({**config, "apiServer": {"certSANs": names}, "controllerManager": {}}, allow_unicode=True)
        )
        write = Action(Verb.WRITES, "/etc/kubernetes/kubeadm-config.yaml", ("cp1",), OWN, content=text)
        rehearsal = Rehearsal((), actions=[write])
        run = SimpleNamespace(rehearsal=rehearsal, control_plane=["cp1"], certificates=fake.run.certificates)
        reasons = [one.reason for one in certificate_changes(fake.run.cluster, run, rehearsal)]
        assert reasons == (["it is issued again, since it lacks ::1"] if "::1" in names else [])
        return [(one.severity.value, one.evidence[1:]) for one in name_lost(fake.run.cluster, run)]

    return findings


def test_names_that_a_new_certificate_loses(lost_with):
    ((severity, uses),) = lost_with(["::1", "api.example.com", "left", "*.wide"])
    assert severity == "warning" and list(uses) == ["203.0.113.1 is the default address of cp1"]
    ((severity, (use,)),) = lost_with(["::1", "203.0.113.1"])
    assert severity == "warning" and "calls it as api.example.com" in use
    ((severity, _uses),) = lost_with(["::1", "203.0.113.1"], controlPlaneEndpoint="api.example.com:6443")
    assert severity == "info"


@pytest.mark.parametrize(
    "names", [["left"], ["one.wide"], ["::1", HOLE], ["::1", "203.0.113.1", "API.example.com", "left", "*.wide"]]
)
def test_a_certificate_that_stays_or_loses_nothing(lost_with, names):
    assert lost_with(names) == []


PING, GATHER = call("command", _raw_params="ping -c1 192.0.2.1"), call("setup", gather_subset="!all,network")


@pytest.mark.parametrize(
    ("calls", "expected"),
    [
        ([PING], ["error"]),
        ([call("modprobe", name="dummy")], ["error"]),
        ([call("unarchive", **UNPACK)], ["error"]),
        ([PING, call("package", name="iputils-ping")], ["error"]),
        ([call("package", name="curl"), PING], ["warning"]),
        ([GATHER], ["warning"]),
        ([GATHER, call("package", name=["curl", "iproute2"])], []),
        ([call("package", name="iputils-ping"), PING], []),
        ([call("package", name=Unknown("a result")), PING], []),
        ([call("setup", gather_subset="!all,!network")], []),
        ([call("command", may_fail=True, _raw_params="ping -c1 192.0.2.1")], []),
        ([call("shell", _raw_params="ping -c1 192.0.2.1 || true")], []),
        ([call("command", _raw_params="openssl version")], []),
    ],
)
def test_a_program_that_the_host_lacks(tmp_path, calls, expected):
    answers = {question("which", name): {"path": None} for name in ("ip", "modprobe", "ping", "tar")}
    answers[question("which", "openssl")] = {"path": "/usr/bin/openssl"}
    packages = ("iputils-ping", "curl", "iproute2")
    answers.update({question("conflict", name): {"installed": None} for name in packages})
    assert set(need_questions(Rehearsal((), calls=calls), "w1")) - {question("stat", ARCHIVE, True)} <= answers.keys()
    for is_image in (False, True):
        answers[FACTS] = {"is_image": is_image}
        found = severities(program_missing, tmp_path, calls[-1], calls[:-1], answers=answers)
        assert found == ([] if is_image else expected)
