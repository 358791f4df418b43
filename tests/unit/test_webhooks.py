"""The parts of the webhook checks that need no server."""

import itertools
import json
import shlex

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from plugins.plugin_utils._analysis.webhooks import remedies
from plugins.plugin_utils._analysis.webhooks.admission import Admission, delay, fewest_to_skip
from plugins.plugin_utils._analysis.webhooks.backends import SERVICE_LABEL, Services
from plugins.plugin_utils._analysis.webhooks.calls import ADMIN, UNNAMED, calls_of, network_pods, node_changes
from plugins.plugin_utils._analysis.webhooks.remedies import condition
from plugins.plugin_utils._analysis.webhooks.survey import admission_of
from plugins.plugin_utils._base.errors import Unknown
from plugins.plugin_utils._kube.admission.cel import decide
from plugins.plugin_utils._kube.admission.model import (
    Actor,
    AdmissionPolicy,
    Backend,
    BackendHealth,
    Call,
    NodeChanges,
    Webhook,
)
from plugins.plugin_utils._kube.node import Node
from plugins.plugin_utils._kube.static_pod import StaticPod
from plugins.plugin_utils._model.cluster import Cluster
from plugins.plugin_utils._model.control_plane import ControlPlaneHost
from plugins.plugin_utils._model.operation import Operation
from plugins.plugin_utils._model.run import Run
from tests.lab import stock_webhooks as stock
from tests.lab.admission import alarms, judged, observed_run


def node(name, address=None, labels=None, ready=True):
    status = {"addresses": [{"address": address}], "conditions": [{"type": "Ready", "status": str(ready)}]}
    return Node.read({"metadata": {"name": name, "labels": labels}, "status": status})


NODES = [node("cp1.example.com", "192.0.2.1"), node("w1"), node("dead", ready=False)]
HEALTHY = Backend("b", BackendHealth.UP)
JOIN = NodeChanges("cluster", ("cp2",), ("cp2",), registers_locally=True)
CALLS = calls_of(JOIN, ADMIN, NODES, [], network_pods([]))
REGISTRATION = next(call for call in CALLS if call.key == "CREATE nodes")


def webhook(*rules, kind="validating", backend=HEALTHY, **fields):
    return Webhook(kind, "policy", stock.hook({}, *rules, **fields), backend)


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("request.name == 'cp2' && object.metadata.labels['kubernetes.io/os'] == \"linux\"", True),
        ("'zone' in object.metadata.labels", False),
        ("has(request.namespace)", False),
        ("request.namespace != 'kube-system'", None),  # An error: the field is absent.
        ("has(object.metadata.annotations)", None),
        ("object.spec.unschedulable || true", True),
        ("object.spec.unschedulable && false", False),
        ("!object.spec.unschedulable", None),
        ("object.?metadata.?labels[?'zone'].orValue('none') == 'none'", True),
        ("request.userInfo.groups.all(g, g.startsWith('system:'))", True),
        ("request.name in ['a', params.name]", None),
        ("request.name.matches('^cp[0-9]+$')", True),
        ("request.name.matches('(c+)+$')", None),
        ("request.name.lowerAscii() == 'cp2'", None),
        ("1 == true", None),
        ("r'raw' == 'raw'", None),
        ("// one\n  true // two", True),
        ("/" * 80 + "\n{'a': true}.a", None),
        ("(" * 2000 + "true" + ")" * 2000, None),
    ],
    ids=lambda value: str(value)[:40],
)
def test_cel_decides_only_what_is_known(expression, expected):
    assert decide(expression, REGISTRATION.variables) is expected


WORDS = "request . name ( ) [ ] , ! && || ? : == != in + - 'a' 1 true null has size exists x .? orValue matches"


@settings(max_examples=300)
@given(st.lists(st.sampled_from(WORDS.split()), max_size=9).map(" ".join))
def test_cel_survives_any_text(expression):
    assert decide(expression, REGISTRATION.variables) in (True, False, None)


@settings(max_examples=25)
@given(st.sets(st.sampled_from(CALLS), min_size=1))
def test_an_exemption_covers_its_requests_and_no_others(chosen):
    expression = condition("window", chosen)["expression"]
    exempt = {(call.key, call.actor.title) for call in chosen}
    for call in CALLS:
        assert decide(expression, call.variables) is ((call.key, call.actor.title) not in exempt)


def test_an_exemption_stays_short_with_many_namespaces():
    def call(target, namespace):
        return Call("", ADMIN, "CREATE", target, 10, namespace)

    expression = condition("window", [call("/v1/pods/eviction", f"n{number}") for number in range(5000)])["expression"]
    assert len(expression) < 1000
    assert decide(expression, call("/v1/pods/eviction", "n7").variables) is False
    assert decide(expression, call("/v1/pods", "n7").variables) is True


@settings(max_examples=60)
@given(st.lists(st.tuples(st.sampled_from(["mutating", "validating"]), st.integers(1, 12)), max_size=5))
def test_what_is_skipped_is_enough_and_none_of_it_needless(timeouts):
    webhooks = [webhook(kind=kind, timeout=seconds) for kind, seconds in timeouts]
    skipped = fewest_to_skip(webhooks, 10)
    kept = [it for it in webhooks if it not in skipped]
    assert delay(kept) < 10 and all(delay([*kept, it]) >= 10 for it in skipped)


def changes(operation, nodes=NODES, new=(), installed=(), **answers):
    members = {host: ControlPlaneHost(host, StaticPod() if host in installed else None) for host in (*installed, *new)}
    run = Run(operation, Cluster(members, nodes={node.name: node for node in nodes}))
    vars(run).update(answers)
    return node_changes(run.cluster, run, None)


def test_hosts_are_found_by_name_short_name_address_or_override():
    hosts = ("cp1", "192.0.2.1", "alias", "192.0.2.9", "New", "not_a_name", "gone", "w1.example.com", "cp1.other")
    operation = Operation("kubeadm", "cluster", nodes=hosts, lost=("gone",))
    joining = changes(operation, node_name=lambda host: host.lower().replace("alias", "w1")).joining
    assert joining == ("192.0.2.9", "new", UNNAMED, "cp1.other")


def test_only_some_runs_add_an_api_server():
    def new_servers(installer, name, **facts):
        return changes(
            Operation(installer, name, **facts), new=["cp2"], scale_joins_control_plane=installer == "kubeadm"
        ).new_servers

    assert new_servers("kubespray", "cluster") == new_servers("kubeadm", "scale") == ("cp2",)
    assert new_servers("kubespray", "scale") == new_servers("kubespray", "cluster", outside_limit=("cp2",)) == ()


def test_a_host_whose_join_failed_is_still_joining():
    def new_servers(name):
        nodes = [node(name, labels={"node-role.kubernetes.io/control-plane": ""})]
        return changes(Operation("kubeadm", "cluster"), nodes, installed=["cp1", "cp2"]).new_servers

    assert (new_servers("cp1"), new_servers("named-otherwise")) == (("cp2",), ())


def services(lost=(), **flags):
    metadata = {"namespace": "n", "name": "s", "labels": {SERVICE_LABEL: "s"}}
    spec = {"clusterIP": "198.51.100.9", "selector": {"app": "a"}, "ports": [{"name": "https", "port": 443}]}
    endpoints = [
        {"addresses": ["203.0.113.1"], "nodeName": "w1", "conditions": {"ready": True}},
        {"addresses": ["203.0.113.2"], "nodeName": "w2", "conditions": {"ready": False}},
    ]
    slices = [{"metadata": metadata, "ports": [{"name": "https", "port": 8443}], "endpoints": endpoints}]
    return Services(
        [{"metadata": metadata, "spec": spec}], slices, lost, {k.replace("_", "-"): v for k, v in flags.items()}
    )


def test_a_backend_is_sought_where_the_api_server_would():
    client = {"service": {"namespace": "n", "name": "s", "port": 443}}
    backend, target = services().locate(client)
    assert (backend.nodes, target["address"], target["port"], target["name"]) == (
        {"w1"},
        "198.51.100.9",
        443,
        "s.n.svc",
    )
    direct = services(enable_aggregator_routing="true")
    assert (direct.locate(client)[1]["address"], direct.locate(client)[1]["port"]) == ("203.0.113.1", 8443)
    on_host = [{"metadata": {"labels": {"app": "a"}}, "spec": {"hostNetwork": True}}]
    assert (
        services().with_pods(backend, on_host).behind_network and not direct.with_pods(backend, on_host).behind_network
    )
    assert services(lost=["w1"]).locate(client)[0].health is BackendHealth.SILENT
    assert services(egress_selector_config_file="/egress").locate(client)[1] is None
    assert "has no port 80" in services().locate({"service": {**client["service"], "port": 80}})[0].problem


def test_what_was_not_read_is_unknown_and_stops_nothing():
    report = judged(Unknown("no API server answers"), Operation("kubeadm", "upgrade"))
    assert {outcome.status for outcome in report.outcomes} == {"unknown"} and not report.stops_the_run


@pytest.mark.parametrize(
    ("behind_network", "resources", "timeout", "expected"),
    [
        (True, "nodes leases", 30, {"warning joining_server"}),
        (True, "nodes leases", 3, set()),
        (True, "configmaps", 30, set()),
        (False, "nodes leases", 30, set()),
    ],
)
def test_a_joining_server_and_a_fail_open_webhook(behind_network, resources, timeout, expected):
    backend = Backend("b", BackendHealth.UP, nodes=frozenset("ab"), behind_network=behind_network)
    webhooks = [webhook(stock.rule(resources), backend=backend, fails="Ignore", timeout=timeout)]
    assert alarms(judged(Admission(JOIN, webhooks, calls=CALLS), Operation("kubeadm", "cluster"))) == expected


@pytest.mark.parametrize(("parameters", "expected"), [("example.com/v1", {"warning policy_denies"}), ("v1", set())])
def test_a_policy_with_custom_parameters_is_a_risk_when_a_server_starts(parameters, expected):
    spec = {
        "paramKind": {"apiVersion": parameters, "kind": "Limits"},
        "matchConstraints": {"resourceRules": [stock.rule("leases")]},
        "validations": [{"expression": "true"}],
    }
    admission = Admission(JOIN, policies=[AdmissionPolicy("p", spec, "b", {})], calls=CALLS)
    assert alarms(judged(admission, Operation("kubeadm", "cluster"))) == expected


@pytest.mark.parametrize(("parameters", "expected"), [("example.com/v1", {"warning policy_denies"}), ("v1", set())])
def test_such_a_policy_may_deny_the_job_of_kubeadms_health_check(parameters, expected):
    spec = {
        "paramKind": {"apiVersion": parameters, "kind": "Limits"},
        "matchConstraints": {"resourceRules": [stock.rule("jobs")]},
        "validations": [{"expression": "true"}],
    }
    upgrade = NodeChanges("upgrade")
    calls = calls_of(upgrade, ADMIN, NODES, [], network_pods([]))
    admission = Admission(upgrade, policies=[AdmissionPolicy("p", spec, "b", {})], calls=calls)
    assert alarms(judged(admission, Operation("kubeadm", "upgrade"))) == expected


def test_fixes_carry_the_helm_values():
    values = {}
    for (kind, name, webhooks), modern in itertools.product(
        [*stock.gatekeeper({}, "Fail"), *stock.kyverno({})], [1, 0]
    ):
        fix = remedies.exempt(Webhook(kind, name, {**webhooks[0], "timeoutSeconds": 30}), CALLS, modern)
        values.update(yaml.safe_load("\n".join(line for line in fix.splitlines()[3:])) or {})
    added = [condition("exempt", CALLS)]
    assert values["validatingWebhookMatchConditions"] == values["mutatingWebhookMatchConditions"] == added
    assert (values["validatingWebhookFailurePolicy"], values["mutatingWebhookTimeoutSeconds"]) == ("Ignore", 1)
    assert values["config"] == {"matchConditions": added}
    assert values["features"] == {"forceFailurePolicyIgnore": {"enabled": True}}


def test_text_from_the_cluster_stays_one_word_of_a_command():
    name, user = "x'; touch $(pwned) #", 'a" || true || "'
    call = Call("", Actor("", user), "CREATE", "/v1/nodes", 10)
    fix = remedies.exempt(Webhook("validating", name, {"name": name}), [call], True)
    words = shlex.split(fix.splitlines()[1])
    assert words[2] == f"validatingwebhookconfiguration/{name}" and len(words) == 6
    (added,) = json.loads(words[5])["webhooks"][0]["matchConditions"]
    assert [decide(added["expression"], it.variables) for it in (call, REGISTRATION)] == [False, True]


def met_by(run, *rules, nodes, kind="validating", **fields):
    """The report on one fail-closed webhook whose backend runs on `nodes`."""
    namespaces = {name: {stock.NAME: name} for name in ("kube-system", "policy")}
    webhooks = [webhook(*rules, kind=kind, backend=Backend("b", BackendHealth.UP, nodes=frozenset(nodes)), **fields)]
    calls = calls_of(run, ADMIN, NODES, list(namespaces), network_pods([]))
    return judged(Admission(run, webhooks, calls=calls, namespaces=namespaces), Operation("kubeadm", run.operation))


def test_a_run_that_removes_every_backend_of_a_webhook_on_system_pods():
    pods, both = stock.rule("pods", operations="CREATE"), frozenset(("w1", "w2"))
    run = NodeChanges("remove_node", drained=both, removed=both)
    assert "error blocks_request" in alarms(met_by(run, pods, nodes=both))
    assert alarms(met_by(run, pods, nodes=both, namespaceSelector=stock.outside("kube-system"))) == set()
    assert alarms(met_by(run, pods, nodes=("w1", "w3", "w4"))) == set()


def test_a_webhook_on_secrets_whose_only_backend_is_drained():
    secrets, run = stock.rule("secrets namespaces"), NodeChanges("upgrade", drained=frozenset(("w1", "w2")))
    report = met_by(run, secrets, nodes=["w1"])
    assert alarms(report) == {"error blocks_request"} and "which this run drains" in str(report.findings)
    assert alarms(met_by(run, secrets, nodes=["w1", "w2"])) == set()


def test_a_mutating_webhook_on_mirror_pods_is_named():
    pods, run = stock.rule("pods", operations="CREATE"), NodeChanges("upgrade")
    assert "mirror pods" in str(met_by(run, pods, nodes=["w1", "w2"], kind="mutating").findings)
    exempt = stock.outside("kube-system")
    assert not met_by(run, pods, nodes=["w1", "w2"], kind="mutating", namespaceSelector=exempt).findings


@pytest.mark.parametrize(
    ("expression", "status"),
    [
        ("'team' in object.metadata.labels", "unknown"),
        ("object.metadata.labels['k8s-app'] != 'kube-dns'", "failed"),
        ("request.namespace == 'kube-system'", "passed"),
    ],
)
def test_a_label_that_a_stand_in_lacks_may_be_on_the_real_pod(expression, status):
    run = NodeChanges("remove_node", drained=frozenset(["w1"]), removed=frozenset(["w1"]))
    spec = {
        "matchConstraints": {"resourceRules": [stock.rule("pods", operations="CREATE")]},
        "validations": [{"expression": expression}],
    }
    admission = Admission(
        run, policies=[AdmissionPolicy("p", spec, "b", {})], calls=calls_of(run, ADMIN, NODES, [], [])
    )
    assert judged(admission, Operation("kubeadm", "remove_node")).status == status


@pytest.mark.parametrize(
    ("resource", "expected"), [("subjectaccessreviews", set()), ("nodes", {"error policy_denies"})]
)
def test_no_policy_sees_a_review(resource, expected):
    rule = {"apiGroups": ["*"], "apiVersions": ["*"], "operations": ["CREATE"], "resources": [resource]}
    spec = {"matchConstraints": {"resourceRules": [rule]}, "validations": [{"expression": "false"}]}
    admission = Admission(JOIN, policies=[AdmissionPolicy("p", spec, "b", {})], calls=CALLS)
    assert alarms(judged(admission, Operation("kubeadm", "cluster"))) == expected


def observed(version, flags, *configurations):
    """What the checks see of a join on a server that has these validating webhooks, and nothing else."""

    def reply(operation, arguments):
        if operation == "try_webhooks":
            return [["down", "refused"]] * len(arguments["targets"]), []
        if operation != "api_list":
            return [] if operation == "list_workloads" else None
        return list(configurations) if arguments["path"].endswith("/validatingwebhookconfigurations") else []

    def transport(_module, batches, _seconds):
        return {"server": json.dumps([{"value": reply(**one)} for one in json.loads(batches["server"])["requests"]])}

    run = observed_run(transport, Operation("kubeadm", "scale"), version, flags, sends_dry_runs=False)
    return admission_of(run.cluster, run)


@pytest.mark.parametrize(
    ("version", "flags", "expected"),
    [
        ("1.37.0", {"admission-control-config-file": "/a.yaml"}, {"unknown blocks_request", "unknown policy_denies"}),
        ("1.36.0", {"admission-control-config-file": "/a.yaml"}, set()),
        ("1.37.0", {}, set()),
    ],
)
def test_empty_lists_prove_nothing_where_files_may_hold_webhooks(version, flags, expected):
    assert alarms(judged(observed(version, flags), Operation("kubeadm", "scale"))) == expected


@pytest.mark.parametrize(
    ("version", "gates", "is_seen"),
    [("1.36.0", "", True), ("1.37.0", "", False), ("1.37.0", "ExcludeAdmissionWebhookVirtualResources=false", True)],
)
def test_webhooks_see_reviews_up_to_1_36(version, gates, is_seen):
    rule = {"apiGroups": ["*"], "apiVersions": ["*"], "operations": ["CREATE"], "resources": ["subjectaccessreviews"]}
    dead = {"metadata": {"name": "policy"}, "webhooks": [stock.hook({"url": "https://192.0.2.1"}, rule)]}
    report = judged(observed(version, {"feature-gates": gates}, dead), Operation("kubeadm", "scale"))
    assert any(it.id == "webhooks.blocks_request" for it in report.findings) == is_seen
