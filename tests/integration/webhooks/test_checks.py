"""Each check on a real API server: a case that fires, a near miss, and the printed fix."""

import base64
import json
import threading

import pytest

from plugins.plugin_utils._model.operation import Tags
from plugins.plugin_utils._observe import webhooks
from tests.lab import pki
from tests.lab import stock_webhooks as stock
from tests.lab.admission import API, alarms
from tests.lab.cluster import wait_for
from tests.lab.stock_webhooks import hook, outside, rule
from tests.lab.webhook import deny

NODES = rule("nodes", operations="CREATE")
PODS = rule("pods", operations="CREATE")
DEAD = {"error blocks_request", "warning dead_backend"}


def only(report, check):
    (found,) = [it.finding for it in report.findings if it.id == f"webhooks.{check}"]
    return found


def evidence(report, check):
    return "\n".join(only(report, check).evidence)


def fixed(cluster, check, *arguments, **facts):
    """The alarms after the printed fix."""
    cluster.paste(only(cluster.report(*arguments, **facts), check).fix)
    return alarms(cluster.report(*arguments, **facts))


def test_with_no_webhook_one_round_of_lists_is_all(cluster, monkeypatch):
    rounds, transport = [], cluster._transport

    def counted(module, batches, seconds):
        rounds.append(json.loads(batches["server"])["requests"])
        return transport(module, batches, seconds)

    monkeypatch.setattr(cluster, "_transport", counted)
    assert {outcome.status for outcome in cluster.report("upgrade").outcomes} == {"passed"}
    assert len(rounds) == 1


def test_stock_configurations_are_quiet_on_every_ordinary_run(cluster):
    cluster.register(
        *stock.gatekeeper(cluster.backend("gatekeeper-system")),
        *stock.kyverno(cluster.backend("kyverno")),
        *stock.cert_manager(cluster.backend("cert-manager", nodes=["n1"])),
        *stock.ingress_nginx(cluster.backend("ingress-nginx", nodes=["n1"])),
    )
    for name in ("cluster", "scale", "upgrade", "verify"):
        assert alarms(cluster.report(name)) == set(), name
    assert alarms(cluster.report("cluster", new_members=["cp2"])) == set()


def test_kyverno_with_its_default_of_one_replica_is_quiet(cluster):
    cluster.register(*stock.kyverno(cluster.backend("kyverno", nodes=["n1"])))
    for name in ("cluster", "scale", "upgrade"):
        assert alarms(cluster.report(name)) == set(), name


@pytest.mark.parametrize(
    ("backend", "change", "cause"),
    [
        ({"nodes": []}, {}, "has no ready endpoint"),
        ({"listens": "not"}, {}, "Connection refused"),
        ({"days": -1}, {}, "certificate has expired"),
        ({}, {"caBundle": base64.b64encode(pki.issue("other").certificate_pem).decode()}, "certificate is refused"),
        ({}, {"service": {"namespace": "policy", "name": "gone"}}, "does not exist"),
        ({"review": lambda _request: 1 / 0}, {}, "failed calling webhook"),
    ],
)
def test_a_dead_backend_stops_a_join(cluster, backend, change, cause):
    cluster.validate(hook({**cluster.backend(**backend), **change}, NODES, namespaceSelector=outside("kube-system")))
    assert cluster.register_node("n3") == 500
    report = cluster.report()
    assert alarms(report) == DEAD
    assert only(report, "blocks_request").subject == "policy/policy.example.com"
    for text in (cause, "node registration (CREATE nodes, by a kubelet", "does not apply to cluster-scoped"):
        assert text in evidence(report, "blocks_request")


def test_the_printed_patch_lets_kubelets_through_and_nobody_else(cluster):
    cluster.validate(hook(cluster.backend(nodes=[]), NODES))
    assert "error blocks_request" not in fixed(cluster, "blocks_request")
    assert cluster.register_node("n3") == 201
    assert cluster.api.request("POST", "/api/v1/nodes", {"metadata": {"name": "n4"}})[0] == 500


def test_before_match_conditions_the_patch_fails_open(cluster):
    cluster.version = "1.27.0"
    cluster.validate(hook(cluster.backend(nodes=[]), NODES))
    assert fixed(cluster, "blocks_request") == set()
    assert cluster.register_node("n3") == 201


def test_severity_follows_the_spread_and_the_run(cluster):
    covered = rule("nodes", operations="*")
    cluster.validate(hook(cluster.backend(nodes=["n1"]), covered))
    assert alarms(cluster.report("scale")) == {"warning blocks_request"}
    assert alarms(cluster.report("upgrade", nodes=("n2",))) == {"warning blocks_request"}
    assert "which this run drains" in evidence(cluster.report("upgrade"), "blocks_request")
    assert alarms(cluster.report("remove_node", removed=("n1",))) == {"error blocks_request"}
    cluster.reset()
    cluster.validate(hook(cluster.backend(), covered))
    assert only(cluster.report("upgrade"), "blocks_request").severity == "info"
    assert alarms(cluster.report("remove_node", removed=("cp1",))) == set()
    assert alarms(cluster.report("remove_node", removed=("n1",))) == {"warning blocks_request"}
    assert alarms(cluster.report("remove_node", removed=("n1", "n2"))) == {"error blocks_request"}


def test_a_repair_is_never_stopped(cluster):
    cluster.create("/api/v1/nodes", {"metadata": {"name": "dead"}})
    cluster.validate(hook(cluster.backend(nodes=[]), rule("nodes", operations="*")))
    spared = {"warning blocks_request", "warning dead_backend"}
    assert alarms(cluster.report("remove_node", removed=("n1",))) == DEAD
    assert alarms(cluster.report("remove_node", removed=("dead",))) == spared
    assert alarms(cluster.report("recover", nodes=("n3",))) == spared
    assert alarms(cluster.report("scale", tags=Tags(("network",)))) == spared


def test_a_dead_backend_off_the_path_is_a_warning(cluster):
    cluster.validate(hook(cluster.backend(days=-1), NODES))
    assert alarms(cluster.report("cluster")) == {"warning dead_backend"}  # Every host is a node already.
    assert fixed(cluster, "dead_backend", "cluster") == set()


def test_an_undecided_condition_may_match_until_a_dry_run_settles_it(cluster):
    conditions = [{"name": "may-not-delete", "expression": "authorizer.path('/x').check('delete').allowed()"}]
    client = cluster.backend(nodes=[])
    cluster.validate(hook(client, NODES, rule("*/approval"), matchConditions=conditions))
    text = evidence(cluster.report(), "blocks_request")
    assert "may match CSR approval" in text and "may-not-delete cannot be decided" in text
    assert "node registration" not in text and cluster.register_node("n3") == 201


def test_a_dry_run_proves_nothing_of_a_webhook_that_skips_dry_runs(cluster):
    conditions = [{"name": "real", "expression": "!request.dryRun"}]
    cluster.validate(hook(cluster.backend(nodes=[]), NODES, matchConditions=conditions))
    assert cluster.register_node("n3") == 500 and alarms(cluster.report()) == DEAD


def test_fail_open_timeouts_add_up(cluster, monkeypatch):
    monkeypatch.setattr(webhooks, "HANDSHAKE_SECONDS", 0.3)
    lease = {"metadata": {"name": "kube-scheduler"}}
    cluster.create("/apis/coordination.k8s.io/v1/namespaces/kube-system/leases", lease)
    client, leases = cluster.backend(listens="silently"), rule("leases", operations="UPDATE")
    selector = {"matchExpressions": [{"key": "apiserver.kubernetes.io/identity", "operator": "DoesNotExist"}]}
    first, second = (
        hook(client, leases, name=f"{name}.example.com", fails="Ignore", timeout=seconds, objectSelector=selector)
        for name, seconds in (("short", 2), ("long", 3))
    )
    cluster.validate(first, second)
    assert alarms(cluster.report("verify")) == set()  # Side by side they take 3 s, of 5.
    cluster.api.ok("DELETE", f"{API}/validatingwebhookconfigurations/policy")
    cluster.register(("mutating", "policy", [first, second]))
    report = cluster.report("verify")
    assert alarms(report) == {"error too_slow"} and only(report, "too_slow").subject == "policy/long.example.com"
    assert "come to 5 s" in evidence(report, "too_slow") and "no answer within 5 s" in evidence(report, "too_slow")
    cluster.paste(only(report, "too_slow").fix)
    assert alarms(cluster.report("verify")) == set()


def test_a_backend_that_shakes_hands_and_then_hangs(cluster):
    over = threading.Event()
    client = cluster.backend(review=lambda request: over.wait(20) and None if request["dryRun"] else None)
    lease = {"metadata": {"name": "kube-scheduler"}}
    cluster.create("/apis/coordination.k8s.io/v1/namespaces/kube-system/leases", lease)
    cluster.validate(hook(client, rule("leases", operations="UPDATE"), fails="Ignore", timeout=30))
    assert "error too_slow" in alarms(cluster.report("verify"))
    over.set()
    assert alarms(cluster.report("verify")) == set()


def test_a_long_timeout_on_a_backend_that_refuses_is_only_a_risk(cluster):
    cluster.validate(hook(cluster.backend(nodes=[]), rule("nodes leases"), fails="Ignore", timeout=30))
    assert cluster.register_node("n3") == 201
    assert alarms(cluster.report()) == {"warning too_slow"}


def test_a_joining_server_needs_a_service_only_when_there_is_one(cluster):
    cluster.validate(hook(cluster.backend(), NODES))
    assert alarms(cluster.report("cluster", nodes=("n3",))) == set()
    assert alarms(cluster.report("cluster", new_members=["cp2"])) == {"error joining_server"}
    cluster.version = "1.32.0"
    assert alarms(cluster.report("cluster", new_members=["cp2"])) == {"warning joining_server"}
    assert fixed(cluster, "joining_server", "cluster", new_members=["cp2"]) == set()


def test_a_webhook_on_its_own_pods(cluster):
    cluster.validate(hook(cluster.backend(nodes=["n1"]), PODS, namespaceSelector=outside("kube-system")))
    assert alarms(cluster.report("cluster")) == {"warning deadlock"}
    assert alarms(cluster.report("upgrade")) == {"error deadlock"}
    assert fixed(cluster, "deadlock", "upgrade") == set()


def test_a_webhook_on_the_pods_of_the_network(cluster):
    client, labels = cluster.backend(), {"app": "flannel"}
    cluster.namespace("cni")
    volumes = [{"name": "cni", "hostPath": {"path": "/etc/cni/net.d"}}]
    pod = {"hostNetwork": True, "containers": [{"name": "a", "image": "a"}], "volumes": volumes}
    spec = {"selector": {"matchLabels": labels}, "template": {"metadata": {"labels": labels}, "spec": pod}}
    cluster.create("/apis/apps/v1/namespaces/cni/daemonsets", {"metadata": {"name": "flannel"}, "spec": spec})
    cluster.validate(hook(client, PODS, namespaceSelector=outside("kube-system", "policy")))
    probes = cluster.observe().probes
    assert [(call.title, probe.answer) for call, probe in probes.items()] == [("the pods of flannel", "admitted")]
    assert "the pods of flannel (CREATE pods in cni" in evidence(cluster.report(), "deadlock")
    assert fixed(cluster, "deadlock") == set()


def test_two_webhooks_that_hold_each_other(cluster):
    cluster.validate(
        *[
            hook(
                cluster.backend(name), PODS, name=f"{name}.example.com", namespaceSelector=outside("kube-system", name)
            )
            for name in ("one", "two")
        ]
    )
    found = [it.finding for it in cluster.report().findings]
    assert [(it.severity, it.subject) for it in found] == [
        ("warning", f"policy/{n}.example.com") for n in ("one", "two")
    ]
    cluster.paste(found[0].fix)
    assert alarms(cluster.report()) == set()


def test_a_healthy_webhook_that_denies_the_joining_node(cluster):
    def review(request):
        return deny("no zone label") if request["userInfo"]["username"] == "system:node:n3" else None

    cluster.validate(hook(cluster.backend(review=review), NODES))
    assert alarms(cluster.report(nodes=("n4",))) == set()
    assert cluster.register_node("n3") == 403
    assert "no zone label" in evidence(cluster.report(nodes=("n3",)), "denied")
    assert fixed(cluster, "denied", nodes=("n3",)) == set()


def test_the_denial_of_a_stand_in_is_no_alarm(cluster):
    client = cluster.backend(review=lambda _request: deny("no limits"))
    cluster.validate(hook(client, rule("secrets", operations="CREATE")))
    report = cluster.report()
    assert alarms(report) == set() and "no limits" in evidence(report, "denied")


def test_the_probe_stores_nothing(cluster):
    seen = []
    client = cluster.backend(review=seen.append)
    cluster.validate(hook(client, rule("*/*", operations="*")))

    def stored():
        values = cluster.lab.stored("")
        return {key: value for key, value in values.items() if "leases/" not in key or "kube-node-lease" in key}

    before = stored()
    for name in ("cluster", "upgrade"):
        cluster.observe(name, new_members=["cp2"])
    assert stored() == before
    ours = [request for request in seen if request["userInfo"]["username"] != "system:apiserver"]
    assert len(ours) >= 10 and all(request["dryRun"] for request in ours)
    assert any(request["userInfo"]["username"] == "system:node:cp2" for request in ours)


def bind(cluster, resources, expression, actions=("Deny",), **more):
    spec = {"matchConstraints": {"resourceRules": [rule(resources)]}, "validations": [{"expression": expression}]}
    cluster.api.ok("POST", f"{API}/validatingadmissionpolicies", {"metadata": {"name": "p"}, "spec": {**spec, **more}})
    binding = {"metadata": {"name": "b"}, "spec": {"policyName": "p", "validationActions": actions}}
    cluster.api.ok("POST", f"{API}/validatingadmissionpolicybindings", binding)


def test_a_policy_that_denies_registration(cluster):
    def status():
        headers = {"Impersonate-User": "system:node:n3", "Impersonate-Group": "system:nodes"}
        return cluster.api.request("POST", "/api/v1/nodes?dryRun=All", {"metadata": {"name": "n3"}}, headers)[0]

    bind(cluster, "nodes", "request.operation != 'CREATE' || has(object.spec.providerID)")
    wait_for("the policy", lambda: status() == 422)
    report = cluster.report()
    assert alarms(report) == {"error policy_denies"} and "node registration" in evidence(report, "policy_denies")
    cluster.paste(only(report, "policy_denies").fix)
    wait_for("the exemption", lambda: status() == 201)
    assert alarms(cluster.report()) == set()


@pytest.mark.parametrize(
    ("expression", "actions", "expected"),
    [
        ("variables.who == 'alice'", ["Deny"], {"error policy_denies"}),
        ("variables.who == 'alice'", ["Audit"], set()),
        ("variables.who != 'alice'", ["Deny"], set()),
        ("size(object.spec.usages) < 9", ["Deny"], {"unknown policy_denies"}),
    ],
)
def test_a_policy_on_a_request_that_has_no_dry_run(cluster, expression, actions, expected):
    variables = [{"name": "who", "expression": "request.userInfo.username"}]
    bind(cluster, "certificatesigningrequests/approval", expression, actions, variables=variables)
    assert alarms(cluster.report()) == expected
