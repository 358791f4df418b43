"""The model of an installer's run, Kubespray's plans, and the ordering checks."""

from dataclasses import replace
from unittest import mock

import pytest
import yaml

from plugins.plugin_utils._analysis.ordering.own_plan import own_plan, own_remedy
from plugins.plugin_utils._analysis.ordering.simulation import simulate
from plugins.plugin_utils._base.versions import parse_version
from plugins.plugin_utils._guard.judging import judge
from plugins.plugin_utils._installers.kubespray import order
from plugins.plugin_utils._installers.kubespray.add_ons import PlannedChart
from plugins.plugin_utils._installers.kubespray.order import KubesprayOrder
from plugins.plugin_utils._installers.kubespray.order_settings import HostSettings, OrderSettings
from plugins.plugin_utils._installers.kubespray.steps import BeforeTheRun
from plugins.plugin_utils._kube.documents import Invalid
from plugins.plugin_utils._kube.node import NOT_READY, UNINITIALIZED, Node, Taint
from plugins.plugin_utils._kube.scheduling import toleration_of
from plugins.plugin_utils._kube.workload import Workload
from plugins.plugin_utils._model.check import select
from plugins.plugin_utils._model.operation import Tags
from tests.fake.ansible import first_install
from tests.lab.serving import pasted

CP1, W1 = HostSettings("cp1", "cp1", control_plane=True, worker=False), HostSettings("w1", "w1")
ALONE = (replace(CP1, worker=True),)
VSPHERE = {"external_cloud": True, "cloud": "vsphere"}
CONTROL_PLANE = Taint("node-role.kubernetes.io/control-plane", "NoSchedule")
LINUX = {"kubernetes.io/os": "linux", CONTROL_PLANE.key: ""}


def judged(release, live=None, hosts=(CP1, W1), **given):
    settings = OrderSettings(parse_version(release), hosts, **given)
    run = first_install({"cp1": {}}, belay_kubespray_version=release)
    run.operation = replace(run.operation, name=settings.operation, tags=settings.tags)
    run.node_taints = lambda: {host.host: host.taints for host in hosts if host.in_run}
    with mock.patch.object(order, "_before_the_run", return_value=live or BeforeTheRun()):
        run.order = KubesprayOrder(run, settings)
    return report_of(run)


def from_inventory(**variables):
    return report_of(first_install({"cp1": {}, "w1": {"node_labels": {"team": "a"}}}, **variables))


def report_of(run):
    return judge(run.cluster, run, select(["ordering.*"], "preflight"))


def only(report, check_id, severity="error"):
    (reported,) = report.findings
    assert (reported.id, reported.finding.severity) == (f"ordering.{check_id}", severity)
    return reported.finding


def is_quiet(report):
    return report.status == "passed" and not report.findings


def running(*names, **options):
    return BeforeTheRun(tuple(Node(name, labels=LINUX) for name in names), **options)


class TestFirstInstall:
    def test_the_approver_is_awaited_before_the_cloud_controller(self):
        finding = only(judged("2.24.0", approver=PlannedChart({"loggingLevel": 2}), **VSPHERE), "deadlock")
        assert finding.evidence == (
            f"kubelet-csr-approver does not tolerate {UNINITIALIZED}, which is on every node that it may use",
            f"the vsphere cloud controller clears {UNINITIALIZED.key}, but is installed only later, "
            "by the step 'external_cloud_controller'",
        )
        values = pasted(finding.fix)["kubelet_csr_approver_values"]
        keys = [toleration["key"].rpartition("/")[2] for toleration in values["tolerations"]]
        assert (keys, values["loggingLevel"]) == (["master", "control-plane", "uninitialized"], 2)
        assert is_quiet(judged("2.24.0", approver=PlannedChart(values), **VSPHERE))
        assert "--skip-tags kubelet-csr-approver\n  --tags kubelet-csr-approver" in finding.fix
        assert "Kubespray 2.28.0 or later" in finding.fix

    @pytest.mark.parametrize(
        ("release", "given"),
        [
            ("2.28.0", VSPHERE),
            ("2.24.0", {}),
            ("2.24.0", {**VSPHERE, "tags": Tags(skipped=("kubelet-csr-approver",))}),
            ("2.24.0", {**VSPHERE, "tags": Tags(("kubelet-csr-approver",))}),
            ("2.24.0", {**VSPHERE, "live": running("cp1", "w1")}),
            ("2.24.0", {"plugin": "cni", "live": BeforeTheRun(cni_on_hosts=True)}),
            ("2.28.0", {"plugin": "flannel", **VSPHERE}),
            ("2.31.0", {"external_cloud": True, "cloud": "hcloud", "cloud_on_host_network": False}),
        ],
    )
    def test_near_misses(self, release, given):
        assert is_quiet(judged(release, approver=PlannedChart(), **given))

    def test_a_list_of_tolerations_replaces_the_charts_own(self):
        approver = PlannedChart({"tolerations": [toleration_of(UNINITIALIZED)]})
        finding = only(judged("2.25.0", hosts=(CP1,), approver=approver, **VSPHERE), "deadlock")
        assert f"does not tolerate {CONTROL_PLANE}" in finding.evidence[0]

    @pytest.mark.parametrize(("release", "plugin"), [("2.22.0", "cni"), ("2.26.1", "cni"), ("2.31.0", "none")])
    def test_no_pod_network(self, release, plugin):
        finding = only(judged(release, approver=PlannedChart(), plugin=plugin), "deadlock")
        assert finding.evidence[-1].endswith(f"provides a pod network: kube_network_plugin is {plugin}")
        assert "install what is missing in between" in finding.fix and "tolerations" not in finding.fix

    def test_a_network_left_to_the_operator_is_no_fault_where_nothing_waits(self):
        report = judged("2.27.0", approver=PlannedChart(), plugin="cni")
        assert {reported.finding.severity for reported in report.findings} == {"info"}
        assert any("kubelet-csr-approver" in reported.finding.subject for reported in report.findings)

    def test_flannel_comes_after_the_approver(self):
        finding = only(judged("2.27.1", approver=PlannedChart(), plugin="flannel"), "deadlock")
        assert "flannel provides a pod network, but is installed only later" in finding.evidence[-1]

    def test_no_release_helps_without_a_controller(self):
        finding = only(judged("2.28.0", approver=PlannedChart(), external_cloud=True, cloud="manual"), "deadlock")
        assert "external_cloud_provider is manual" in finding.evidence[-1] and "Kubespray 2" not in finding.fix

    def test_metallb_on_tainted_workers(self):
        hosts, secret = (CP1, replace(W1, taints=("team=a:NoSchedule",))), {"layer3": {"password": "hunter2"}}
        finding = only(judged("2.25.0", hosts=hosts, metallb=secret), "deadlock")
        assert "hunter2" not in finding.fix
        assert is_quiet(judged("2.25.0", hosts=hosts, metallb=pasted(finding.fix)["metallb_config"]))
        assert is_quiet(judged("2.25.0", hosts=(CP1, replace(W1, taints=("a:PreferNoSchedule",))), metallb={}))

    @pytest.mark.parametrize(("selector", "found"), [("zone", True), ("team", False), ("kubernetes.io/arch", False)])
    def test_a_selector(self, selector, found):
        hosts = (CP1, replace(W1, labels={"team": "a"}))
        report = judged("2.28.0", hosts=hosts, approver=PlannedChart({"nodeSelector": {selector: "a"}}))
        assert report.blocking_ids == ["ordering.deadlock"] * found

    def test_a_cloud_controller_that_needs_the_dns_that_needs_it(self):
        given = {"external_cloud": True, "cloud": "openstack", "nodelocaldns": False}
        finding = only(judged("2.24.0", **given), "never_starts", "warning")
        assert "each waits for the other" in finding.evidence[-1]
        assert is_quiet(judged("2.24.0", dns_tolerations=pasted(finding.fix)["dns_extra_tolerations"], **given))
        assert is_quiet(judged("2.24.0", **{**given, "nodelocaldns": True}))
        assert is_quiet(judged("2.25.0", **given))

    def test_an_unknown_effect(self):
        report = judged("2.28.0", hosts=(CP1, replace(W1, taints=("a=b:NoSchedul",))), approver=PlannedChart())
        assert "Did you mean NoSchedule?" in only(report, "invalid_placement").evidence[0]
        assert report.outcomes[0].status == "unknown"
        assert is_quiet(
            judged("2.28.0", hosts=(CP1, replace(W1, taints=("a=b:NoSchedule", "c-"))), approver=PlannedChart())
        )

    def test_a_toleration_that_the_api_refuses(self):
        report = judged("2.28.0", approver=PlannedChart({"tolerations": {"key": "a"}}))
        assert (
            "kubelet_csr_approver_values: tolerations must be a list" in only(report, "invalid_placement").evidence[0]
        )

    def test_metallb_has_two_variables_for_its_selector(self):
        given = {"metallb_enabled": True, "metallb_controller_nodeselector": {"team": "b"}}
        assert "selector" in only(from_inventory(**given), "deadlock").evidence[0]
        assert is_quiet(from_inventory(**given, metallb_config={"controller": {"nodeselector": {"team": "a"}}}))
        assert is_quiet(from_inventory(metallb_enabled=True))

    def test_settings_that_cannot_be_read_are_no_pass_and_are_not_quoted(self):
        report = from_inventory(metallb_enabled=True, metallb_config=[{"layer3": {"password": "hunter2"}}])
        assert {it.status for it in report.outcomes} == {"unknown"}
        assert not [it for it in report.outcomes if "hunter2" in it.reason or "must be a mapping" not in it.reason]

    def test_a_limit_without_any_node_does_not_print_the_settings(self):
        hosts = (replace(CP1, in_run=False), replace(W1, in_run=False))
        report = judged("2.28.0", running("cp1", "w1"), hosts, metallb={"layer3": {"password": "hunter2"}})
        assert is_quiet(report) and not [it for it in report.outcomes if "hunter2" in str(it.reason)]


class TestLiveCluster:
    def deployment(self, labels, **spec):
        template = {"spec": {"containers": [{"env": [{"name": "ALLOWED_DNS_NAMES", "value": "1"}]}], **spec}}
        source = {"metadata": {"labels": labels}, "spec": {"template": template}, "status": {"readyReplicas": 1}}
        return Workload("Deployment", source)

    def test_the_only_node_is_drained(self):
        metallb = self.deployment(
            {"app": "metallb", "component": "controller"}, nodeSelector={"kubernetes.io/os": "linux"}
        )
        given = {"operation": "upgrade", "metallb": {}, "live": running("cp1", deployments=(metallb,)), "hosts": ALONE}
        finding = only(judged("2.25.0", **given), "deadlock")
        assert finding.fix.startswith("Run the playbook twice")
        for change in (
            {"tags": Tags(skipped=("metallb",))},
            {"tags": Tags(("metallb",))},
            {"drains": False},
            {"operation": "cluster"},
            {"live": running("cp1", "w1", deployments=(metallb,))},
        ):
            assert is_quiet(judged("2.25.0", **{**given, **change})), change

    def test_helm_waits_only_for_a_release_that_changes(self):
        own = [{"key": CONTROL_PLANE.key, "operator": "Equal", "effect": "NoSchedule"}]
        live = running(
            "cp1", deployments=(self.deployment({"helm.sh/chart": "kubelet-csr-approver-1.1.0"}, tolerations=own),)
        )
        assert is_quiet(judged("2.28.0", live, ALONE, operation="upgrade", approver=PlannedChart()))
        only(
            judged("2.28.0", live, ALONE, operation="upgrade", approver=PlannedChart({"providerRegex": "^a"})),
            "deadlock",
        )

    def test_a_node_that_the_run_may_cure(self):
        live = BeforeTheRun((Node("cp1", (NOT_READY,), LINUX),))
        assert is_quiet(judged("2.30.0", live, ALONE, approver=PlannedChart()))

    def test_a_rerun_waits_for_nodes_that_have_no_network(self):
        live = BeforeTheRun((Node("cp1", network=False),))
        assert "waits for nodes" in only(judged("2.30.0", live, plugin="cni"), "deadlock").message
        assert judged("2.29.1", live, plugin="cni").status == "passed"

    def test_the_order_of_a_later_release_is_not_certain(self):
        live = BeforeTheRun((Node("cp1", network=False),))
        assert "not certain" in only(judged("2.32.0", live, plugin="cni"), "deadlock", "warning").message

    def test_a_checkout_that_does_not_wait_has_no_deadlock(self):
        live = BeforeTheRun((Node("cp1", network=False),))
        assert judged("2.31.0", live, plugin="cni", waits_for_ready=False).status == "passed"

    def test_scale_brings_no_cloud_controller(self):
        live = BeforeTheRun((Node("cp1", (UNINITIALIZED,)),))
        finding = only(judged("2.28.0", live, operation="scale", **VSPHERE), "never_starts", "info")
        assert finding.subject == "w1" and "scale.yml installs no controller" in finding.evidence[-1]
        assert is_quiet(judged("2.28.0", running("cp1"), operation="scale", **VSPHERE))

    def test_a_limit_without_the_first_host_installs_no_chart(self):
        hosts = (replace(CP1, in_run=False), W1)
        live = BeforeTheRun((Node("cp1", (UNINITIALIZED,)),))
        assert judged("2.24.0", live, hosts, approver=PlannedChart(), **VSPHERE).status == "passed"


def plan(steps, workloads=(), manifests=(), taints=(str(UNINITIALIZED),), tags=Tags()):  # noqa: B008
    lists = {name: [] for name in "tags join cordon drain uncordon apply wait wait_for_nodes".split()}
    arguments = {
        "nodes": [{"name": "n1", "taints": taints, "labels": {}, "network": False, "cordoned": False}],
        "workloads": [{"installed": False, **workload} for workload in workloads],
        "manifests": manifests,
        "steps": [{"name": f"s{n}", **lists, "taint": {}, "untaint": {}, **step} for n, step in enumerate(steps)],
    }
    return own_plan(arguments, [], tags)


class TestOwnSteps:
    ROLES = ({"name": "cni", "provides": ["network"]}, {"name": "ccm", "clears": [str(UNINITIALIZED)]})

    def manifests(self, *of_ccm):
        def daemon_set(name, *tolerations):
            spec = {"hostNetwork": True, "tolerations": tolerations}
            return {"kind": "DaemonSet", "metadata": {"name": name}, "spec": {"template": {"spec": spec}}}

        documents = [daemon_set("cni", toleration_of(NOT_READY)), {"kind": "Secret"}]
        return [yaml.safe_dump_all(documents), daemon_set("ccm", toleration_of(UNINITIALIZED), *of_ccm)]

    def test_each_lacks_the_others_toleration(self):
        steps = [{"apply": ["cni", "ccm"]}, {"wait_for_nodes": ["all"]}]
        given = plan(steps, self.ROLES, self.manifests())
        found = simulate(given)[0]
        assert (found.step.name, found.chain.root) == ("s1", "cycle")
        added = pasted(own_remedy(given, found))["tolerations"]
        assert simulate(plan(steps, self.ROLES, self.manifests(*added)))[0] is None

    def test_a_need_of_any_name_and_tags(self):
        anywhere = {"host_network": True, "tolerations": [{"operator": "Exists"}]}
        workloads = [
            {"name": "db", "provides": ["storage"], **anywhere},
            {"name": "app", "needs": ["storage"], **anywhere},
        ]
        steps = [{"apply": ["db"], "tags": ["db"]}, {"apply": ["app"], "wait": ["app"]}]
        assert simulate(plan(steps, workloads))[0] is None
        assert simulate(plan(steps, workloads, tags=Tags(skipped=("db",))))[0].chain.root == "skipped"
        assert simulate(plan(steps[::-1], workloads))[0].chain.root == "later"

    @pytest.mark.parametrize(("effect", "ends"), [("NoSchedule", True), ("NoExecute", False)])
    def test_only_no_execute_moves_a_running_pod(self, effect, ends):
        workloads = [{"name": "a", "host_network": True, "tolerations": [toleration_of(NOT_READY)]}]
        steps = [{"apply": ["a"]}, {"taint": {"n1": [f"x:{effect}"]}}, {"wait": ["a"]}]
        assert (simulate(plan(steps, workloads, taints=()))[0] is None) == ends

    @pytest.mark.parametrize(
        ("arguments", "text"),
        [
            ({"taints": ["a:Sometimes"]}, "The effect of the taint a is 'Sometimes'"),
            ({"steps": [{"wait": ["cnn"]}], "workloads": [{"name": "cni"}]}, "Did you mean cni?"),
            ({"steps": [{"drain": ["n2"]}]}, "n2, which is not a node"),
            ({"manifests": ["cni.yaml"]}, "use the file lookup"),
            ({"manifests": ["a: [b"]}, "not valid YAML"),
            ({"workloads": [{"name": "a", "tolerations": [{"operator": "exists"}]}]}, "The workload a: The operator"),
            ({"workloads": [{"name": "a"}, {"name": "a"}]}, "has a twice"),
        ],
    )
    def test_bad_input(self, arguments, text):
        with pytest.raises(Invalid) as refusal:
            plan(**{"steps": [], **arguments})
        assert text in str(refusal.value)


@pytest.mark.parametrize(("group", "expected"), [("etcd", set()), ("calico_rr", {"ordering.deadlock"})])
def test_only_a_route_reflector_gets_its_taint(group, expected):
    """With etcd as a child of k8s_cluster, its host becomes a Node without a taint, and MetalLB can run there."""
    hosts = {"cp1": {}, "w1": {"node_taints": ["a=b:NoSchedule"]}, "other": {}}
    groups = {"kube_control_plane": ["cp1"], "kube_node": ["w1"], group: ["other"], "k8s_cluster": list(hosts)}
    report = report_of(first_install(hosts, groups, metallb_enabled=True))
    assert {it.id for it in report.findings} == expected
