"""What host code finds and edits for a move, and how the controller reads an endpoint and judges calls to it."""

import copy
import os
import socket
import subprocess
import sys
from types import SimpleNamespace

import pytest
import yaml

from plugins.module_utils._changes.endpoints import pin_name, repoint_kubeadm_file
from plugins.module_utils._reads.endpoint_mentions import collected, replacing, visit_object
from plugins.module_utils._reads.endpoints import _summary, endpoint_callers, endpoint_files
from plugins.plugin_utils._changes.endpoint.model import Holder, Kind, Proof, Server, Situation, Target
from plugins.plugin_utils._changes.endpoint.objects import SystemObjects, name_of, service_endpoints
from plugins.plugin_utils._changes.endpoint.planner import Planner
from plugins.plugin_utils._changes.endpoint.proofs import judge_calls, proxied, through_service
from plugins.plugin_utils._kube.endpoint import parse_endpoint
from plugins.plugin_utils._kube.x509.certificates import read_certificate
from tests.lab import pki
from tests.lab.serving import host_at

OLD, NEW = "192.0.2.1:6443", "[2001:db8::1]:443"
HOST, PORT = "KUBERNETES_SERVICE_HOST", "KUBERNETES_SERVICE_PORT"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("API.Example.com.", "api.example.com:6443"),
        ("https://192.0.2.1:443/", "192.0.2.1:443"),
        ("2001:DB8:0::1", "[2001:db8::1]:6443"),
        ("[2001:db8::1]:8443", "[2001:db8::1]:8443"),
        *((text, "None") for text in ("", "http://a", "a:0", "a:65536", "a:b", "a/b", "a b", "a_b", "u:p@a", "*.a")),
        *(
            (text, "None")
            for text in ("192.0.2.256", "192.0.2", "0.0.0.0", "[a]:1", "a\n:1", "{{ x }}", "fe80::1%eth0")
        ),
    ],
)
def test_an_endpoint_is_read_in_one_spelling_or_not_at_all(text, expected):
    assert str(parse_endpoint(text, 6443)) == expected


def moved(item):
    item = copy.deepcopy(item)
    visit_object(item, replacing(OLD, NEW))
    return item


def workload(**container):
    return {"spec": {"template": {"spec": {"initContainers": [container], "containers": [copy.deepcopy(container)]}}}}


def env(**values):
    return [{"name": name, "value": value} for name, value in values.items()]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (
            {"data": {"conf": f"a: b\n    server: https://{OLD}\n"}},
            {"data": {"conf": f"a: b\n    server: https://{NEW}\n"}},
        ),
        ({"data": {HOST: "192.0.2.1", PORT: "6443"}}, {"data": {HOST: "2001:db8::1", PORT: "443"}}),
        ({"data": {"urls": f"https://{OLD} https://b:1"}}, {"data": {"urls": f"https://{NEW} https://b:1"}}),
        (workload(args=[f"--master=https://{OLD}"]), workload(args=[f"--master=https://{NEW}"])),
        (
            workload(env=env(**{HOST: "192.0.2.1", PORT: "6443"})),
            workload(env=env(**{HOST: "2001:db8::1", PORT: "443"})),
        ),
    ],
)
def test_each_way_of_naming_the_endpoint_is_found_and_moved(before, after):
    assert OLD in collected(lambda visitor: visit_object(before, visitor))
    assert moved(before) == after


@pytest.mark.parametrize(
    "item",
    [
        {"data": {"a": "https://192.0.2.1:64430 https://192.0.2.11:6443 https://192.0.2.1 server 192.0.2.1:6443"}},
        {"data": {"a": f"# https://{OLD}\nissuer: https://{OLD}", "oidc-audience": f"https://{OLD}"}},
        {"data": {HOST: "192.0.2.1", PORT: "8443"}},
        workload(args=[f"--oidc-issuer-url=https://{OLD}", "--audiences", f"https://{OLD}"]),
        workload(env=[{"name": HOST, "valueFrom": {"fieldRef": {}}}, *env(**{PORT: "6443"})]),
        {"metadata": {"name": "empty"}},
    ],
)
def test_what_only_looks_like_the_endpoint_stays(item):
    assert OLD not in collected(lambda visitor: visit_object(item, visitor))
    assert moved(item) == item


def test_a_host_without_a_port_gets_one():
    item = workload(env=env(**{HOST: "old.example"}))
    visit_object(item, replacing("old.example:443", "new.example:6443"))
    assert item == workload(env=env(**{HOST: "new.example", PORT: "6443"}))


def write(root, files):
    for path, text in files.items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_text(text)
    return host_at(root)


def test_only_endpoints_leave_a_host_and_stale_copies_do_not_count(tmp_path):
    kubeconfig = (
        f"clusters:\n- cluster:\n    server: 'https://{OLD}/'\n#   server: https://b:1\nusers: [token: hunter2]\n"
    )
    files = {
        "k/a.conf": kubeconfig,
        "k/a.conf.old": kubeconfig,
        "k/a.conf.1.2026-01-01@00:00:00~": kubeconfig,
        "k/b.json": '{"clusters": [{"cluster": {"server": "https://B:1"}}]}',
        "k/c.yaml": "apiVersion: kubeadm.k8s.io/v1beta4\ncontrolPlaneEndpoint: c\nx: https://d:1\ntoken: hunter2",
        "k/d.env": "URL=https://user:hunter2@e:1 https://F:1/hunter2",
    }
    found = endpoint_files(write(tmp_path, files), ["/k/*"], 6443, [])["files"]
    assert all(len(file.pop("digest")) == 64 for file in found.values())
    assert found == {
        "/k/a.conf": {"kind": "kubeconfig", "endpoints": [f"https://{OLD}/"]},
        "/k/b.json": {"kind": "kubeconfig", "endpoints": ["https://B:1"]},
        "/k/c.yaml": {"kind": "kubeadm", "endpoints": ["c:6443"]},
        "/k/d.env": {"kind": "text", "endpoints": ["f:1"]},
    }


def test_kubeadms_file_keeps_its_issuer_and_its_quotes(tmp_path):
    text = 'controlPlaneEndpoint: "{}"\ndiscovery:\n    apiServerEndpoint: {}\n  value: https://192.0.2.1:6443\n'
    host = write(tmp_path, {"c.yaml": text.format(OLD, "192.0.2.1")})
    repoint_kubeadm_file(host, "/c.yaml", 6443, OLD, "new.example:443")
    assert (tmp_path / "c.yaml").read_text() == text.format("new.example:443", "new.example:443")


@pytest.mark.parametrize("quote", ["", "'", '"'])
def test_kubeadms_file_is_still_yaml_with_an_ipv6_address(tmp_path, quote):
    host = write(tmp_path, {"c.yaml": f"controlPlaneEndpoint: {quote}{OLD}{quote}\n"})
    repoint_kubeadm_file(host, "/c.yaml", 6443, OLD, NEW)
    assert yaml.safe_load((tmp_path / "c.yaml").read_text()) == {"controlPlaneEndpoint": NEW}


LOCAL, ROLE = "localhost:6443", "node-role.kubernetes.io/control-plane"


def on_nodes(*terms):
    terms = [{"matchExpressions": [{"key": key, "operator": operator}]} for key, operator in terms]
    return {"nodeAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": {"nodeSelectorTerms": terms}}}


def moves_of(pod, old, cluster, add_ons):
    """Return where a DaemonSet and its ConfigMap go, which both name `old`."""
    container = {"args": [f"--url=https://{old}"], "envFrom": [{"configMapRef": {"name": "a"}}]}
    items = {
        "ConfigMap": {"data": {"url": f"https://{old}"}},
        "DaemonSet": {"spec": {"template": {"spec": {**pod, "containers": [container]}}}},
    }
    metadata = {"namespace": "kube-system", "name": "a"}
    summaries = [_summary(kind, {"metadata": metadata, **item}) for kind, item in items.items()]
    objects = SystemObjects({name_of(summary): summary for summary in summaries}, None, 6443)
    old, cluster, add_ons = map(parse_endpoint, (old, cluster, add_ons))
    holders = (Holder(Kind.CLUSTER_INFO, "", "cluster-info", old), *objects.holders())
    situation = Situation(("cp1",), {"cp1": Server(frozenset(), frozenset())}, holders)
    planner = Planner(situation, Target(cluster, add_ons, add_ons, {"cp1": add_ons}), 1, "id")
    return [str(to) for holder, to in planner.moves if holder.kind is not Kind.CLUSTER_INFO]


@pytest.mark.parametrize(
    ("pod", "old", "is_moved"),
    [
        ({"hostNetwork": True}, LOCAL, True),
        ({}, LOCAL, False),
        ({}, OLD, True),
        ({"hostNetwork": True, "nodeSelector": {ROLE: ""}}, LOCAL, False),
        ({"hostNetwork": True, "nodeSelector": {ROLE: ""}}, "localhost:8443", True),
        ({"hostNetwork": True, "affinity": on_nodes((ROLE, "Exists"))}, LOCAL, False),
        ({"hostNetwork": True, "affinity": on_nodes((ROLE, "DoesNotExist"))}, LOCAL, True),
        ({"hostNetwork": True, "affinity": on_nodes((ROLE, "Exists"), ("zone", "In"))}, LOCAL, True),
    ],
)
def test_loopback_is_moved_only_where_it_means_the_balancer_on_a_host(pod, old, is_moved):
    assert moves_of(pod, old, NEW, NEW) == [NEW, NEW] * is_moved


def test_a_pod_with_its_own_network_is_never_pointed_at_loopback():
    assert moves_of({"hostNetwork": True}, OLD, NEW, LOCAL) == [LOCAL, LOCAL]
    assert moves_of({}, OLD, NEW, LOCAL) == [NEW, NEW]
    assert moves_of({}, OLD, LOCAL, LOCAL) == []


@pytest.mark.parametrize(
    ("endpoint", "address", "is_refused"),
    [
        ("api.example:443", "2001:db8::1", True),
        ("api.example:443", "192.0.2.7", True),
        ("192.0.2.8:443", "192.0.2.8", True),
        ("lb.example:443", "192.0.2.99", True),
        ("192.0.2.8:6443", "192.0.2.8", False),
        ("192.0.2.9:443", "192.0.2.9", False),
    ],
)
def test_a_service_of_the_cluster_is_no_endpoint_for_it(endpoint, address, is_refused):
    ports = [{"port": 443, "protocol": "TCP"}, {"port": 6443, "protocol": "UDP"}]
    service = {
        "metadata": {"namespace": "default", "name": "api"},
        "spec": {"clusterIPs": ["2001:db8::1"], "externalIPs": ["192.0.2.7"], "ports": ports},
        "status": {"loadBalancer": {"ingress": [{"ip": "192.0.2.8"}, {"hostname": "lb.example"}]}},
    }
    external_name = {"metadata": {"namespace": "default", "name": "far"}, "spec": {}}
    services = service_endpoints(lambda *_arguments, **_options: [service, external_name])
    problem = through_service([{"problem": "timed out"}, {"address": address}], parse_endpoint(endpoint), services)
    assert ("the Service default/api" in problem) == is_refused


def test_a_pinned_name_leaves_its_neighbours_their_address(tmp_path):
    host = write(tmp_path, {"etc/hosts": "# lb\n192.0.2.1 LB other # ours\n192.0.2.2\tlb\n192.0.2.3  lb2"})
    pin_name(host, "lb", "192.0.2.9")
    assert (tmp_path / "etc/hosts").read_text() == "# lb\n192.0.2.1 other # ours\n192.0.2.3  lb2\n192.0.2.9 lb\n"


def test_a_program_that_still_has_a_connection_to_the_old_endpoint_is_found():
    name = f"caller-{os.getpid()}"
    script = "import socket, sys; held = socket.create_connection(('127.0.0.1', int(sys.argv[1]))); input()"
    with socket.create_server(("127.0.0.1", 0)) as server:
        port = server.getsockname()[1]
        argv = [name, "-S", "-c", script, str(port)]
        home = {"PYTHONHOME": sys.base_prefix}
        with subprocess.Popen(argv, executable=sys.executable, stdin=subprocess.PIPE, env=home) as caller:

            def callers(old, new):
                return endpoint_callers(host_at("/"), [name], [old], [new])

            server.settimeout(60)
            with server.accept()[0]:
                assert callers(["localhost", port], ["127.0.0.2", port]) == {name: f"localhost:{port}"}
                assert callers(["localhost", port], ["127.0.0.1", port]) == {}
                assert callers(["127.0.0.2", port], ["127.0.0.3", port]) == {}
            caller.communicate(b"\n")


def call(pair, status=200):
    return {"certificate": "".join(pair.certificate_pem.decode().splitlines()[1:-1]), "status": status}


def test_calls_prove_an_endpoint_only_if_each_reaches_one_of_our_servers():
    authority = pki.issue("ca")
    named, nameless, stranger = (pki.issue("api", authority, names=[name]) for name in ("new", "old", "new"))
    ours = {read_certificate(call(pair)["certificate"]).fingerprint for pair in (named, nameless)}

    def judged(*calls):
        return judge_calls(calls, "new", ours)

    assert judged(call(named), call(named, 401)) == Proof()
    assert judged(call(named), call(nameless)) == Proof(is_covered=False)
    assert "none of the inventory's" in judged(call(named), call(stranger)).problem
    assert judged(call(named), {"problem": "timed out"}).problem == "some calls fail, with: timed out"
    assert "503" in judged(call(named, 503)).problem


@pytest.mark.parametrize(("no_proxy", "is_refused"), [("old.example", True), (".example", False), ("other", False)])
def test_a_kubelet_must_not_start_to_call_the_api_through_its_proxy(no_proxy, is_refused):
    view = SimpleNamespace(found={"no_proxy": {"kubelet": no_proxy}})
    problem = proxied(view, parse_endpoint("new.example"), [parse_endpoint("old.example")])
    assert ("Add new.example to its NO_PROXY" in problem) == is_refused
