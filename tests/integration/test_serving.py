"""Install order and serving certificates on a real API server, scheduler and controller manager.

No kubelet and no kubelet-csr-approver runs here: stand-ins in tests/lab/serving.py write what they would.
"""

import random
import time

import pytest
import yaml

from plugins.plugin_utils._changes.engine.waiting import Waiter
from plugins.plugin_utils._changes.serving_certs.hosts import Watch
from plugins.plugin_utils._kube.node import EFFECTS, Node
from plugins.plugin_utils._kube.scheduling import OPERATORS, PodPlacement
from plugins.plugin_utils._kube.workload import ANY_APPROVER
from plugins.plugin_utils._transport.fleet import Change
from tests.lab import binaries, pki, serving
from tests.lab.cluster import Lab, wait_for
from tests.lab.serving import APPS, CLOUD_TAINT, NODES, PODS, REQUESTS, add_node, file_request, pasted, workload

RUNNING = {"running": {}}
REGEX_DENIAL = "The name is not allowed by the Cloud provider regex"
KUBESPRAY = {"belay_kubespray_version": "2.28.0", "kubelet_rotate_server_certificates": True}
CHECKS = ["ordering.*", "csr.*"]


@pytest.fixture(scope="module")
def shared_lab():
    with Lab() as lab:
        lab.start_scheduler()
        lab.start_controller_manager(serving.CONTROLLERS)
        path = "/api/v1/namespaces/kube-system/serviceaccounts/default"
        wait_for("the controller manager", lambda: lab.api.request("GET", path)[0] == 200)
        yield lab


@pytest.fixture
def lab(shared_lab):
    yield shared_lab
    serving.clear(shared_lab)


def wait(lab, nodes=None, approver=ANY_APPROVER, events=None, timeout=60):
    """On a clock that only sleeping moves, with the default grace. `events` happen at those seconds of it."""
    now, shown, events = [0.0], [], dict(events or {})

    def sleep(seconds):
        now[0] += seconds
        for at in [at for at in events if at <= now[0]]:
            events.pop(at)()
        time.sleep(0.02)

    waiter = Waiter(timeout, 15, shown.append, lambda: now[0], sleep)
    return waiter.wait(Watch(serving.caller(lab), waiter, nodes, approver, None).look), shown


def stops(lab, cause, *texts, **options):
    ending, shown = wait(lab, **options)
    assert (ending.cause, ending.seconds) == (cause, 16), ending
    assert all(text in ending.message for text in texts), ending.message
    assert shown


def keeps_waiting(lab, text, **options):
    ending, _shown = wait(lab, timeout=18, **options)
    assert ending.cause == "timeout" and text in ending.message, ending


def deploy(lab, state=None, **options):
    lab.api.ok("POST", f"{APPS}/deployments", workload(**options))
    pod = serving.approver_pod(lab)
    if state:
        serving.report_container(lab, state)
    return pod


def issue(lab, name, node, key=None):
    file_request(lab, name, node, [node], key=key)
    serving.decide(lab, name, "Approved")
    return serving.certificate_of(lab, name)


def inventory(controller, lab, w1=None, **variables):
    controller.write_inventory(lab.hosts, **variables)
    content = yaml.safe_load(controller.inventory.read_text())
    groups = content["all"]["children"]
    groups["kube_control_plane"]["hosts"]["cp1"]["ip"] = "192.0.2.11"
    groups["kube_node"]["hosts"]["w1"].update(
        {"ip": "192.0.2.21", "ansible_python_interpreter": binaries.host_python(), **(w1 or {})}
    )
    controller.write(controller.inventory, content)


class TestScheduler:
    KEYS = ("a", "b", "node.kubernetes.io/not-ready", "node.kubernetes.io/unschedulable")

    def nodes(self, lab, chance, count):
        for number in range(count):
            pairs = chance.sample([(key, it) for key in self.KEYS[:3] for it in EFFECTS], chance.choice([0, 1, 1, 2]))
            taints = [{"key": key, "effect": effect, "value": chance.choice(["", "x"])} for key, effect in pairs]
            labels = {key: chance.choice(["1", "5", "x"]) for key in "kl" if chance.random() < 0.7}
            add_node(lab, f"n{number}", taints, {**labels, "pin": f"n{number}"}, cordoned=chance.random() < 0.15)
        return {item["metadata"]["name"]: Node.read(item) for item in lab.api.items(NODES)}

    def spec(self, chance, node):
        def toleration():
            key, effect = chance.choice(["", *self.KEYS]), chance.choice(["", "", *EFFECTS])
            if not key or chance.random() < 0.5:
                return {"key": key, "operator": "Exists", "effect": effect}
            return {"key": key, "value": chance.choice(["", "x"]), "effect": effect}

        def term():
            operator = chance.choice(OPERATORS)
            values = {"Exists": [], "DoesNotExist": [], "Gt": ["3"], "Lt": ["3"]}.get(operator, ["1", "x"])
            labels = {"matchExpressions": [{"key": chance.choice("kl"), "operator": operator, "values": values}]}
            name = {"key": "metadata.name", "operator": chance.choice(["In", "NotIn"]), "values": [node]}
            return chance.choice([labels, labels, labels, {**labels, "matchFields": [name]}, {}])

        spec = {"tolerations": [toleration() for _ in range(chance.randint(0, 3))]}
        spec["nodeSelector"] = {"k": chance.choice(["1", "5"])} if chance.random() < 0.2 else {}
        if chance.random() < 0.4:
            required = {"nodeSelectorTerms": [term() for _ in range(chance.randint(1, 2))]}
            spec["affinity"] = {"nodeAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": required}}
        return spec

    def test_the_model_agrees_on_300_combinations(self, lab):
        chance, expected = random.Random(5), {}
        nodes = self.nodes(lab, chance, 30)
        for number in range(300):
            node = f"n{number % 30}"
            spec = self.spec(chance, node)
            spec["nodeSelector"]["pin"] = node
            expected[f"p{number}"] = PodPlacement.read(spec).fits(nodes[node])
            containers = [{"name": "a", "image": "a"}]
            lab.api.ok("POST", PODS, {"metadata": {"name": f"p{number}"}, "spec": {**spec, "containers": containers}})
        assert 75 < sum(expected.values()) < 225

        def placed():
            pods = list(lab.api.items(PODS))
            return all(it["status"].get("conditions") for it in pods) and pods

        assert {it["metadata"]["name"]: "nodeName" in it["spec"] for it in wait_for("verdicts", placed)} == expected

    def test_the_model_agrees_on_daemon_sets(self, lab):
        chance, expected = random.Random(6), set()
        nodes = self.nodes(lab, chance, 10)
        for number in range(6):
            spec = self.spec(chance, f"n{number}")
            expected |= {
                (f"d{number}", name) for name, it in nodes.items() if PodPlacement.read(spec, daemon=True).fits(it)
            }
            lab.api.ok("POST", f"{APPS}/daemonsets", workload(f"d{number}", **spec))
        assert 10 < len(expected) < 50

        def placed():
            sets = [item["status"] for item in lab.api.items(f"{APPS}/daemonsets")]
            found = {(it["metadata"]["labels"]["app"], it["spec"].get("nodeName")) for it in lab.api.items(PODS)}
            counted = all(it.get("observedGeneration") for it in sets)
            whole = len(found) == sum(it["desiredNumberScheduled"] for it in sets)
            return counted and whole and all(node for _name, node in found) and found

        assert wait_for("their pods", placed) == expected


class TestWaiter:
    def test_no_approver(self, lab):
        add_node(lab, "w1")
        stops(lab, "no_approver", "approve_serving_certs")

    def test_the_cloud_taint_is_a_cause_unless_its_controller_can_run(self, lab):
        add_node(lab, "w1", [CLOUD_TAINT])
        assert deploy(lab)["status"]["conditions"][0]["reason"] == "Unschedulable"
        stops(lab, "taint", "uninitialized=true:NoSchedule on w1", "cloud controller")
        lab.api.ok("POST", f"{APPS}/daemonsets", workload("a-cloud-controller-manager", "c"))
        stops(lab, "taint")
        lab.api.ok("POST", f"{APPS}/daemonsets", workload("b-cloud-controller", "c", tolerations=[CLOUD_TAINT]))
        keeps_waiting(lab, "not scheduled")

    def test_no_pod_network_is_a_cause_unless_a_plugin_is_starting(self, lab):
        add_node(lab, "w1", network=False)
        deploy(lab)
        stops(lab, "no_pod_network", "w1 has no pod network")
        volumes, anywhere = [{"name": "c", "hostPath": {"path": "/etc/cni/net.d"}}], [{"operator": "Exists"}]
        plugin = workload("net", "net", volumes=volumes, tolerations=anywhere, hostNetwork=True)
        lab.api.ok("POST", f"{APPS}/daemonsets", plugin)
        keeps_waiting(lab, "not scheduled")

    def test_to_tolerate_not_ready_brings_no_network(self, lab):
        add_node(lab, "w1", network=False)
        assert deploy(lab, tolerations=[{"operator": "Exists"}])["spec"]["nodeName"] == "w1"
        stops(lab, "no_pod_network")

    def test_a_pod_that_admission_refuses(self, lab):
        labels = {"pod-security.kubernetes.io/enforce": "restricted"}
        lab.api.ok("POST", "/api/v1/namespaces", {"metadata": {"name": "strict", "labels": labels}})
        path = "/apis/apps/v1/namespaces/strict/deployments"
        lab.api.ok("POST", path, workload())
        wait_for("the refusal", lambda: "PodSecurity" in str(lab.api.ok("GET", path)))
        try:
            stops(lab, "admission", "violates PodSecurity")
        finally:
            lab.api.ok("DELETE", path)

    def test_an_image_that_cannot_be_pulled(self, lab):
        add_node(lab, "w1")
        deploy(lab, {"waiting": {"reason": "ImagePullBackOff", "message": "no such host"}})
        stops(lab, "image", "cannot be pulled on w1: no such host")
        assert wait(lab, [], events={8: lambda: serving.report_container(lab, RUNNING)})[0].cause is None

    def test_a_crash_loop_with_the_value_behind_it(self, lab):
        add_node(lab, "w1")
        crashed = {"waiting": {"reason": "CrashLoopBackOff"}}
        deploy(lab, env={"PROVIDER_REGEX": "^(?!api)"})
        serving.report_container(lab, crashed, restarts=1)
        keeps_waiting(lab, "is starting")
        serving.report_container(lab, crashed, restarts=3)
        stops(lab, "crash_loop", "3 times", "Go has no (?!")

    def test_a_denial_and_then_success(self, lab):
        add_node(lab, "w1")
        deploy(lab, RUNNING)
        file_request(lab, "a", "w1", ["w1", "192.0.2.21"])
        serving.decide(lab, "a", "Denied", REGEX_DENIAL)
        stops(lab, "denied", "for w1, 192.0.2.21", "provider regex", "Make providerRegex match")
        assert wait(lab, events={8: lambda: issue(lab, "b", "w1")})[0].cause is None
        assert wait(lab)[0].seconds == 0

    def test_a_request_that_skip_deny_step_leaves_pending(self, lab):
        add_node(lab, "w1")
        deploy(lab, RUNNING, env={"PROVIDER_IP_PREFIXES": "192.0.2.0/28"})
        file_request(lab, "a", "w1", ["w1", "192.0.2.21"])
        stops(lab, "denied", "192.0.2.21 is outside providerIpPrefixes")

    def test_a_request_that_the_signer_refuses(self, lab):
        add_node(lab, "w1")
        file_request(lab, "a", "w1", ["w1"], usages=["client auth"])
        serving.decide(lab, "a", "Approved")
        wait_for("the signer", lambda: "Failed" in str(lab.api.ok("GET", f"{REQUESTS}/a")))
        stops(lab, "signer_refused", "usages", approver=None)

    def test_a_missing_request_proves_nothing(self, lab, tmp_path):
        with serving.Kubelet(tmp_path) as kubelet, serving.Kubelet(tmp_path) as plain:
            add_node(lab, "w1", kubelet=kubelet)
            add_node(lab, "w2", kubelet=plain)
            own, key = pki.issue("w2"), serving.new_key()
            plain.install(own.certificate_pem, own.key)
            keeps_waiting(lab, "w1: its kubelet has no certificate", approver=None)
            certificate = issue(lab, "a", "w1", key)
            keeps_waiting(lab, "a was issued, but", approver=None)
            kubelet.install(certificate, key)
            lab.api.ok("DELETE", REQUESTS)
            assert wait(lab, approver=None)[0].cause is None
            stops(lab, "not_requested", "serverTLSBootstrap", nodes=["w2"], approver=None)
            foreign = pki.issue("system:node:w1", pki.issue("another"))
            kubelet.install(foreign.certificate_pem, foreign.key)
            keeps_waiting(lab, "not from the kubeconfig's authority", approver=None)
        keeps_waiting(lab, "does not answer", approver=None)

    def test_the_module(self, lab, controller):
        add_node(lab, "w1", [CLOUD_TAINT])
        deploy(lab)
        controller.write_inventory(lab.hosts)
        run, result = controller.task({"belay.k8s.csr_approver_wait": {"grace": 1}})
        assert (result["failed"], result["cause"], result["issued"]) == (True, "taint", [])
        assert "[cp1] Waiting (" in run.text


class TestApproval:
    def test_only_a_nodes_own_request_is_approved(self, lab, controller):
        inventory(controller, lab, belay_kubespray_version="2.28.0")
        controller.write("w1/etc/hostname", "w1.example.test\n")
        add_node(lab, "cp1", address="192.0.2.11")
        add_node(lab, "w1", address="192.0.2.99")  # What its kubelet claims.
        file_request(lab, "own-cp1", "cp1", ["cp1", "192.0.2.11"])
        file_request(lab, "own-w1", "w1", ["w1", "w1.example.test", "192.0.2.21"])
        file_request(lab, "as-another", "cp1", ["cp1"], user="system:node:w1")
        file_request(lab, "anothers-name", "w1", ["w1", "cp1"])
        file_request(lab, "from-status", "w1", ["w1", "192.0.2.99"])
        file_request(lab, "the-api", "w1", ["w1", "kubernetes.default.svc"])
        file_request(lab, "client", "w1", ["w1"], usages=[*serving.USAGES, "client auth"])
        file_request(lab, "stranger", "w9", ["w9"])
        playbook = "belay.k8s.approve_serving_certs"

        run = controller.play(playbook, "--check").succeeded()
        assert "Would approve 2, and left 6 pending" in run.text and not serving.decided(lab), run.output
        run = controller.play(playbook).succeeded()
        assert serving.decided(lab) == {"own-cp1", "own-w1"}
        assert "2 of 2 nodes hold" in run.text and "changed=1" in run.text
        assert "from-status of system:node:w1: neither the inventory nor the host gives 192.0.2.99" in run.text

        inventory(controller, lab, {"belay_node_sans": ["192.0.2.99"]}, belay_kubespray_version="2.28.0")
        run = controller.play(playbook, "--limit", "cp1").succeeded()
        assert "outside --limit" in run.text and "changed=1" not in run.text
        controller.play(playbook).succeeded()
        assert serving.decided(lab) == {"own-cp1", "own-w1", "from-status"}

    def test_a_request_that_is_replaced_after_it_was_judged(self, lab):
        file_request(lab, "a", "w1", ["w1"])
        item = lab.api.ok("GET", f"{REQUESTS}/a")
        lab.api.ok("DELETE", REQUESTS)
        file_request(lab, "a", "w1", ["kubernetes.default.svc"])
        judged = [{"name": "a", "uid": item["metadata"]["uid"], "spec": item["spec"]}]
        reply = serving.caller(lab)(Change("approve_requests", server={}, requests=judged, message=""))
        assert "replaced" in reply["a"] and not serving.decided(lab)


class TestPreflight:
    @pytest.mark.parametrize("installer", ["kubespray", "kubeadm"])
    def test_a_default_cluster_has_nothing_to_judge(self, lab, controller, installer):
        controller.write_inventory(lab.hosts, belay_installer=installer, belay_kubespray_version="2.30.0")
        run = controller.preflight(controller.installer(), belay_checks=CHECKS)
        assert run.is_clean() and not run.findings()

    @pytest.mark.exhaustive
    def test_the_second_run_of_the_workaround_needs_the_taint_gone(self, lab, controller):
        cloud = {"cloud_provider": "external", "external_cloud_provider": "vsphere"}
        inventory(controller, lab, **{**KUBESPRAY, "belay_kubespray_version": "2.24.0"}, **cloud)
        add_node(lab, "w1", [CLOUD_TAINT])
        arguments = (controller.installer("cluster.yml"), "--tags", "kubelet-csr-approver")
        controller.preflight(*arguments, belay_checks=CHECKS).failed("leaves out the step 'external_cloud_controller'")
        lab.api.ok("PATCH", f"{NODES}/w1", {"spec": {"taints": []}})
        assert "INSTALLER STARTED" in controller.preflight(*arguments, belay_checks=CHECKS).succeeded().text

    def test_the_only_node_is_drained_while_metallb_is_awaited(self, lab, controller):
        inventory(controller, lab, belay_kubespray_version="2.25.0", metallb_enabled=True)
        add_node(lab, "cp1")
        run = controller.preflight(controller.installer(), belay_checks=CHECKS)
        run.failed("cp1 is cordoned by the step 'pre-upgrade'", "--skip-tags metallb")
        # What the run would meet.
        lab.api.ok("PATCH", f"{NODES}/cp1", {"spec": {"unschedulable": True}})
        assert "unschedulable" in deploy(lab, name="controller")["status"]["conditions"][0]["message"]

    @pytest.mark.exhaustive
    def test_scale_is_judged_by_the_approver_that_is_there(self, lab, controller):
        inventory(controller, lab, dns_etchosts="192.0.2.21 w1", **KUBESPRAY)
        add_node(lab, "cp1", address="192.0.2.11")
        deploy(lab, RUNNING, env={"PROVIDER_REGEX": "^cp1$"})
        issue(lab, "a", "cp1")
        run = controller.preflight(controller.installer("scale.yml"), belay_checks=CHECKS).failed("w1 does not match")
        (finding,) = run.findings("csr.would_deny", "error")
        assert "cluster.yml --tags kubelet-csr-approver" in finding["fix"]
        # scale.yml does not bring dns_etchosts into CoreDNS.
        assert run.ids("warning") == {"csr.name_unresolved"}
        inventory(controller, lab, dns_etchosts="192.0.2.21 w1", **KUBESPRAY, **pasted(finding["fix"]))
        assert controller.preflight(controller.installer("cluster.yml"), belay_checks=CHECKS).is_clean()

    def test_verify_names_the_denial(self, lab, controller):
        inventory(controller, lab, **KUBESPRAY)
        add_node(lab, "w1", address="192.0.2.21")
        deploy(lab, RUNNING)
        file_request(lab, "a", "w1", ["w1"])
        serving.decide(lab, "a", "Denied", "The name could not be resolved")
        run = controller.play("belay.k8s.verify", belay_checks=CHECKS).failed("could not be resolved")
        assert run.ids("error") == {"csr.certificate_missing"}
        issue(lab, "b", "w1")
        assert controller.play("belay.k8s.verify", belay_checks=CHECKS).is_clean()

    def test_the_module_reads_live_nodes(self, lab, controller):
        add_node(lab, "cp1")
        controller.write_inventory(lab.hosts)
        steps = [{"name": "drain", "drain": ["cp1"]}, {"name": "health check", "apply": ["job"], "wait": ["job"]}]
        arguments = {"live_nodes": True, "workloads": [{"name": "job"}], "steps": steps}
        _run, result = controller.task({"belay.k8s.taint_order_check": arguments})
        assert result["failed"] and "cp1 is cordoned by the step 'drain'" in result["chain"][-1]


def test_an_api_restart_and_then_no_signer(lab, request):
    request.addfinalizer(lambda: lab.start_controller_manager(serving.CONTROLLERS))
    add_node(lab, "w1")
    file_request(lab, "a", "w1", ["w1"])
    lab.hosts[0].stop()
    events = {30: lab.restart, 34: lambda: (serving.decide(lab, "a", "Approved"), serving.certificate_of(lab, "a"))}
    ending, shown = wait(lab, approver=None, events=events)
    assert ending.cause is None and "API: the API server" in shown[0] and "a is pending" in shown[-1]

    lab.start_controller_manager("--controllers=serviceaccount")
    add_node(lab, "w2")
    file_request(lab, "b", "w2", ["w2"])
    serving.decide(lab, "b", "Approved")
    stops(lab, "no_signer", "b is approved, but nothing signs it", approver=None)
