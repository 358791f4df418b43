"""The matcher against what a real API server sends to a recording webhook."""

import random
from collections import Counter

from plugins.plugin_utils._analysis.webhooks import survey
from plugins.plugin_utils._analysis.webhooks.remedies import condition
from plugins.plugin_utils._kube.admission.matching import NAME_LABEL, covers, match_covered
from plugins.plugin_utils._kube.admission.model import Actor, Call
from tests.lab.stock_webhooks import hook, rule

ADMIN = Actor("the installer", "admin", ("system:masters",))
RED, BLUE = {"team": "red"}, {"team": "blue", "tier": "1"}
POD = {"spec": {"containers": [{"name": "a", "image": "a"}]}}
SCALER = {"spec": {"maxReplicas": 2, "scaleTargetRef": {"apiVersion": "apps/v1", "kind": "Deployment", "name": "a"}}}
RESOURCES = ["*", "*/*", "pods", "pods/*", "*/status", "nodes", "nodes/status", "pods/eviction", "namespaces"]
RESOURCES += ["leases", "configmaps", "horizontalpodautoscalers", "csinodes", "certificatesigningrequests"]
DECIDABLE = [
    "!('system:nodes' in request.userInfo.groups)",
    "request.userInfo.username.startsWith('system:node:') || request.operation == 'DELETE'",
    "!(request.resource.resource in ['leases', 'nodes'])",
    "request.userInfo.groups.exists(g, g.endsWith(':masters')) // admins",
    "has(request.namespace) ? request.namespace != 'red' : true",
    "request.?subResource.orValue('') == ''",
    "request.requestResource.group.matches('^(coordination|storage)\\\\.k8s\\\\.io$') == false",
    "size(request.userInfo.username) > 5 && oldObject == null",
]
UNDECIDABLE = ["authorizer.group('').resource('pods').check('create').allowed()", "has(object.spec)"]


def more_requests():
    """Beside those of a run: (call, method, body)."""

    def call(operation, target, namespace="", name="it", labels=({},), **more):
        return Call("", ADMIN, operation, target, 10, namespace, name, labels, **more)

    def named(labels):
        return {"metadata": {"name": "new", "labels": labels}}

    for namespace in ("red", "blue"):
        yield call("CREATE", "/v1/pods", namespace, "new", (BLUE,)), {**named(BLUE), **POD}
        yield call("UPDATE", "/v1/pods", namespace, labels=({**RED, **BLUE}, RED)), {"metadata": {"labels": BLUE}}
        yield call("UPDATE", "/v1/pods/status", namespace, labels=(RED,)), {}
        yield call("DELETE", "/v1/pods", namespace, labels=(RED,)), None
        eviction = {"apiVersion": "policy/v1", "kind": "Eviction", "metadata": {"name": "it"}}
        yield call("CREATE", "/v1/pods/eviction", namespace), eviction
        for version, other in (("v1", "v2"), ("v2", "v1")):
            target = f"autoscaling/{version}/horizontalpodautoscalers"
            scaler = call("CREATE", target, namespace, "new", (RED,), equivalents=(("autoscaling", other),))
            yield scaler, {**named(RED), **SCALER}
    yield call("CREATE", "/v1/namespaces", "new", "new", ({**RED, NAME_LABEL: "new"},)), named(RED)
    now, then = {**RED, NAME_LABEL: "red"}, {**BLUE, NAME_LABEL: "red"}
    yield call("UPDATE", "/v1/namespaces", "red", "red", (then, now)), {"metadata": {"labels": BLUE}}
    yield call("DELETE", "/v1/namespaces", "red", "red", (now,)), None


def selector(generator):
    terms = [
        {"key": "team", "operator": generator.choice(["In", "NotIn"]), "values": [generator.choice(["red", "blue"])]},
        {"key": generator.choice(["tier", "team"]), "operator": generator.choice(["Exists", "DoesNotExist"])},
        {"key": NAME_LABEL, "operator": "NotIn", "values": ["kube-system", "blue"]},
    ]
    some = {"matchExpressions": generator.sample(terms, generator.randint(1, 2))}
    return generator.choice([{}, {}, {}, {"matchLabels": RED}, some, some])


def generated(generator, client, number, calls):
    def pick(*choices):
        return generator.choice(choices)

    rules = [
        rule(
            pick(*RESOURCES, "*", "*/*", "*/*"),
            pick("*", "*", "*", "core", "autoscaling coordination.k8s.io"),
            pick("*", "*", "CREATE", "UPDATE DELETE"),
            apiVersions=[pick("*", "*", "v1", "v2")],
            scope=pick("*", "*", "Cluster", "Namespaced"),
        )
        for _rule in range(generator.randint(1, 3))
    ]
    ours = condition("window", generator.sample(calls, len(calls) // 2))["expression"]
    expressions = generator.sample([*DECIDABLE, *UNDECIDABLE, ours, ours], pick(0, 0, 1, 2))
    return hook(
        {**client, "service": {**client["service"], "path": f"/{number}"}},
        *rules,
        name=f"w{number}.example.com",
        fails="Ignore",
        timeout=30,
        matchPolicy=pick("Exact", "Equivalent"),
        namespaceSelector=selector(generator),
        objectSelector=pick({}, selector(generator)),
        matchConditions=[{"name": f"c{index}", "expression": text} for index, text in enumerate(expressions)],
    )


def send(cluster, call, body):
    group, version, resource, subresource = call.parts
    scope = f"/namespaces/{call.namespace}" if call.namespace and resource != "namespaces" else ""
    name = f"/{call.name}/{subresource}" if subresource or call.operation != "CREATE" else ""
    path = f"{f'/apis/{group}' if group else '/api'}/{version}{scope}/{resource}{name.rstrip('/')}?dryRun=All"
    status, reply = cluster.api.request({"CREATE": "POST", "UPDATE": "PATCH"}.get(call.operation, "DELETE"), path, body)
    assert status < 300, reply


def test_the_matcher_agrees_with_the_api_server(cluster):
    called = set()
    client = cluster.backend(review=lambda request: called.add(request["path"]) if request["dryRun"] else None)
    for namespace, labels in (("red", RED), ("blue", BLUE)):
        cluster.namespace(namespace, labels)
        cluster.create(f"/api/v1/namespaces/{namespace}/pods", {"metadata": {"name": "it", "labels": RED}, **POD})
    cluster.validate(hook(client, rule("*/*"), fails="Ignore"))
    admission = cluster.observe("scale")
    own = [call for call, probe in admission.probes.items() if probe.answer.value == "admitted"]
    requests = [*more_requests(), *((call, call.dry_run) for call in own)]
    generator = random.Random(6)
    webhooks = [generated(generator, client, number, [call for call, _body in requests]) for number in range(160)]
    cluster.register(("mutating", "generated", webhooks[:60]), ("validating", "generated", webhooks[60:]))

    tally, wrong = Counter(), []
    for call, body in requests:
        called.clear()
        if call in own:
            trial = survey.request_for(call, body, ADMIN)
            cluster.ask(("try_webhooks", {"targets": [], "runs": [{**trial, "seconds": 30}], "seconds": 1}))
        else:
            send(cluster, call, body)
        for number, spec in enumerate(webhooks):
            found = match_covered(spec, call, admission.namespaces) if covers(spec, call) else None
            verdict = "no" if found is None else "may" if found.undecided else "yes"
            tally[verdict] += 1
            if verdict != "may" and (verdict == "yes") != (f"/{number}" in called):
                wrong.append((call.key, verdict, spec))
            if verdict == "may" and not call.equivalents:
                assert {it["expression"] for it in spec["matchConditions"]} & set(UNDECIDABLE), (call.key, spec)
    print(dict(tally))
    assert wrong == []
    assert len(own) >= 7 and tally["yes"] >= 250 and tally["no"] >= 250 and tally["may"]
