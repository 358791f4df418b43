"""A bug, or input that nobody foresaw, costs the checks that need it and no more."""

import json
import random

import pytest

from plugins.plugin_utils._base.errors import Refusal
from plugins.plugin_utils._guard.judging import judge
from plugins.plugin_utils._installers.kubespray.releases import kubespray_fact
from plugins.plugin_utils._model.check import Check, select
from plugins.plugin_utils._model.finding import Finding, NotApplicable, Severity
from plugins.plugin_utils._model.snapshot.file import load_snapshot
from plugins.plugin_utils._report import as_json, files, text
from plugins.plugin_utils._report.waivers import Waiver
from tests.fake.ansible import FakeAnsible
from tests.fake.encrypted import ENCRYPTING, ONE_KEY, control_plane
from tests.released.samples import saved_snapshots
from tests.unit.scenario import Scenario

# With these, the readers of all families get as far as they can.
ALL_ON = {
    **ENCRYPTING,
    **dict.fromkeys(
        """ipv6_stack kube_oidc_auth kube_pod_security_use_default kubelet_rotate_server_certificates
        kubelet_systemd_hardening kubernetes_audit metallb_enabled metrics_server_enabled
        remove_anonymous_access""".split(),
        True,
    ),
    "cloud_provider": "external",
    "external_cloud_provider": "openstack",
    "http_proxy": "http://127.0.0.1:1",
    "kube_apiserver_enable_admission_plugins": ["PodSecurity"],
}
WRONG = [True, 0, 7, 1.5, "", "text", None, [], [True], [[1]], [{"a": 1}], ["x"], {}, {"a": [1]}, {"enabled": "x"}]
AT_ONCE = 12


@pytest.fixture
def cluster(tmp_path):
    return control_plane(tmp_path, 1)


def preflight(cluster, variables, operation="upgrade"):
    return cluster.judge(operation, belay_checks=["*"], **{"credentials_dir": str(cluster.folder), **variables})


def variables_read(cluster, monkeypatch):
    """Return the names that any reader looks for, and those that the tables of changed variables have."""
    changed = {name: kubespray_fact(name) for name in ("renamed", "shapes")}
    names = {*changed["renamed"], *(name for rule in changed["shapes"] for name in rule["names"].split())}

    class Watched(dict):
        def __contains__(self, name):
            names.add(name)
            return super().__contains__(name)

    variables = FakeAnsible.variables
    with monkeypatch.context() as patch:
        patch.setattr(FakeAnsible, "variables", lambda *arguments: Watched(variables(*arguments)))
        preflight(cluster, ALL_ON)
    return sorted(name for name in names if not name.startswith(("belay_", "ansible_", "inventory_", "group")))


def test_a_list_for_a_switch_costs_one_check(cluster):
    before = {it.id: it.status for it in preflight(cluster, ENCRYPTING).report.outcomes}
    result = preflight(cluster, {**ENCRYPTING, "kubelet_protect_kernel_defaults": [True]})
    assert [it.id for it in result.report.outcomes if it.status != before[it.id]] == ["hardening.kernel_defaults"]
    assert "kubelet_protect_kernel_defaults" in result.reasons["kernel_defaults"]


@pytest.mark.parametrize("seed", [0, *(pytest.param(seed, marks=pytest.mark.exhaustive) for seed in range(1, 16))])
def test_every_variable_survives_values_of_the_wrong_type(cluster, monkeypatch, crashes, tmp_path, seed):
    chance, names = random.Random(seed), variables_read(cluster, monkeypatch)
    assert len(names) > 100
    chance.shuffle(names)
    for start in range(0, len(names), AT_ONCE):
        wrong = {name: chance.choice(WRONG) for name in names[start : start + AT_ONCE]}
        report = preflight(cluster, {**ALL_ON, **wrong}, chance.choice(["cluster", "upgrade"])).report
        # An advisory is listed only where it applies.
        always = {check.id for check in select(["*"], "preflight") if not check.id.startswith("advisory.")}
        assert {*always, "advisory.matched"} <= {outcome.id for outcome in report.outcomes}
        assert len(files.render(tmp_path, report, cluster.run.cluster)) >= 3 and text.render(report)
        assert [crash for crash in crashes() if not any(name in crash for name in wrong)] == [], wrong


@pytest.mark.parametrize(("severities", "status"), [([Severity.ERROR], "failed"), ([], "not_applicable")])
def test_what_a_check_found_counts_although_the_rest_of_it_does_not_apply(severities, status):
    def partly(cluster, run):
        yield from (Finding(severity, "cp1", "Wrong.", [], "Mend it.") for severity in severities)
        raise NotApplicable("there is nothing more to see")

    run = Scenario([ONE_KEY], []).run()
    checks = [Check("a.partly", "", partly, (), (), ("preflight",), (), "", lambda cluster, run: False)]
    assert [it.status for it in judge(run.cluster, run, checks).outcomes] == [status]


def test_what_a_crashing_check_found_first_counts_and_can_be_waived(crashes):
    def crashing(cluster, run):
        yield Finding(Severity.ERROR, "cp1", "Wrong.", [], "Mend it.")
        item = {"metadata": {"namespace": "shop", "name": "web"}}
        yield item["spec"]

    run = Scenario([ONE_KEY], []).run()
    checks = [Check("a.crash", "", crashing, (), (), ("preflight",), (), "", lambda cluster, run: False)]
    report = judge(run.cluster, run, [*checks, *select(["encryption.key_loss"], "preflight")])
    assert [it.status for it in report.outcomes] == ["failed", "passed"] and report.stops_the_run
    assert "KeyError while judging a.crash, over the object shop/web" in report.outcomes[0].reason
    assert json.loads(as_json.render(report))["status"] == "failed"
    assert not judge(run.cluster, run, checks, fail_on="never").stops_the_run
    assert judge(run.cluster, run, checks, waivers=[Waiver("a.crash", "Known.")]).status == "passed"
    assert len(crashes()) == 3


@pytest.mark.parametrize("value", [None, 7, "text", [None], {"cp1": 7}])
@pytest.mark.parametrize("key", ["members", "lost", "census", "kubeadm_config", "hosts_with_etcd_data"])
def test_a_damaged_snapshot_is_refused(tmp_path, key, value):
    select(["*"], "preflight")
    document, path = json.loads(saved_snapshots()[0].content()), tmp_path / "snapshot.json"
    document["control_plane"][key] = value
    path.write_text(json.dumps(document))
    if value is None and key in ("census", "kubeadm_config"):
        assert getattr(load_snapshot(path).cluster, key.replace("census", "etcd_scan")) is None
        return
    with pytest.raises(Refusal, match="is damaged"):
        load_snapshot(path)
