"""Verify on a cluster that is broken in one way after another, and mended each time. The tests share one lab."""

import re
import subprocess
import sys

import pytest

from tests.hostlab import kubeadm
from tests.hostlab.build import debian, images, software
from tests.hostlab.lab import Lab
from tests.hostlab.process import wait_for
from tests.hosts.breakages import AFTER_A_GREEN_RUN, HIDDEN, RESTART_KUBELET, TOOLS, TWENTY, restart
from tests.hosts.test_encryption import play
from tests.lab import binaries
from tests.lab.collection import CHECKOUT

BREAKAGES = {**HIDDEN, **AFTER_A_GREEN_RUN, **TWENTY}
VERIFY, COREDNS = "belay.k8s.verify", "127.0.0.1:1/coredns:1"
CANARY = {"belay_checks": ["upgrade.canary"], "belay_verify_canary": True, "belay_verify_canary_image": TOOLS}


@pytest.fixture(scope="module")
def lab():
    with Lab("verify").temporary() as lab:
        lab.install_collection()
        kubeadm.create_cluster(lab, control_planes=1, workers=1, encryption=None)
        import_busybox(lab)
        yield lab


def import_busybox(lab):
    links = {f"bin/{name}": "busybox" for name in ("sh", "nslookup", "sleep", "ssl_client", "timeout", "wget")}
    import_image(lab, images.Image([TOOLS], {"bin/busybox": debian.root_file_system() / "bin/busybox"}, links))


def import_image(lab, image):
    archive = lab.folder / "image.tar"
    images.write(image, debian.root_file_system(), archive)
    for host in lab.hosts:
        command = [*lab.ssh_command(host), "sudo ctr -n k8s.io images import -"]
        subprocess.run(command, input=archive.read_bytes(), check=True, capture_output=True)


def canary_objects(lab):
    return kubeadm.kubectl(lab, "-n kube-system get pod,service,serviceaccount,job -l belay.k8s/canary -o name").split()


def evidence(run):
    return {finding["subject"]: " ".join(finding["evidence"]) for finding in run.findings("upgrade.canary")}


def test_a_healthy_cluster_is_clean_with_the_default_canary(lab):
    run = play(lab, VERIFY, belay_verify_canary=True)
    assert run.is_clean() and "its log can be read" in evidence(run)["cp1, worker1"]
    assert canary_objects(lab) == []


def test_the_canary_with_a_shell_crosses_the_network(lab):
    run = play(lab, VERIFY, **CANARY)
    assert run.is_clean() and evidence(run)["cp1, worker1"].endswith("another node answers not tried: names resolve")

    # A DNS Service without pods, and a host that forwards nothing.
    kubeadm.kubectl(lab, "-n kube-system create service clusterip dns --tcp 53")
    kubeadm.kubectl(lab, "-n kube-system label service dns k8s-app=kube-dns")
    lab.run(
        "worker1",
        "nft 'add table inet cut; add chain inet cut out { type filter hook forward priority 0; policy drop; }'",
    )
    try:
        messages = {finding["message"] for finding in play(lab, VERIFY, **CANARY).failed().findings()}
    finally:
        lab.run("worker1", "nft delete table inet cut")
        kubeadm.kubectl(lab, "-n kube-system delete service dns")
    assert {"A pod cannot resolve a Service's name.", "A pod cannot reach a pod on another node."} <= messages
    assert canary_objects(lab) == []


def test_the_canary_resolves_a_name_through_coredns(lab):
    program = binaries.conda_prefix("coredns", ["coredns"]) / "bin/coredns"
    import_image(lab, images.Image([COREDNS], {"coredns": program}, entrypoint=["/coredns"]))
    lab.run("cp1", "sed '/^dns:/,+1d' /root/kubeadm-init.yaml > /root/with-dns.yaml")
    manifest = lab.run("cp1", "kubeadm init phase addon coredns --print-manifest --config /root/with-dns.yaml").stdout
    # The lab has no name server to forward to, and conda-forge's CoreDNS is older than the cache's options.
    manifest = re.sub(r" *(forward \.|cache 30) [^}]*}\n", "", re.sub(r"image: .*", f"image: {COREDNS}", manifest))
    kubeadm.kubectl(lab, "apply -f -", manifest)
    try:
        kubeadm.kubectl(lab, "-n kube-system rollout status deployment coredns --timeout 180s")
        run = play(lab, VERIFY, **CANARY)
    finally:
        kubeadm.kubectl(lab, "delete --cascade=foreground -f -", manifest)
    shown = evidence(run)["cp1, worker1"]
    assert run.is_clean() and "names resolve" in shown and "not tried" not in shown


def test_programs_that_were_restarted_on_purpose_are_clean(lab):
    for programs in (["kube-controller-manager", "kube-scheduler"],) * 3 + (["etcd", "kube-apiserver"],):
        lab.run("cp1", f"{restart(*programs)}; sleep 15")
    lab.run("worker1", RESTART_KUBELET)
    wait_for("the API", lambda: not lab.run("cp1", f"{kubeadm.KUBECTL} get --raw /readyz", check=False).returncode, 180)
    run = play(lab, VERIFY)
    assert run.is_clean() and not run.findings("upgrade.restart_loop"), run.output


def test_the_cluster_removes_the_canary_of_a_verify_that_was_killed(lab):
    kubeconfig, kubectl = lab.folder / "admin.conf", software.folder() / "kubernetes/1.33.4/kubectl"
    kubeconfig.write_text(lab.run("cp1", "cat /etc/kubernetes/admin.conf").stdout)
    host = f"host_at('/', kubeconfig='{kubeconfig}', kubectl='{kubectl}')"
    server = {"url": f"https://{lab.host('cp1').address}:6443"}
    chosen = {"worker1": {"name": TOOLS, "pull": "Never", "may_have_shell": True}}
    # It stops at the point where it would remove them.
    script = (
        "import signal; from plugins.module_utils._changes import canary; from tests.lab.serving import host_at; "
        f"canary.remove_canaries = lambda *_: signal.pause(); canary.run_canaries({host}, {server}, 'a', {chosen}, 10)"
    )
    with subprocess.Popen(lab.inside(sys.executable, "-c", script), cwd=CHECKOUT) as process:
        try:
            wait_for("the canary", lambda: len(canary_objects(lab)) == 4, 60)
        finally:
            process.kill()
    assert canary_objects(lab)
    wait_for("the Job's deadline", lambda: not canary_objects(lab), 180)


@pytest.mark.parametrize("breakage", BREAKAGES.values(), ids=BREAKAGES)
def test_the_cause_is_named_and_mending_it_clears_the_finding(lab, breakage):
    def is_named():
        findings = play(lab, VERIFY, belay_timeout=15).findings()
        causes = [(one["id"], " ".join([*one["evidence"][:1], one["message"]])) for one in findings]
        print(causes)
        return any(re.fullmatch(breakage.check, check) and re.search(breakage.cause, text) for check, text in causes)

    def is_healthy():  # The other families read the API once, perhaps while it starts.
        run = play(lab, VERIFY)
        print(run.output)
        return run.report["status"] == "passed" and not run.ids("warning")

    try:
        breakage.apply(lab)
        wait_for("the cause to be named", is_named, 180)
    finally:
        breakage.revert(lab)
    wait_for("a clean verify", is_healthy, 400)
