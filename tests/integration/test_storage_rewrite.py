"""storage_rewrite against one real API server. Most tests call its engine in this process, to save time."""

import base64
import http.client
import json
import ssl
import subprocess
import threading
from collections import Counter

import pytest
import yaml

from plugins.module_utils._changes import rewrite as on_host
from plugins.module_utils._changes import rewrite_client
from plugins.module_utils._portable import api, dispatch
from plugins.module_utils._portable.changes import CHANGES
from plugins.module_utils._portable.host import Host
from plugins.plugin_utils._base.errors import Refusal
from plugins.plugin_utils._changes.storage_rewrite import job as engine
from plugins.plugin_utils._changes.storage_rewrite.job import RewriteJob, RewriteOptions
from plugins.plugin_utils._transport.fleet import Fleet
from tests.fake.clock import VirtualTime
from tests.lab import binaries, pki
from tests.lab.cluster import Lab, wait_for
from tests.lab.encryption import IDENTITY, KEY_A, KEY_B, document, entry, provider
from tests.lab.processes import descendants, parents
from tests.lab.webhook import Webhook, alter, deny

SECRETS = "/api/v1/namespaces/default/secrets"
WIDGETS = "/apis/example.com/v1/widgets"
DEFINITIONS = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions"
ADMISSION = "/apis/admissionregistration.k8s.io"
COUNT = 40
HAS_POLICIES = binaries.DEFAULT_KUBERNETES.startswith("1.34")
FLAGS = {
    # Lists come from etcd, so that a compaction expires them at once.
    "watch-cache": "false",
    **({"feature-gates": "MutatingAdmissionPolicy=true", "runtime-config": "api/beta=true"} if HAS_POLICIES else {}),
}
POD = {"spec": {"containers": [{"name": "a", "image": "a"}]}}
LABEL = {"op": "add", "path": "/metadata/labels", "value": {"team": "a-private-value"}}


def encryption(*writers):
    resources = ("secrets", "configmaps", "persistentvolumes", "widgets.example.com")
    return document(entry(*writers, resources=resources))


def define(lab, plural, versions):
    """`versions` has the properties of `spec` in each. The first is the storage version."""
    served = [
        {
            "name": name,
            "served": True,
            "storage": index == 0,
            "schema": {
                "openAPIV3Schema": {"type": "object", "properties": {"spec": {"type": "object", "properties": fields}}}
            },
        }
        for index, (name, fields) in enumerate(versions.items())
    ]
    names = {"plural": plural, "kind": plural[:-1].title()}
    spec = {"group": "example.com", "scope": "Cluster", "names": names, "versions": served}
    name = f"{plural}.example.com"
    if lab.api.request("POST", DEFINITIONS, {"metadata": {"name": name}, "spec": spec})[0] == 409:
        lab.api.ok("PATCH", f"{DEFINITIONS}/{name}", {"spec": spec})
    for version in versions:
        wait_for(name, lambda at=version: plural in str(lab.api.request("GET", f"/apis/example.com/{at}")[1]))


@pytest.fixture(scope="module")
def rotated():
    """A server that writes with a new key, and what etcd held under the old one."""
    old, new = provider("aescbc", old=KEY_A), provider("secretbox", new=KEY_B)
    with Lab(encryption=encryption(old, IDENTITY), flags=FLAGS) as lab:
        lab.api.create_secrets(COUNT - 1)
        lab.api.ok("POST", SECRETS, {"metadata": {"name": "frozen"}, "immutable": True, "stringData": {"a": "b"}})
        # Discovery prefers v2, which would lose `size`.
        define(lab, "widgets", {"v1": {"size": {"type": "integer"}}, "v2": {}})
        widget = {"apiVersion": "example.com/v1", "kind": "Widget", "metadata": {"name": "w"}, "spec": {"size": 3}}
        lab.api.ok("POST", WIDGETS, widget)
        volume = {"capacity": {"storage": "1Gi"}, "accessModes": ["ReadWriteOnce"], "hostPath": {"path": "/mnt"}}
        lab.api.ok("POST", "/api/v1/persistentvolumes", {"metadata": {"name": "v"}, "spec": volume})
        lab.configure(encryption(new, old, IDENTITY))
        lab.restart()
        yield lab, lab.stored("secrets")


@pytest.fixture
def lab(rotated):
    """Every Secret is under the old key again."""
    lab, values = rotated
    etcd = http.client.HTTPSConnection(f"{lab.network}.2", 2379, context=etcd_context(lab))
    puts = [{"request_put": {"key": encoded(key.encode()), "value": encoded(value)}} for key, value in values.items()]
    etcd.request("POST", "/v3/kv/txn", json.dumps({"success": puts}))
    assert etcd.getresponse().status == 200
    etcd.close()
    return lab


def encoded(data):
    return base64.b64encode(data).decode()


def etcd_context(lab):
    context = ssl.create_default_context(cafile=lab.folder / "etcd-ca.crt")
    context.load_cert_chain(lab.folder / "etcd.crt", lab.folder / "etcd.key")
    return context


def fleet_of(lab, **settings):
    def run_command(argv):
        done = subprocess.run(argv, capture_output=True)
        return done.returncode, done.stdout, done.stderr

    def transport(_module, batches, _timeout):
        batch = json.loads(batches["cp1"])
        host = Host(run_command, batch["host"])
        return {"cp1": json.dumps([dispatch.answer(host, request, CHANGES, None) for request in batch["requests"]])}

    return Fleet(transport, lambda _host: {"root": str(lab.hosts[0].root), **settings})


def run(lab, *resources, progress=lambda _line: None, kubeconfig=None, **options):
    fleet = fleet_of(lab, kubeconfig=kubeconfig)
    return RewriteJob(fleet, "cp1", RewriteOptions(**options), progress).rewrite(resources or ["secrets"])


def mutations(lab, *resources):
    return RewriteJob(fleet_of(lab), "cp1", RewriteOptions(), print).find_mutations(resources or ["secrets"])


def contents(lab, *paths):
    objects = [item for path in paths for item in lab.api.items(path)]
    for item in objects:
        del item["metadata"]["resourceVersion"]
    return objects


def task(lab, controller, *arguments, **options):
    controller.write_inventory(lab.hosts)
    return controller.task({"belay.k8s.storage_rewrite": options}, *arguments)


def only(name, verdict):
    return lambda request: verdict if request["name"] == name else None


class Traffic:
    """Watches the engine's real requests. `before` lets a test act on the cluster just ahead of one."""

    def __init__(self, send):
        self.exchanges, self.before, self._send = [], lambda _method, _path: None, send

    def request(self, client, method, path, body=None, headers=None):
        self.before(method, path)
        response = self._send(client, method, path, body, headers)
        self.exchanges.append((method, path, body, response))
        return response

    def once(self, method, text, act):
        lock = threading.Lock()

        def before(sent, path):
            if sent == method and text in path and lock.acquire(blocking=False):
                act()

        self.before = before

    def statuses(self, method):
        return Counter(response.status for sent, _path, _body, response in self.exchanges if sent == method)


@pytest.fixture
def traffic(monkeypatch):
    traffic = Traffic(api.Api.request)
    monkeypatch.setattr(api.Api, "request", lambda *arguments: traffic.request(*arguments))
    monkeypatch.setattr(on_host, "PAGE_SIZE", 10)
    return traffic


def test_the_task_changes_the_key_and_nothing_else_and_only_once(lab, controller):
    paths = ["/api/v1/secrets", WIDGETS, "/api/v1/persistentvolumes"]
    resources = ["secrets", "widgets.example.com", "persistentvolumes"]
    before, stored = contents(lab, *paths), lab.stored()

    _run, checked = task(lab, controller, "--check", resources=resources)
    assert (checked["changed"], checked["rewritten"], lab.stored()) == (True, 0, stored)
    assert checked["resources"] == {"secrets": COUNT, "widgets.example.com": 1, "persistentvolumes": 1}

    played, first = task(lab, controller, resources=resources)
    assert (first["changed"], first["rewritten"], first["unchanged"]) == (True, COUNT + 2, 0)
    assert f"[cp1] Rewrite: {COUNT + 2} rewritten" in played.text
    for folder in ("secrets", "example.com/widgets", "persistentvolumes"):
        assert set(lab.stored_prefixes(folder)) == {"secretbox:new"}
    assert contents(lab, *paths) == before

    stored = lab.stored()
    _run, second = task(lab, controller, resources=resources)
    assert (second["changed"], second["unchanged"], lab.stored()) == (False, COUNT + 2, stored)


def test_only_metadata_travels_in_pages_and_a_cursor_holds_one_page(lab, traffic, monkeypatch):
    monkeypatch.setattr(rewrite_client, "time", VirtualTime())
    waiting, lines = [], []

    def watched(*arguments, **named):
        part = on_host.rewrite_slice(*arguments, **named)
        waiting.append(len((part["cursor"] or {}).get("pending", [])))
        return part

    monkeypatch.setitem(CHANGES, "rewrite_slice", watched)
    assert run(lab, concurrency=1, rate=1, progress=lines.append).rewritten == COUNT
    assert len(lines) == len(waiting) > 1 and 0 < max(waiting) <= 10
    sent = [exchange for exchange in traffic.exchanges if "/secrets" in exchange[1]]
    kinds = Counter((method, response.json()["kind"]) for method, _path, _body, response in sent)
    assert kinds == {("GET", "PartialObjectMetadataList"): COUNT // 10, ("PATCH", "PartialObjectMetadata"): COUNT}
    patches = [json.loads(body) for _method, _path, body, _response in sent if body]
    assert {(*patch, *patch["metadata"]) for patch in patches} == {("metadata", "resourceVersion")}


def test_as_many_writes_are_in_flight_as_concurrency_says(lab):
    together, writing, most = threading.Barrier(4, timeout=8), set(), []

    def review(request):
        writing.add(request["name"])
        most.append(len(writing))
        if len(most) <= 4:
            together.wait()
        writing.discard(request["name"])

    with Webhook(lab, review):
        assert run(lab, concurrency=4).rewritten == COUNT
    assert max(most) == 4 and not together.broken


def test_the_rate_holds_across_slices(lab, traffic, monkeypatch):
    clock = VirtualTime()
    monkeypatch.setattr(rewrite_client, "time", clock)
    lines, sent = [], []
    traffic.before = lambda method, _path: method == "PATCH" and sent.append(clock.now)
    assert run(lab, rate=0.5, concurrency=1, progress=lines.append).rewritten == COUNT
    assert len(lines) > 1
    assert sent == [2 * turn for turn in range(COUNT)]


def test_wildcards_cover_what_is_stored_and_alter_none_of_it(lab):
    assert set(run(lab, "*.apps").counts) == {
        f"{name}.apps" for name in ("controllerrevisions", "daemonsets", "deployments", "replicasets", "statefulsets")
    }
    core = set(run(lab, "*.", "secrets.").counts)
    assert {"secrets", "events", "namespaces"} <= core and not any("." in name for name in core)
    with Webhook(lab, mutating=True, resources=["*"]) as webhook:
        summary = run(lab, "*.*")
    assert summary.refused == [] and any(request["dryRun"] for request in webhook.requests)
    assert summary.counts["clusterroles.rbac.authorization.k8s.io"]["unchanged"] > 50
    assert "widgets.example.com" in summary.counts
    assert not {"componentstatuses", "events.events.k8s.io", "tokenreviews.authentication.k8s.io"} & {*summary.counts}


@pytest.mark.parametrize(
    ("name", "meant"),
    [
        ("secret", "secrets"),
        ("deployments", "deployments.apps"),
        ("*.app", "*.apps"),
        ("Widgets.example.co", "widgets"),
    ],
)
def test_a_typo_is_refused_before_any_write(lab, name, meant):
    with pytest.raises(Refusal) as refusal:
        run(lab, "secrets", name)
    assert f"Did you mean {meant}" in str(refusal.value)
    assert lab.stored_prefixes() == {"aescbc:old": COUNT}


def test_an_aggregated_api_is_left_alone(lab):
    services = "/apis/apiregistration.k8s.io/v1/apiservices"
    spec = {"group": "far.example.com", "version": "v1", "groupPriorityMinimum": 1, "versionPriority": 1}
    spec.update(service={"namespace": "default", "name": "absent"}, insecureSkipTLSVerify=True)
    lab.api.ok("POST", services, {"metadata": {"name": "v1.far.example.com"}, "spec": spec})
    try:
        with pytest.raises(Refusal, match="aggregated API"):
            run(lab, "*.far.example.com")
        assert mutations(lab, "*.*") == []
    finally:
        lab.api.ok("DELETE", f"{services}/v1.far.example.com")


def test_what_others_delete_or_write_meanwhile_is_not_counted_as_rewritten(lab, traffic):
    def interfere():
        lab.api.ok("DELETE", f"{SECRETS}/secret-1")
        lab.api.ok("PATCH", f"{SECRETS}/secret-10", {"metadata": {"labels": {"edited": "yes"}}})

    traffic.once("PATCH", "", interfere)
    summary = run(lab, concurrency=1)
    assert (summary.rewritten, summary.unchanged, summary.gone, summary.refused) == (COUNT - 2, 1, 1, [])
    assert traffic.statuses("PATCH") == {200: COUNT - 1, 404: 1, 409: 1}
    assert lab.api.ok("GET", f"{SECRETS}/secret-10")["metadata"]["labels"] == {"edited": "yes"}
    assert lab.stored_prefixes() == {"secretbox:new": COUNT - 1}


def test_an_object_that_always_conflicts_ends_with_a_bare_patch(lab, traffic):
    def edit(method, path):
        if method == "PATCH" and path.endswith("/secret-3"):
            lab.api.ok("PATCH", path, {"metadata": {"labels": {"edit": str(len(traffic.exchanges))}}})

    traffic.before = edit
    summary = run(lab)
    assert (summary.rewritten, summary.unchanged, traffic.statuses("PATCH")[409]) == (COUNT - 1, 1, 3)
    assert [body for _method, _path, body, _response in traffic.exchanges].count(b"{}") == 1


def test_an_object_that_outlived_its_namespace_is_refused_and_not_gone(lab):
    lab.api.ok("POST", "/api/v1/namespaces", {"metadata": {"name": "lost"}})
    lab.api.ok("POST", "/api/v1/namespaces/lost/podtemplates", {"metadata": {"name": "orphan"}, "template": POD})
    lab.etcdctl("del", "/registry/namespaces/lost")
    try:
        path = "/api/v1/namespaces/lost/podtemplates/orphan"
        wait_for("lost namespace", lambda: lab.api.request("PATCH", path, {})[0] == 404)
        summary = run(lab, "podtemplates")
    finally:
        lab.etcdctl("del", "/registry/podtemplates/lost/orphan")
    assert summary.gone == 0
    assert list(map(str, summary.refused)) == ['podtemplates lost/orphan: 404: namespaces "lost" not found']


def test_an_expired_list_goes_on_where_it_was(lab, traffic):
    def compact():
        revision = lab.api.ok("PATCH", f"{SECRETS}/frozen", {"metadata": {"labels": {"a": "b"}}})
        lab.etcdctl("compact", revision["metadata"]["resourceVersion"])

    traffic.once("GET", "continue=ey", compact)
    summary = run(lab, concurrency=1)
    assert traffic.statuses("GET")[410] == 1
    assert (summary.rewritten, summary.total) == (COUNT, COUNT)


def kubeconfig_for(lab, user, verbs):
    rbac = "/apis/rbac.authorization.k8s.io/v1"
    rules = [{"apiGroups": [""], "resources": ["secrets"], "verbs": verbs}]
    lab.api.ok("POST", f"{rbac}/clusterroles", {"metadata": {"name": user}, "rules": rules})
    binding = {"roleRef": {"kind": "ClusterRole", "name": user}, "subjects": [{"kind": "User", "name": user}]}
    lab.api.ok("POST", f"{rbac}/clusterrolebindings", {"metadata": {"name": user}, **binding})
    wait_for("role", lambda: lab.api.request("GET", SECRETS, headers={"Impersonate-User": user})[0] == 200)
    pair, config = pki.issue(user, lab.authority), yaml.safe_load(lab.kubeconfig.read_text())
    config["users"][0]["user"] = {
        "client-certificate-data": encoded(pair.certificate_pem),
        "client-key-data": encoded(pair.key_pem),
    }
    (lab.folder / user).write_text(yaml.safe_dump(config))
    return str(lab.folder / user)


def test_throttling_is_waited_out(lab, traffic):
    kubeconfig = kubeconfig_for(lab, "throttled", ["get", "list", "patch"])
    version = lab.api.ok("GET", "/apis/flowcontrol.apiserver.k8s.io")["preferredVersion"]["groupVersion"]
    limited = {"nominalConcurrencyShares": 1, "assuredConcurrencyShares": 1, "borrowingLimitPercent": 0}
    level = {"type": "Limited", "limited": {**limited, "limitResponse": {"type": "Reject"}}}
    rule = {"verbs": ["*"], "apiGroups": [""], "resources": ["secrets"], "namespaces": ["*"]}
    schema = {
        "priorityLevelConfiguration": {"name": "narrow"},
        "matchingPrecedence": 100,
        "rules": [{"subjects": [{"kind": "User", "user": {"name": "throttled"}}], "resourceRules": [rule]}],
    }
    for plural, spec in (("prioritylevelconfigurations", level), ("flowschemas", schema)):
        lab.api.ok("POST", f"/apis/{version}/{plural}", {"metadata": {"name": "narrow"}, "spec": spec})
    wait_for("flow schema", lambda: lab.api.ok("GET", f"/apis/{version}/flowschemas/narrow")["status"])

    def keep_the_seat(_request):
        wait_for("429", lambda: traffic.statuses("PATCH")[429], 8)

    with Webhook(lab, keep_the_seat):
        summary = run(lab, kubeconfig=kubeconfig, allow_mutation=True, concurrency=4)
    throttled = [response for _method, _path, _body, response in traffic.exchanges if response.status == 429]
    assert throttled and all(response.retry_after for response in throttled)
    assert (summary.rewritten, summary.refused) == (COUNT, [])


def test_missing_permissions_are_named(lab):
    kubeconfig = kubeconfig_for(lab, "reader", ["get", "list"])
    with pytest.raises(Refusal, match=r"cannot list resource .mutatingwebhookconfigurations"):
        run(lab, kubeconfig=kubeconfig)
    summary = run(lab, kubeconfig=kubeconfig, allow_mutation=True)
    assert (summary.refused_count, len(summary.refused)) == (COUNT, 20)
    assert "cannot patch resource" in str(summary.refused[0])


def test_a_restarting_server_is_outlasted(lab, traffic, monkeypatch):
    monkeypatch.setattr(engine, "SLICE_SECONDS", 1)
    restarts = len(lab.restarts())

    def start_once_missed(line):
        if "; waiting: " in line and len(lab.restarts()) == restarts:
            lab.restart(wait=False)

    try:
        traffic.once("PATCH", "/secret-30", lab.hosts[0].stop)
        summary = run(lab, progress=start_once_missed)
        lab.hosts[0].wait_until_ready()
    finally:
        if not lab.api.is_ready():
            lab.restart()
    assert (summary.rewritten, summary.unchanged, summary.refused) == (COUNT, 0, [])
    assert lab.stored_prefixes() == {"secretbox:new": COUNT}


def test_writes_that_only_break_down_end_the_run_with_what_was_done(lab):
    def review(request):
        if request["name"] not in ("frozen", "secret-0"):
            raise ConnectionError

    with Webhook(lab, review), pytest.raises(engine.Stopped, match="no progress for 3 s") as stopped:
        run(lab, concurrency=1, timeout=3)
    assert "2 objects had been rewritten" in str(stopped.value)
    assert stopped.value.summary.rewritten == lab.stored_prefixes()["secretbox:new"] == 2


def test_a_refused_object_is_named_and_fails_the_task_after_the_rest(lab, controller):
    with Webhook(lab, only("secret-0", deny("not {{ 6 * 7 }} today"))):
        _run, result = task(lab, controller)
    assert (result["failed"], result["changed"], result["rewritten"]) == (True, True, COUNT - 1)
    assert "secrets default/secret-0: 403" in result["msg"] and "not {{ 6 * 7 }} today" in result["msg"]
    assert lab.stored_prefixes() == {"secretbox:new": COUNT - 1, "aescbc:old": 1}


def test_a_killed_playbook_starts_no_further_slice(lab, controller):
    controller.write_inventory(lab.hosts)
    tasks = [{"belay.k8s.storage_rewrite": {"rate": 1}}]
    with controller.start(
        controller.write("slow.yml", [{"hosts": "cp1", "gather_facts": False, "tasks": tasks}])
    ) as play:
        wait_for("first write", lambda: lab.stored_prefixes()["secretbox:new"])
        orphans = descendants(play.pid)
        play.kill()
    assert orphans
    wait_for("end of the worker", lambda: not orphans & parents().keys())
    assert lab.stored_prefixes()["secretbox:new"] <= engine.SLICE_SECONDS + 1


def test_a_denial_is_one_whatever_its_code_and_a_broken_webhook_gets_three_tries(lab, traffic):
    codes = {f"secret-{index}": code for index, code in enumerate((401, 404, 409, 429, 503))}

    def review(request):
        if request["name"] == "frozen":
            raise ConnectionError
        return deny("no", codes[request["name"]]) if request["name"] in codes else None

    with Webhook(lab, review):
        summary = run(lab)
    assert {entry.name for entry in summary.refused} == {f"default/{name}" for name in ("frozen", *codes)}
    assert (summary.rewritten, summary.gone) == (COUNT - 6, 0)
    assert traffic.statuses("PATCH") == {200: COUNT - 6, 500: 3, **dict.fromkeys(codes.values(), 1)}


def test_one_mutation_among_many_stops_everything_until_consent(lab, controller):
    with Webhook(lab, only("secret-27", alter(LABEL)), mutating=True) as webhook:
        assert mutations(lab) == [
            "secrets default/secret-27 would be altered in metadata.labels.team by webhook lab.example.com."
        ]
        with pytest.raises(Refusal, match="secret-27 would be altered"):
            RewriteJob(fleet_of(lab), "cp1", RewriteOptions(), print).rehearse(["secrets"])
        played, result = task(lab, controller, "-vvv")
        assert result["failed"] and "secret-27" in result["msg"] and "allow_mutation" in result["msg"]
        assert "a-private-value" not in played.output
        assert all(request["dryRun"] for request in webhook.requests)
        assert lab.stored_prefixes() == {"aescbc:old": COUNT}
        assert run(lab, allow_mutation=True).rewritten == COUNT
    assert lab.api.ok("GET", f"{SECRETS}/secret-27")["metadata"]["labels"] == LABEL["value"]


def test_a_webhook_for_something_else_costs_no_dry_run(lab, traffic):
    with Webhook(lab, lambda _request: alter(LABEL), mutating=True, resources=["pods", "secrets/status"]):
        assert mutations(lab) == []
    assert not any("/secrets" in path for _method, path, _body, _response in traffic.exchanges)


def test_a_dry_run_that_breaks_down_is_no_pass(lab):
    with Webhook(lab, lambda request: 1 / 0 if request["name"] == "frozen" else None, mutating=True):
        (sentence,) = mutations(lab)
    assert sentence.startswith("secrets default/frozen might be altered by webhook lab.example.com")


@pytest.mark.skipif(not HAS_POLICIES, reason="the lab enables admission policies on Kubernetes 1.34")
def test_a_mutating_admission_policy_is_found(lab):
    rule = {"apiGroups": [""], "apiVersions": ["v1"], "operations": ["UPDATE"], "resources": ["secrets"]}
    change = {"expression": 'Object{metadata: Object.metadata{labels: {"team": "a"}}}'}
    policy = {
        "matchConstraints": {"resourceRules": [rule]},
        "reinvocationPolicy": "Never",
        "mutations": [{"patchType": "ApplyConfiguration", "applyConfiguration": change}],
    }
    specs = {"mutatingadmissionpolicies": policy, "mutatingadmissionpolicybindings": {"policyName": "team"}}

    def in_effect():
        return "labels" in lab.api.request("PATCH", f"{SECRETS}/frozen?dryRun=All", {})[1].get("metadata", {})

    for plural, spec in specs.items():
        lab.api.ok("POST", f"{ADMISSION}/v1beta1/{plural}", {"metadata": {"name": "team"}, "spec": spec})
    try:
        wait_for("policy", in_effect)
        sentences = mutations(lab)
    finally:
        for plural in specs:
            lab.api.ok("DELETE", f"{ADMISSION}/v1beta1/{plural}/team")
        wait_for("end of the policy", lambda: not in_effect())
    assert "would be altered in metadata.labels.team by policy team" in sentences[0]
    assert (len(sentences), sentences[-1]) == (21, f"The same holds for {COUNT - 20} more.")


def test_defaults_and_pruning_that_readers_already_see_become_what_is_stored(lab):
    path = "/apis/example.com/v1/gadgets"
    define(lab, "gadgets", {"v1": {"dropped": {"type": "string"}}})
    gadget = {"apiVersion": "example.com/v1", "kind": "Gadget", "metadata": {"name": "g"}, "spec": {"dropped": "x"}}
    lab.api.ok("POST", path, gadget)
    define(lab, "gadgets", {"v1": {"added": {"type": "string", "default": "y"}}})
    wait_for("new schema", lambda: lab.api.ok("GET", f"{path}/g")["spec"] == {"added": "y"})
    before = contents(lab, path)
    assert run(lab, "gadgets.example.com").rewritten == 1
    (stored,) = map(json.loads, lab.stored("example.com/gadgets").values())
    assert stored["spec"] == {"added": "y"}
    assert contents(lab, path) == before
    assert run(lab, "gadgets.example.com").rewritten == 0


def test_the_task_explains_bad_options(lab, controller):
    cases = {
        "concurrency is 0, but must be": {"concurrency": 0},
        "unable to convert to float": {"rate": "fast"},
        "Unsupported parameters": {"resource": "secrets"},
        "resources must be a list of names": {"resources": []},
        "has no context named 'absent'": {"context": "absent"},
    }
    tasks = [{"belay.k8s.storage_rewrite": options, "ignore_errors": True} for options in cases.values()]
    # Through the action group, which must reach the action plugin too.
    tasks.append({"belay.k8s.storage_rewrite": {}, "module_defaults": {"group/belay.k8s.api": {"kubeconfig": "/none"}}})
    controller.write_inventory(lab.hosts)
    played = controller.play(controller.write("bad.yml", [{"hosts": "cp1", "gather_facts": False, "tasks": tasks}]))
    played.failed(*cases, "/none: No such file")
    assert lab.stored_prefixes() == {"aescbc:old": COUNT}
