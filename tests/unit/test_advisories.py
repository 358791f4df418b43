"""How advisories are loaded, matched and reported, through the whole guard."""

import json
from unittest import mock

import pytest
import yaml

from plugins.plugin_utils._analysis.advisories import matching
from plugins.plugin_utils._analysis.advisories.database import bundled_advisories, read_file
from plugins.plugin_utils._analysis.advisories.facts import file_question
from plugins.plugin_utils._analysis.advisories.upgrade import advisory_steps
from plugins.plugin_utils._base.errors import Refusal
from plugins.plugin_utils._checks.advisory.known_defects import register_advisories
from plugins.plugin_utils._model.check import all_checks
from plugins.plugin_utils._model.operation import Tags
from plugins.plugin_utils._report import plan
from tests.advisories.situations import run_of
from tests.fake.cluster import KUBEADM, FakeCluster
from tests.fake.installed import InstalledCluster
from tests.fake.result import pasted
from tests.lab.collection import CHECKOUT
from tools.advisories.candidates import DECISIONS, decisions, outcome_of

OWN = {
    "id": "own",
    "releases": [">=2.29.0 <2.31.0"],
    "defect": [{"file": "roles/etcd/tasks/*.yml", "has": "^- name: Old", "lacks": "mended"}],
    "operations": ["cluster", "upgrade", "remove_node", "recover"],
    "when": ["is_on(variables.risky)"],
    "defaults": {"risky": False},
    "severity": "error",
    "message": "It breaks.",
    "set": {"risky": False},
    "source": "https://example.test/1",
}


@pytest.fixture(autouse=True)
def only_bundled_afterwards():
    yield
    register_advisories()


@pytest.fixture
def cluster(tmp_path):
    cluster = FakeCluster(tmp_path)
    cluster.checks = "advisory.own"
    return cluster


@pytest.fixture
def own(tmp_path_factory):
    """A function that writes an advisory to a new folder, and returns the setting that names it."""

    def write(**changes):
        folder = tmp_path_factory.mktemp("advisories")
        advisory = {name: value for name, value in {**OWN, **changes}.items() if value is not None}
        (folder / "own.yml").write_text(yaml.safe_dump({"advisories": [advisory]}, sort_keys=False))
        return {"belay_advisory_dirs": [str(folder)]}

    return write


def ids(result):
    return {outcome.id: outcome.status for outcome in result.report.outcomes}


def test_a_finding_has_its_own_id_the_evidence_and_both_ways_out(cluster, own):
    result = cluster.judge(risky=True, **own())
    finding = result.only("own", "error")
    assert finding.evidence == ("Kubespray 2.30.0 has this defect", "risky is true", "source: https://example.test/1")
    assert "Kubespray 2.31.0" in finding.fix and result.report.blocking_ids == ["advisory.own"]
    assert cluster.judge(**pasted(finding.fix), **own()).is_clean()
    assert cluster.judge(release="2.31.0", risky=True, **own()).is_clean()


def test_one_on_request_is_a_finding_only_if_it_is_named(cluster, own):
    setting, cluster.checks = own(severity="info", on_request=True), "advisory.*"
    assert cluster.judge(risky=True, **setting).is_clean()
    cluster.checks = "advisory.own"
    assert cluster.judge(risky=True, **setting).only("own", "info")
    with pytest.raises(Refusal, match="on_request goes only with the severity info"):
        cluster.judge(**own(on_request=True))


def test_one_on_request_has_its_files_read_only_where_they_can_matter(cluster, own):
    setting = own(severity="info", on_request=True, when=['files."/etc/motd".exists'], defaults=None)
    cluster.write("cp1", "/etc/motd", "Hello")
    cluster.checks, path = "advisory.*", cluster.folder / "snapshot.json"
    cluster.judge("upgrade", **setting)
    assert file_question("/etc/motd") not in cluster.run.cluster.answers.get("cp1", {})
    cluster.judge("upgrade", is_planned=True, **setting)
    assert "advisory.own" in [one.id for one in cluster.guarded.plan.advisories]
    cluster.judge(belay_save_snapshot=str(path), **setting)
    path.write_text(cluster.guarded.snapshot())
    cluster.checks = "advisory.own"
    cluster.judge(**setting).only("own", "info")
    cluster.judge(belay_from_snapshot=str(path), **setting).only("own", "info")


def test_those_that_do_not_apply_are_not_listed(cluster):
    cluster.checks = "advisory.*"
    assert ids(cluster.judge()) == {"advisory.matched": "passed", "advisory.pinned_component": "passed"}


def test_a_waiver_names_one_advisory(cluster):
    cluster.checks = "advisory.*"
    waivers = [{"id": "advisory.cilium_cannot_write_cni_folder", "reason": "We own the folder."}]
    assert cluster.judge(kube_network_plugin="cilium").report.status == "failed"
    assert cluster.judge(kube_network_plugin="cilium", belay_waivers=waivers).report.status == "passed"
    with pytest.raises(Refusal, match=r"Did you mean advisory\.cilium_cannot_write_cni_folder"):
        cluster.judge(belay_waivers=[{"id": "advisory.cilium_cannot_write_cni_foldr", "reason": "x"}])


@pytest.mark.parametrize(
    ("release", "tasks", "fires"),
    [
        ("2.30.0", "- name: Old\n", True),
        ("2.30.0", "- name: Old\n  when: mended\n", False),
        ("2.31.0", "- name: Old\n", True),
        ("2.32.0", "- name: Old\n", True),
        ("2.30.0", None, False),
    ],
)
def test_the_files_of_a_checkout_outrank_its_release(cluster, own, release, tasks, fires):
    cluster.write("fork", "galaxy.yml", {"version": release})
    cluster.write("fork", "roles/kubespray_defaults/defaults/main.yml", {"kube_version": "1.34.3"})
    if tasks:
        cluster.write("fork", "roles/etcd/tasks/main.yml", tasks)
    result = cluster.judge(release=cluster.folder / "fork", risky=True, **own())
    assert result.found == ({("own", "error")} if fires else set())
    if fires and release != "2.30.0":
        assert "Or use Kubespray" not in result.findings[0].fix


def test_a_release_that_is_not_known_gets_a_warning_at_most(cluster, own):
    finding = cluster.judge(release="2.32.0", risky=True, **own(releases=[">=2.29.0"])).only("own", "warning")
    assert "This is not certain" in finding.message


def test_tags_that_leave_the_tasks_out(cluster, own):
    etcd, apps = Tags(only=("etcd",)), Tags(only=("apps",))
    cluster.judge(tags=etcd, risky=True, **own(tags=["etcd"])).only("own", "error")
    assert cluster.judge(tags=apps, risky=True, **own(tags=["etcd"])).is_clean()
    cluster.judge(tags=apps, risky=True, **own()).only("own", "warning")


def test_each_host_has_its_own_variables_and_those_outside_the_limit_do_not_count(cluster, own):
    cluster.hosts["w1"]["risky"] = cluster.hosts["w2"]["risky"] = cluster.hosts["cp1"]["risky"] = True
    settings = own(each_host="kube_node")
    assert cluster.judge(**settings).only("own", "error").subject == "w1, w2"
    assert cluster.judge(limit=["cp1", "w2"], **settings).only("own", "error").subject == "w2"


def test_a_defect_of_the_whole_cluster_does_not_stop_a_run_on_workers(tmp_path, own):
    cluster = InstalledCluster(tmp_path)
    cluster.checks, central = "advisory.own", own(operations=["cluster", "upgrade"])
    cluster.judge(limit=["cp1"], risky=True, **central).only("own", "error")
    assert "--limit leaves out" in cluster.judge(limit=["w1"], risky=True, **central).only("own", "warning").message
    cluster.judge(limit=["w1"], risky=True, **own(operations=["upgrade", "scale"])).only("own", "error")


def test_an_error_that_is_not_certain_is_a_warning(cluster, own):
    settings = {"risky": True, **own(error_when="variables.sure")}
    cluster.judge(sure=True, **settings).only("own", "error")
    cluster.judge(sure=False, **settings).only("own", "warning")
    cluster.judge(sure="{{ nowhere }}", **settings).only("own", "warning")


def test_a_defect_that_cannot_be_looked_for_is_unknown(cluster, own):
    settings = own(releases=None)
    assert cluster.judge(risky=True, **settings).unknown == {"matched"}
    assert cluster.judge(risky=False, **settings).is_clean()
    assert cluster.judge(risky=True, **own(releases=None, severity="info")).is_clean()


def test_a_default_that_is_made_of_a_setting_shares_its_doubt_and_its_secrecy(cluster, own):
    cluster.write("fork", "galaxy.yml", {"version": "2.30.0"})
    defaults = {"kube_version": "1.34.3", "risky": "{{ mirror }}"}
    cluster.write("fork", "roles/kubespray_defaults/defaults/main.yml", defaults)
    settings = {"release": cluster.folder / "fork", **own(defect=None, when="variables.risky")}
    assert cluster.judge(mirror="{{ nowhere }}", **settings).unknown == {"matched"}
    assert "hunter2" not in str(cluster.judge(mirror="x{{ vault }}", vault="hunter2", **settings).only("own", "error"))


def test_files_as_editors_leave_them(cluster, tmp_path_factory):
    folder, text = tmp_path_factory.mktemp("advisories"), yaml.safe_dump({"advisories": [OWN]})
    (folder / "own.YAML").write_bytes(text.replace("\n", "\r\n").encode("utf-8-sig"))
    (folder / "._own.yml").write_bytes(b"\0\5\26\7")
    cluster.judge(risky=True, belay_advisory_dirs=[str(folder)]).only("own", "error")


def test_no_advisory_stops_a_recovery_or_the_removal_of_a_lost_host(tmp_path, own):
    cluster = InstalledCluster(tmp_path)
    cluster.checks, settings = "advisory.own", {"risky": True, **own()}
    cluster.judge("remove_node", removed=["w1"], **settings).only("own", "error")
    cluster.judge("remove_node", removed=["w1"], belay_lost_hosts=["w1"], **settings).only("own", "warning")
    cluster.judge("recover", **settings).only("own", "warning")


def test_a_variable_that_cannot_be_resolved_is_one_line_however_many_advisories_read_it(cluster):
    cluster.checks = "advisory.*"
    result = cluster.judge(kube_network_plugin="{{ nowhere }}")
    assert result.findings == [] and ids(result).keys() == {"advisory.matched", "advisory.pinned_component"}
    (reason,) = result.reasons["matched"].split("\n")
    assert "kube_network_plugin cannot be resolved" in reason


def test_a_false_condition_outweighs_one_that_is_not_known(cluster, own):
    settings = own(when=["is_on(variables.risky)", "length(groups.kube_node) > `2`"])
    assert cluster.judge(risky="{{ nowhere }}", **settings).is_clean()
    cluster.add_host("w3", "kube_node")
    assert cluster.judge(risky="{{ nowhere }}", **settings).unknown == {"matched"}


def test_no_secret_is_in_the_evidence(cluster, own):
    settings = own(when=["variables.risky && variables.db_password"], defaults=None)
    finding = cluster.judge(risky="x{{ vault }}", vault="hunter2", db_password="hunter2", **settings).only(
        "own", "error"
    )
    assert "hunter2" not in str(finding)


def test_without_a_release_or_jmespath_it_is_not_applicable(cluster):
    cluster.checks = "advisory.*"
    assert set(ids(cluster.judge(release=None, kube_network_plugin="cilium")).values()) == {"not_applicable"}
    with mock.patch.object(matching, "HAS_JMESPATH", False):
        assert set(ids(cluster.judge(kube_network_plugin="cilium")).values()) == {"not_applicable"}
    assert ids(cluster.judge(release=KUBEADM))["advisory.matched"] == "passed"


def test_a_snapshot_is_matched_unless_it_is_from_before_there_were_advisories(cluster):
    cluster.checks, path = "advisory.*", cluster.folder / "snapshot.json"
    cluster.judge(belay_save_snapshot=str(path))
    path.write_text(cluster.guarded.snapshot())
    replayed = {"belay_from_snapshot": str(path), "kube_network_plugin": "cilium"}
    cluster.judge(**replayed).only("cilium_cannot_write_cni_folder", "error")
    document = json.loads(path.read_text())
    del document["cluster"]["machines"]
    path.write_text(json.dumps(document))
    assert set(ids(cluster.judge(**replayed)).values()) == {"not_applicable"}


def test_cilium_s_objects_are_read_from_the_api(tmp_path):
    cluster = InstalledCluster(tmp_path, "1.31.4")
    cluster.checks, settings = "advisory.cilium_objects*", {"release": "2.28.1", "kube_network_plugin": "cilium"}
    metadata = {"namespace": "kube-system", "labels": {"k8s-app": "cilium"}}
    daemon = cluster.put(
        "/apis/apps/v1/daemonsets", "cilium", metadata, spec={"template": {"spec": {"containers": []}}}
    )
    cluster.judge(**settings).only("cilium_objects_not_adopted_by_helm", "error")
    daemon["metadata"]["labels"]["app.kubernetes.io/managed-by"] = "Helm"
    assert cluster.judge(**settings).is_clean()
    cluster.objects = None
    assert cluster.judge(**settings).unknown == {"matched"}


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({"sevrity": "error"}, r"own.yml:\d+: 'sevrity' is an unknown field. Did you mean severity"),
        ({"message": None}, r"own.yml:2: an advisory needs the field message"),
        ({"id": "Own-1"}, r"own.yml:2: the id is 'Own-1'"),
        ({"id": "cilium_cannot_write_cni_folder"}, r"own.yml:2: the id .* is taken, by .*kubespray-reports.yml:\d+"),
        ({"releases": ["2.29-2.30"]}, r"own.yml:3: '2.29-2.30' is not a range"),
        ({"releases": [">=2.30 <2.29"]}, r"own.yml:3: .* is not a range"),
        ({"releases": 2.3}, r"own.yml:3: releases must be a text"),
        ({"operations": ["install"]}, r"operations has 'install', but takes only cluster"),
        ({"severity": "fatal"}, r"severity must be one of"),
        ({"defect": [{"file": "../../etc/passwd"}]}, r"own.yml:6: file must be a path within the checkout"),
        ({"defect": [{"file": "a", "has": "("}]}, r"own.yml:7: has is no regular expression"),
        ({"defect": ["a"]}, r"own.yml:6: this must be a mapping"),
        ({"when": ["variables.a =="]}, r"own.yml:2\) is not JMESPath, at character"),
        ({"when": ["varables.a"]}, r"Did you mean variables"),
        ({"when": ["host.name"]}, r"names 'host'"),
        ({"when": ["now.kubernets"]}, r"no field of now. Did you mean kubernetes"),
        ({"when": ["!variables.a"]}, r"Write !\(a.b\)"),
        ({"when": ["contains(keys(variables), 'a')"]}, r"takes variables as a whole"),
        ({"when": ["version_in(now.etcd, '3.5')"]}, r"gives version_in a bad argument"),
        ({"when": None, "releases": None, "defect": None}, r"would meet every run"),
        ({"set": None, "defect": None, "releases": [">=2.29"]}, r"needs a way out"),
    ],
)
def test_a_bad_advisory_is_refused_with_its_position_before_any_host_is_read(cluster, own, changes, expected):
    with pytest.raises(Refusal, match=expected):
        cluster.judge(**own(**changes))
    assert not cluster.module_runs


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (b"advisories:\n  - id: a\n   x: [", r"own.yml:3: this is not YAML"),
        (b"", r"own.yml:1: the file is empty"),
        (b"advisories: []\nformat: 2\n", r"own.yml:2: the format is 2"),
        (b"- id: a\n", r"own.yml:1: this must be a mapping"),
        (b"advisories: {id: a}\n", r"own.yml:1: advisories must be a list"),
        (b"advisories:\n  - id: a\n    id: b\n", r"own.yml:3: id is given twice"),
        (b"advisories: \xff\n", r"own.yml: this is not YAML"),
    ],
)
def test_a_bad_file_is_refused_with_its_position(tmp_path, content, expected):
    (tmp_path / "own.yml").write_bytes(content)
    with pytest.raises(Refusal, match=expected):
        read_file(tmp_path / "own.yml")


def test_a_folder_that_is_not_there(cluster):
    with pytest.raises(Refusal, match="belay_advisory_dirs names /nonexistent, which is not a folder"):
        cluster.judge(belay_advisory_dirs=["/nonexistent"])


@pytest.mark.parametrize(
    ("pinned", "expected"),
    [
        ({"calico_version": "3.31.2"}, ["written for 3.30"]),
        ({"calico_version": "3.28.1"}, ["written for 3.30", "does not support on Kubernetes 1.34"]),
        ({"calico_version": "3.30.2"}, []),
        ({"calico_version": "3.28.1", "kube_network_plugin": "flannel"}, []),
        ({"containerd_version": "2.0.5"}, ["written for 2.2", "does not support"]),
        ({"containerd_version": "2.0.6"}, ["written for 2.2"]),
        ({"containerd_version": "2.2.0"}, []),
        ({"container_manager": "crio", "crio_version": "1.33.5"}, ["does not support"]),
        ({"container_manager": "crio", "crio_version": "1.34.1"}, []),
        ({"metallb_enabled": True, "metallb_version": "0.14.9"}, ["written for 0.13"]),
        ({"metallb_version": "0.14.9"}, []),
        ({"kube_network_plugin": "cilium", "cilium_version": "1.17.3"}, ["written for 1.18", "does not support"]),
        ({"kube_network_plugin": "cilium", "cilium_version": "1.19.3"}, ["written for 1.18"]),
        ({"kube_network_plugin": "kube-ovn", "kube_ovn_version": "1.10.7"}, ["written for 1.12", "does not support"]),
        ({"kube_network_plugin": "kube-ovn", "kube_ovn_version": "1.14.1"}, ["written for 1.12"]),
        ({"cert_manager_enabled": True, "cert_manager_version": "1.15.5"}, ["does not support"]),
        ({"cert_manager_enabled": True, "cert_manager_version": "1.15.3"}, []),
    ],
)
def test_a_pinned_component(cluster, pinned, expected):
    cluster.checks = "advisory.pinned_component"
    findings = cluster.judge(**pinned).findings
    assert len(findings) == len(expected) and {finding.severity for finding in findings} <= {"warning"}
    assert all(words in finding.message for words, finding in zip(expected, findings))


def test_a_fork_s_own_default_is_what_its_templates_were_written_for(cluster):
    cluster.checks = "advisory.pinned_component"
    cluster.write("fork", "galaxy.yml", {"version": "2.30.0"})
    defaults = {"calico_version": "{{ calico_versions[0] }}", "calico_versions": ["3.31.2"]}
    cluster.write("fork", "roles/kubespray_defaults/defaults/main.yml", defaults)
    assert cluster.judge(release=cluster.folder / "fork", calico_version="3.31.1").is_clean()
    finding = cluster.judge(release=cluster.folder / "fork", calico_version="3.30.6").only(
        "pinned_component", "warning"
    )
    assert "written for 3.31" in finding.message


def steps(**case):
    run = run_of({"operation": "upgrade", **case})
    return {step.id.partition(".")[2]: step.outcome for step in advisory_steps(run.cluster, run)}


def test_an_upgrade_leaves_some_advisories_behind_and_meets_others():
    tiers, etcd = "calico_controllers_cannot_read_tiers", "etcd_loses_transactions_when_killed"
    assert steps(release="2.27.0", now={"kubernetes": "1.30.4", "calico": "3.28.1"})[tiers] == "met"
    found = steps(release="2.28.1", now={"kubernetes": "1.31.4", "calico": "3.29.1", "etcd": "3.5.2"})
    assert found[tiers] == found[etcd] == "left behind"
    assert not {tiers, etcd} & steps(release="2.28.1", now={"kubernetes": "1.31.4", "calico": "3.28.1"}).keys()
    assert tiers not in steps(release="2.29.1", now={"kubernetes": "1.32.8", "calico": "3.29.5"})


def test_the_plan_of_an_upgrade_names_them(tmp_path):
    cluster, tiers = InstalledCluster(tmp_path, "1.31.4"), "advisory.calico_controllers_cannot_read_tiers"
    cluster.checks = "advisory.*"
    for release, outcome in (("2.27.1", "met"), ("2.28.1", "left behind")):
        cluster.judge(release=release, is_planned=True)
        listed = json.loads(plan.as_json(cluster.guarded.plan))["advisories"]
        assert [one["outcome"] for one in listed if one["id"] == tiers] == [outcome]
        assert tiers in "".join(block for block, _tone in plan.as_text(cluster.guarded.plan))


def test_each_decision_is_made_once_and_names_what_exists():
    keys = [
        key.value
        for path in DECISIONS.glob("*.yml")
        for key, _ in yaml.compose(path.read_bytes(), yaml.CBaseLoader).value
    ]
    assert sorted(key for key in set(keys) if keys.count(key) > 1) == []
    names = {"advisory": {one.name for one in bundled_advisories()}, "check": {one.id for one in all_checks()}}
    for key, decision in decisions().items():
        outcome = outcome_of(decision)
        assert decision[outcome] in names[outcome] if outcome in names else decision[outcome].strip(), key
        if outcome == "check":
            path, *_classes, name = decision["test"].partition("[")[0].split("::")
            assert f"def {name}(" in (CHECKOUT / path).read_text(), key


def test_a_reset_meets_advisories_without_a_host_being_read(cluster, own):
    result = cluster.judge("reset", risky=True, **own(operations=["reset"]))
    assert result.only("own", "error") and not result.report.stops_the_run and not cluster.module_runs
    for needs_a_host in ("length(nodes)", "host.is_new", 'files."/etc/motd".exists'):
        advisory = own(operations=["reset"], each_host="all", when=[needs_a_host], defaults=None)
        assert cluster.judge("reset", belay_checks=["advisory.own", "advisory.matched"], **advisory).is_clean()


def test_a_file_of_a_host_needs_its_whole_path(cluster, own):
    with pytest.raises(Refusal, match="files takes a whole path"):
        cluster.judge(**own(when=["files.motd.exists"]))
