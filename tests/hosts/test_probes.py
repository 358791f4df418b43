"""The probes on real hosts, over SSH and sudo, beside the programs whose failure they foretell."""

import json
import os
import subprocess

import pytest

from tests.hostlab import kubeadm, kubespray, network
from tests.hostlab.build import software
from tests.hostlab.lab import Lab
from tests.hosts.breakages import create
from tests.lab import namespaces
from tests.lab.controller import Controller
from tests.lab.mirror import Mirror
from tests.lab.networked import NetworkedCluster
from tests.lab.rehearsals import made_up_checkout, play

CHECKS = ["host.path_closed", "host.balancer_unreachable", "host.*_unavailable"]


def guard(lab, playbook="preflight", *arguments, **variables):
    """Return the findings of the probes, and each check's status."""
    given = {"belay_report_dir": lab.folder / "report", "belay_checks": CHECKS, **variables}
    done = lab.playbook(f"belay.k8s.{playbook}", *arguments, variables=given, check=False)
    assert "met an unexpected" not in done.stdout, done.stdout
    report = json.loads((lab.folder / "report/report.json").read_text())
    assert not any(lab.run(host, "pgrep -x belay-probe", check=False).stdout for host in lab.hosts)
    return report["findings"], {check["id"].removeprefix("host."): check["status"] for check in report["checks"]}


def test_a_worker_cannot_join_through_a_firewall_until_the_fix_is_run():
    with Lab("probes-kubeadm").temporary() as lab:
        lab.install_collection()
        kubeadm.create_cluster(lab, encryption=None)
        lab.add_hosts({"worker1": ["kube_node"]})
        chain = "{ type filter hook input priority 0; policy drop; ct state established accept; iif lo accept; "
        lab.run("cp1", "nft -f -", input=f"table inet site {{ chain input {chain} tcp dport 22 accept; }}; }}\n")
        (finding,), _statuses = guard(lab, belay_operation="scale")
        assert (finding["severity"], finding["subject"]) == ("error", "cp1")
        assert "6443/tcp, for the API, from worker1: dropped" in finding["evidence"]
        version = f"curl -ksf --max-time 5 https://{lab.host('cp1').address}:6443/version"
        assert lab.run("worker1", version, check=False).returncode == 28
        lab.run("cp1", "\n".join(line for line in finding["fix"].splitlines() if line.startswith("  ")))
        assert guard(lab, belay_operation="scale")[0] == []
        lab.playbook(kubeadm.INSTALL)
        findings, statuses = guard(lab, belay_operation="upgrade", belay_kube_version="1.34.3")
        assert not findings and statuses["path_closed"] == statuses["image_unavailable"] == "passed"
        findings, _statuses = guard(lab, belay_operation="upgrade", belay_kube_version="1.34.99")
        assert {(one["id"], one["severity"]) for one in findings} == {("host.image_unavailable", "warning")}
        assert guard(lab, "verify") == ([], {"path_closed": "passed", "balancer_unreachable": "not_applicable"})

        lab.add_hosts({"worker2": ["kube_node"]})
        the_plugins_port_is_closed_to_a_worker_outside_the_limit(lab)
        a_clone_cannot_join_under_the_name_of_a_node(lab)


def the_plugins_port_is_closed_to_a_worker_outside_the_limit(lab):
    # Only Cilium's objects are there, with pods that do nothing.
    pod = {"containers": [{"name": "agent", "image": "registry.k8s.io/pause:3.10"}], "hostNetwork": True}
    template = {"metadata": {"labels": {"a": "b"}}, "spec": {**pod, "tolerations": [{"operator": "Exists"}]}}
    spec = {"selector": {"matchLabels": {"a": "b"}}, "template": template}
    lab.run("cp1", create("apps/v1", "DaemonSet", "cilium", spec=spec))
    kubeadm.kubectl(lab, "create configmap cilium-config --from-literal tunnel-port=8473")
    kubeadm.kubectl(lab, "rollout status daemonset cilium --timeout 120s")
    rule = f"ip saddr {lab.host('worker1').address} udp dport 8473 reject"
    chain = f"chain input {{ type filter hook input priority 0; {rule}; }}"
    lab.run("worker2", "nft -f -", input=f"table inet site {{ {chain}; }}\n")
    (finding,), _statuses = guard(lab, "preflight", "--limit", "worker2", belay_operation="scale")
    assert "8473/udp, for Cilium's VXLAN, from worker1: refused" in finding["evidence"]
    lab.run("worker2", "\n".join(line for line in finding["fix"].splitlines() if line.startswith("  ")))
    assert guard(lab, "preflight", "--limit", "worker2", belay_operation="scale")[0] == []


def a_clone_cannot_join_under_the_name_of_a_node(lab):
    def findings():
        return guard(lab, "preflight", "--limit", "worker2", belay_operation="scale", belay_checks=["host.identity"])[0]

    lab.run("worker2", "hostname worker1")
    (finding,) = findings()
    assert finding["subject"] == "worker2" and "the Node worker1 has" in finding["evidence"][0]
    lab.run("worker2", "cat >/run/balancer.cfg", input=lab.run("cp1", "cat /etc/api-balancer.cfg").stdout)
    lab.run("worker2", "systemd-run haproxy -db -f /run/balancer.cfg")
    invitation = lab.run("cp1", "kubeadm token create --print-join-command").stdout.removeprefix("kubeadm join")
    done = lab.run("worker2", f"/opt/lab/kubernetes/1.33.4/kubeadm join phase kubelet-start {invitation}", check=False)
    assert 'a Node with name "worker1" and status "Ready" already exists' in done.stderr
    lab.run("worker2", "hostname worker2")
    assert findings() == []


@pytest.mark.skipif(not os.path.isfile(f"{os.environ.get('KUBESPRAY_DIR')}/cluster.yml"), reason="needs a checkout")
def test_kubespray_fails_on_the_sources_that_the_guard_names():
    with Lab("probes-kubespray").temporary() as lab:
        lab.install_collection()
        kubespray.add_host(lab)
        checkout, playbook = kubespray.checkout(), kubespray.virtualenv() / "bin/ansible-playbook"
        environment = {**lab.environment(), "ANSIBLE_CONFIG": str(checkout / "ansible.cfg")}
        environment["ANSIBLE_CACHE_PLUGIN_CONNECTION"] = str(lab.folder / "facts")

        def run(*playbooks, **variables):
            extra = {"belay_report_dir": str(lab.folder), "belay_kubespray_dir": str(checkout), "belay_checks": CHECKS}
            extra.update(kube_version="1.33.4", download_retries=1, pkg_install_retries=1, retry_stagger=1, **variables)
            argv = lab.inside(playbook, "-b", "-e", json.dumps(extra), *playbooks)
            return subprocess.run(argv, env=environment, stdin=subprocess.DEVNULL, capture_output=True, text=True)

        def findings(**variables):
            done = run("belay.k8s.preflight", **variables)
            assert "met an unexpected" not in done.stdout, done.stdout
            report = json.loads((lab.folder / "report.json").read_text())
            assert not [check for check in report["checks"] if check["status"] == "unknown"], done.stdout
            return {(one["id"], one["severity"]): one for one in report["findings"]}

        bridge = network.NAMESPACES / lab.network.namespace()
        with namespaces.made_in(bridge, lambda: Mirror(address="10.77.0.1")) as mirror:
            lab.run("cp1", f"echo 'deb {mirror.url}/debian bookworm main' > /etc/apt/sources.list")
            # As on Ubuntu. Without this stamp, the task's second try passes.
            lab.run("cp1", "cd /var/lib/apt; mkdir -p periodic; touch -d '2 days ago' periodic/update-success-stamp")
            lab.set_variables("mirror", {"runc_download_url": f"{mirror.url}/runc"})
            found = findings()
            assert set(found) == {("host.packages_unavailable", "error"), ("host.file_unavailable", "error")}
            assert "runc_download_url is" in found["host.file_unavailable", "error"]["evidence"][1]
            assert mirror.methods() == {"HEAD"}
            done = run(checkout / "cluster.yml")
            assert "Failed to update apt cache" in done.stdout, done.stdout
            lab.run("cp1", ": > /etc/apt/sources.list")
            done = run(checkout / "cluster.yml", "--tags=container-engine")
            assert "runc : Download_file | Download item] *" in done.stdout.rpartition("fatal:")[0][-300:], done.stdout
            assert mirror.requests[-1][:2] == ("GET", "/runc")
            mirror.paths["/runc"] = (200, {}, (software.folder() / "downloads/runc").read_bytes())
            assert findings() == {}

            mirror.serve_images()
            prefixes = ("registry.k8s.io", "docker.io")
            entry = {"server": mirror.url, "mirrors": [{"host": mirror.url, "capabilities": ["pull", "resolve"]}]}
            given = {"containerd_registries_mirrors": [{"prefix": prefix, **entry} for prefix in prefixes]}
            (finding,) = findings(download_container=True, **given).values()
            assert (finding["id"], finding["severity"]) == ("host.image_unavailable", "error")
            assert f"{mirror.name} does not have them" in finding["message"]


def test_containerd_asks_a_mirror_for_what_the_probe_has_and_fails_with_it(tmp_path):
    with Lab("probes-containerd").temporary() as lab:
        lab.install_collection()
        lab.add_hosts({"cp1": ["kube_control_plane"]})
        bridge = network.NAMESPACES / lab.network.namespace()
        with namespaces.made_in(bridge, lambda: Mirror(tmp_path, "10.77.0.1")) as mirror:
            mirror.serve_images("calico/node:v3")
            folder, pull = (
                "/etc/containerd/certs.d",
                "ctr -n k8s.io images pull --hosts-dir {} quay.invalid/calico/cni:v3",
            )
            checkout = made_up_checkout(Controller(tmp_path, tmp_path), [play({"command": pull.format(folder)})])
            own = f"{folder}/quay.invalid"
            lab.run("cp1", f"mkdir -p {own}; cat > {own}/ca.pem", input=mirror.authority.read_text())
            for setting, ours, theirs in (
                ("", "does not trust", "x509"),
                ('ca = "ca.pem"', "does not have", "statusnotfound"),
            ):
                lab.run("cp1", f"cat > {own}/hosts.toml", input=f'[host."{mirror.url}"]\n{setting}\n')
                (finding,), _statuses = guard(lab, belay_kubespray_dir=checkout)
                asked, mirror.requests = mirror.requests[:1], []
                done = lab.run("cp1", pull.format(folder), check=False)
                assert finding["severity"] == "error" and ours in finding["message"]
                assert done.returncode and theirs in done.stderr.lower()
                assert [one[:2] for one in asked] == [one[:2] for one in mirror.requests[:1]]


def test_firewalld_with_only_ssh_open(tmp_path):
    with namespaces.Network(tmp_path / "network", namespaces.NETFILTER + namespaces.FIREWALLD) as lan:
        cluster = NetworkedCluster(tmp_path, lan, ["cp1", "cp2"])
        host = lan.hosts["cp2"]
        host.run("mkdir -p /run/dbus; id messagebus || useradd --system messagebus")
        # As the package's own script does.
        host.run("cd /usr/share/polkit-1/actions; cp *FirewallD1.server.policy* org.fedoraproject.FirewallD1.policy")
        host.start("dbus-daemon", "--system", "--nofork", "--nopidfile")
        host.run("for try in $(seq 100); do test -S /run/dbus/system_bus_socket || sleep 0.1; done")
        host.start("/usr/sbin/firewalld", "--nofork", "--nopid", "--log-target=console")
        host.run("for try in $(seq 20); do firewall-cmd --state && exit; sleep 1; done; false")
        host.run("firewall-cmd --permanent --zone=internal --add-interface=eth0; firewall-cmd --reload")
        finding = cluster.judge().of("path_closed")[0]
        assert (finding.subject, finding.severity) == ("cp2", "error") and "members cannot meet" in finding.message
        assert "firewalld stops it, in the zone internal" in finding.evidence
        for each in cluster.judge().findings:
            cluster.follow(each)
        assert cluster.judge().is_clean()
        host.run("firewall-cmd --reload")
        assert cluster.judge().is_clean()
