"""What the config checks and the plan make of a file that cannot be judged, and of the paths that a file names."""

from dataclasses import replace
from types import SimpleNamespace

import pytest
import yaml

from plugins.plugin_utils._analysis.configuration.on_host import named_files
from plugins.plugin_utils._analysis.plan import plan as planning
from plugins.plugin_utils._analysis.plan.files import file_changes, unrendered_files
from plugins.plugin_utils._base.errors import Undecided, Unknown
from plugins.plugin_utils._base.text import HOLE
from plugins.plugin_utils._base.versions import Version
from plugins.plugin_utils._checks.config.on_host import file_missing
from plugins.plugin_utils._checks.config.refused import _refused
from plugins.plugin_utils._kube import go_yaml
from plugins.plugin_utils._model.answers import question
from plugins.plugin_utils._model.cluster import Cluster
from plugins.plugin_utils._model.finding import NotApplicable
from plugins.plugin_utils._model.rehearsal import Action, ModuleCall, Rehearsal, Verb
from tests.fake.cluster import KUBEADM as WITH_KUBEADM
from tests.fake.installed import InstalledCluster

from .test_kept_values import ENV, KUBEADM, KUBELET, UNITS, Edited, kubelet
from .test_plan import plan_of

POLICY = "apiVersion: audit.k8s.io/v1\nkind: Policy\nrules: [{level: None}]\n"
GIVEN = "/etc/given/file.yaml"


class FakeRun(SimpleNamespace):
    __hash__, __eq__ = object.__hash__, object.__eq__


def writing(files, awaits="", **more):
    files = {**UNITS, ENV: f'ARGS="--config={KUBELET}"\n', **files}
    writes = [
        Action(Verb.WRITES, path, ("cp1",), "a.yml:1", content=Edited(text), awaits=awaits)
        for path, text in files.items()
    ]
    return Rehearsal((), actions=writes, **more)


def with_flag(flag, text, **flags):
    volume = {"name": "given", "hostPath": "/etc/given", "mountPath": "/in/pod"}
    server = {"extraArgs": {flag: "/in/pod/file.yaml", **flags}, "extraVolumes": [volume]}
    config = {"apiVersion": "kubeadm.k8s.io/v1beta3", "kind": "ClusterConfiguration", "controllerManager": {}}
    return {KUBEADM: yaml.safe_dump({**config, "apiServer": server}), GIVEN: text}


def verdicts(program, rehearsal):
    run = FakeRun(rehearsal=rehearsal, target_of=lambda _host: Version(1, 34), applies_configuration=True)
    found = _refused([program], Cluster(), run)
    return {"unknown" if isinstance(one, Unknown) else one.severity.value for one in found}


@pytest.mark.parametrize("text", ["", "# nothing\n", "a: 1\n", "a: [\n", "apiVersion: v1\nkind: Other\n"])
def test_a_file_without_the_document_that_its_program_looks_for(text):
    assert verdicts("kubelet", writing({KUBELET: text})) == {"error"}
    assert verdicts("kube-apiserver", writing(with_flag("audit-policy-file", text))) == {"error"}
    assert verdicts("kubeadm", writing({KUBEADM: text})) == {"unknown"}
    assert verdicts("kube-apiserver", writing({KUBEADM: text})) == {"unknown"}


def test_files_that_have_their_documents_pass():
    rehearsal = writing({KUBELET: kubelet(), **with_flag("audit-policy-file", POLICY)})
    assert [verdicts(program, rehearsal) for program in ("kubelet", "kubeadm", "kube-apiserver")] == [set()] * 3


def test_a_document_that_is_too_large_is_unknown(monkeypatch):
    monkeypatch.setattr(go_yaml, "MAX_VALUES", 50)
    assert verdicts("kubelet", writing({KUBELET: kubelet(clusterDNS=["192.0.2.53"] * 51)})) == {"unknown"}


def test_flags_in_a_part_that_is_not_known_do_not_pass():
    files = {KUBEADM: f"apiVersion: kubeadm.k8s.io/v1beta4\nkind: InitConfiguration\n---\n{HOLE}\n"}
    assert verdicts("kube-apiserver", writing(files)) == {"unknown"}
    with pytest.raises(NotApplicable, match="depends on a command"):
        verdicts("kube-apiserver", writing(files, awaits="a command"))


def test_a_value_that_is_missing_because_its_host_was_not_read_is_unknown():
    files, unread = {KUBELET: f"{kubelet()}address: {HOLE}\n"}, [Unknown("it does not answer", "cp1")]
    assert verdicts("kubelet", writing(files, unread=unread)) == {"unknown"}
    assert verdicts("kubelet", writing(files)) == verdicts("etcd", writing(files, unread=unread)) == set()


def named(files):
    return [(one.key, one.host_path) for one in named_files(writing(files), "cp1") if one.key]


def test_a_path_in_a_file_is_looked_for_through_the_mounts():
    def hook(path):
        authorizers = [{"type": "Webhook", "webhook": {"connectionInfo": {"kubeConfigFile": path}}}]
        return with_flag("authorization-config", yaml.safe_dump({"authorizers": authorizers}))

    key = "authorizers[0].webhook.connectionInfo.kubeConfigFile"
    assert named(hook("/in/pod/hook")) == [(key, "/etc/given/hook")]
    assert named({**hook("/etc/hook"), "/etc/hook": ""}) == [(key, None)]
    assert named({**hook("/in/pod/hook"), "/etc/given/hook": ""}) == named(hook("relative")) == []
    assert named({KUBELET: kubelet(tlsCertFile="/etc/own.crt")}) == [("tlsCertFile", "/etc/own.crt")]


def test_only_the_file_of_an_admission_plugin_that_is_on_is_needed():
    text = yaml.safe_dump({"plugins": [{"name": name, "path": f"/in/pod/{name}"} for name in ("Off", "On")]})
    files = with_flag("admission-control-config-file", text, **{"enable-admission-plugins": "On"})
    assert named(files) == [("plugins[1].path", "/etc/given/On")]


def test_a_kubeconfigs_files_are_needed_only_where_it_has_no_other_user():
    def hook(*names):
        users = [{"name": name, "user": {"client-key": f"/in/pod/{name}"}} for name in names]
        return with_flag("audit-webhook-config-file", yaml.safe_dump({"users": users}))

    assert named(hook("a")) == [("users[0].user.client-key", "/etc/given/a")]
    assert named(hook("a", "b")) == []


@pytest.mark.parametrize(
    ("patched", "patch", "expected"),
    [
        ("kube-apiserver", "spec: {containers: [{volumeMounts: [{mountPath: /else}]}]}", "unknown"),
        ("kube-apiserver", "metadata: {labels: {a: b}}", "error"),
        ("kube-scheduler", "spec: {containers: [{volumeMounts: [{mountPath: /else}]}]}", "error"),
    ],
)
def test_a_patch_may_mount_what_no_volume_has(patched, patch, expected):
    files = with_flag("audit-policy-file", POLICY, **{"oidc-ca-file": "/else/ca.crt"})
    rehearsal = writing({**files, f"/etc/kubernetes/patches/{patched}0001+strategic.yaml": patch})
    run = FakeRun(rehearsal=rehearsal, hosts=["cp1"], applies_configuration=True)
    (found,) = file_missing(Cluster(), run)
    assert ("unknown" if isinstance(found, Unknown) else found.severity.value) == expected


def test_a_file_that_could_not_be_rendered_is_a_blind_spot_unless_it_awaits_the_run():
    call = ModuleCall("template", ("cp1",), "a.yml:1", {"dest": KUBELET})
    write = Action(Verb.WRITES, KUBELET, ("cp1",), "a.yml:1")
    (entry,) = unrendered_files(Rehearsal((), calls=[call], actions=[write]))
    assert entry.is_blind_spot and not entry.is_routine
    assert not list(unrendered_files(Rehearsal((), calls=[call], actions=[replace(write, awaits="a command")])))


@pytest.mark.parametrize(("path", "is_blind"), [(KUBELET, True), ("/etc/ssl/own.key", False)])
def test_a_programs_file_that_the_host_cannot_read_is_a_blind_spot(path, is_blind):
    cluster = Cluster(answers={"cp1": {question("file", path): {"unknown": "Permission denied"}}})
    entries = {one.target: one for one in file_changes(cluster, writing({path: "a: 1\n"}), "cp1")}
    assert [one.target for one in entries.values() if one.is_blind_spot] == [path] * is_blind


@pytest.mark.parametrize(("part", "is_blind"), [("programs.version_changes", True), ("advisory_steps", False)])
def test_a_part_of_the_plan_that_fails_is_a_blind_spot(tmp_path, monkeypatch, part, is_blind):
    def failing(*_arguments):
        raise Undecided("it cannot be told")

    cluster = InstalledCluster(tmp_path, control_plane=1, workers=1)
    assert not plan_of(cluster, release=WITH_KUBEADM, belay_kube_version="1.33.7").has_blind_spots
    monkeypatch.setattr(f"{planning.__name__}.{part}", failing)
    assert plan_of(cluster, release=WITH_KUBEADM, belay_kube_version="1.33.7").has_blind_spots == is_blind
