"""The probes of paths, between network namespaces with real firewalls."""

import json
import os
import subprocess
import time

import pytest

from plugins.module_utils._portable import path_probes
from plugins.plugin_utils._observe import path_probes as prober
from tests.fake.cluster import KUBEADM
from tests.lab import binaries, namespaces
from tests.lab.networked import NetworkedCluster

pytestmark = pytest.mark.skipif(bool(namespaces.obstacle()), reason=str(namespaces.obstacle()))

ONLY_SSH = """
    nft add table inet site
    nft add chain inet site input '{{ type filter hook input priority 0; policy drop; }}'
    nft add rule inet site input ct state vmap '{{ established : accept, related : accept, invalid : drop }}'
    nft add rule inet site input iif lo accept
    nft add rule inet site input tcp dport '{{ 22, {} }}' accept
"""
HOLDER = """
import socket, sys
held = socket.create_server(("", int(sys.argv[1])))
print(flush=True)
while True:
    link = held.accept()[0]
    print(link.recv(100), flush=True)
    link.close()
"""


@pytest.fixture
def make(tmp_path, monkeypatch):
    # Nothing is lost between namespaces, so a dropped packet need not be waited for long.
    monkeypatch.setattr(path_probes, "CALL_SECONDS", 1.0)
    with namespaces.Network(tmp_path / "network") as network:
        yield lambda *names: NetworkedCluster(tmp_path, network, names or ("cp1", "cp2", "w1"))


def rule(text, hook="input"):
    chain = f"nft add chain inet site {hook} '{{ type filter hook {hook} priority 0; }}'"
    return f"nft add table inet site; {chain}; nft add rule inet site {hook} {text}"


def hold(host, port):
    process = host.start(binaries.host_python(), "-c", HOLDER, port, stdout=subprocess.PIPE, text=True)
    process.stdout.readline()
    return process


def eventually(holds):
    for _attempt in range(300):
        if holds():
            return True
        time.sleep(0.05)
    return False


def nothing_is_left(cluster):
    hosts = cluster.network.hosts.values()
    return eventually(lambda: not any(host.processes("belay-probe") for host in hosts))


def asked(cluster, operation):
    return [(host, one["arguments"]) for host, one in cluster.requests if one["operation"] == operation]


def test_open_paths_pass_with_one_fork_and_one_module_run_on_a_worker(make, monkeypatch):
    monkeypatch.setattr(prober, "BATCH", 4)
    cluster = make("cp1", "cp2", "cp3", *(f"w{number}" for number in range(1, 9)))
    cluster.forks = 1
    result = cluster.judge()
    assert result.is_clean() and result.status("path_closed") == "passed"
    assert [host for host, _one in cluster.requests].count("w3") == 1 and not asked(cluster, "end_probes")
    (calls,) = [own["calls"] for host, own in asked(cluster, "probe_paths") if host == "w3"]
    assert sorted(call["port"] for call in calls) == [4789, 4789, 6443, 6443, 6443]
    assert all(call["has_listener"] for call in calls) and nothing_is_left(cluster)


def test_etcd_fails_behind_a_firewall_that_the_guard_names_and_starts_once_the_fix_is_run(make, tmp_path):
    cluster = make("cp1", "cp2")
    hosts = cluster.network.hosts
    for host in hosts.values():
        host.run(ONLY_SSH.format("6443, 10250"))
    result = cluster.judge(kube_network_plugin="cni")
    assert result.found == {("path_closed", "error")} and nothing_is_left(cluster)
    first = result.findings[0]
    assert "etcd's members cannot meet" in first.message
    assert {"2380/tcp, for etcd's peers, from cp1: dropped"} <= {
        line for one in result.findings for line in one.evidence
    }
    assert "nftables stops it, in the chain input of the table inet site" in first.evidence

    def etcd_is_healthy(seconds):
        peers = ",".join(f"{name}=http://{host.address}:2380" for name, host in hosts.items())
        members = [
            host.start(
                binaries.etcd() / "etcd",
                *(f"--name={name}", "--data-dir=/run/etcd", f"--initial-cluster={peers}", "--log-level=fatal"),
                *(f"--{kind}-peer-urls=http://{host.address}:2380" for kind in ("listen", "initial-advertise")),
            )
            for name, host in hosts.items()
        ]
        health = f"{binaries.etcd()}/etcdctl --dial-timeout={seconds}s --command-timeout={seconds}s endpoint health"
        status = hosts["cp1"].run(health, check=False).returncode
        for member in members:
            member.kill()
            member.wait()
        return status == 0

    assert not etcd_is_healthy(4)
    for finding in result.findings:
        cluster.follow(finding)
    assert cluster.judge(kube_network_plugin="cni").is_clean()
    assert etcd_is_healthy(30)


UFW = "cp /usr/share/ufw/ufw.conf /usr/share/ufw/iptables/*.rules /etc/ufw; ufw logging off; "
FIREWALLS = {
    "a reset": (rule("tcp dport 10250 reject with tcp reset"), "refused", "nft insert"),
    "port unreachable": (rule("tcp dport 10000-11000 reject"), "refused", "nft insert"),
    "prohibited": (rule("tcp dport 10250 reject with icmpx admin-prohibited"), "an ICMP error", "nft insert"),
    "by source": (rule("ip saddr 10.78.0.0/24 tcp dport != 22 ct state new drop"), "dropped", "nft insert"),
    "before routing": (rule("tcp dport 10250 drop", "prerouting"), "dropped", "inet site prerouting"),
    "iptables": (
        "iptables -N site; iptables -A INPUT -j site; iptables -A site -p tcp -m multiport --dports 80,10250 -j DROP",
        "dropped",
        "iptables -I INPUT -s 10.78.0.0/24 -p tcp --dport 10250 -j ACCEPT",
    ),
    "ufw": (
        UFW + "ufw allow 4789/udp; ufw --force enable",
        "dropped",
        "ufw prepend allow from 10.78.0.0/24 to any port 10250",
    ),
    "a rule of ufw": (UFW + "ufw default allow; ufw deny 10250/tcp; ufw --force enable", "dropped", "ufw "),
}


@pytest.mark.parametrize(("firewall", "what", "command"), FIREWALLS.values(), ids=FIREWALLS)
def test_each_firewall_is_named_and_its_command_opens_the_port(make, firewall, what, command):
    cluster = make("cp1", "w1")
    cluster.network.hosts["w1"].run(firewall)
    finding = cluster.judge().only("path_closed", "error")
    assert finding.subject == "w1" and command in finding.fix
    assert finding.evidence[0].startswith("10250/tcp, for the kubelet, from cp1") and what in finding.evidence[0]
    assert "stops it" in finding.evidence[-1]
    cluster.follow(finding)
    assert cluster.judge().is_clean() and nothing_is_left(cluster)


def test_a_firewall_that_passes_all_that_is_needed_is_no_finding(make):
    cluster = make()
    for host in cluster.network.hosts.values():
        host.run(ONLY_SSH.format("2379-2380, 7443, 10250") + "nft add rule inet site input udp dport 8472 accept")
    assert cluster.judge(kube_network_plugin="flannel", kube_apiserver_port=7443).is_clean()


def test_a_rule_on_the_way_out_is_blamed_on_the_client(make):
    cluster = make()
    cluster.network.hosts["w1"].run(rule("tcp dport 6443 drop", "output"))
    finding = cluster.judge().only("path_closed", "error")
    assert (finding.subject, finding.evidence[0]) == ("w1", "6443/tcp, for the API, to cp1 and cp2: dropped")
    cluster.follow(finding)
    assert cluster.judge().is_clean()


def test_a_filter_between_the_hosts_is_blamed_on_neither_and_workers_share_one_finding(make):
    cluster = make("cp1", "w1", "w2")
    cluster.network.hosts["w1"].run(rule("tcp dport 80 drop"))
    for name in ("w1", "w2"):
        chain = "nft add chain netdev wire in '{ type filter hook ingress device eth0 priority 0; }'"
        cluster.network.hosts[name].run(
            f"nft add table netdev wire; {chain}; nft add rule netdev wire in tcp dport 10250 drop"
        )
    finding = cluster.judge().only("path_closed", "error")
    assert finding.subject == "w1, w2" and "security groups" in finding.fix and len(finding.evidence) == 1


def test_silent_udp_is_a_warning_and_refused_udp_an_error_and_a_lost_reply_nothing(make):
    cluster = make("cp1", "w1")
    worker = cluster.network.hosts["w1"]
    worker.run(rule("udp dport 4789 drop"))
    assert "pods on different nodes" in cluster.judge().only("path_closed", "warning").message
    assert cluster.judge(calico_vxlan_mode="Never", calico_network_backend="bird").is_clean()
    worker.run("nft flush ruleset; " + rule("udp dport 4789 reject"))
    assert cluster.judge().only("path_closed", "error")
    worker.run("nft flush ruleset; " + rule("udp sport 4789 drop", "output"))
    assert cluster.judge().is_clean() and nothing_is_left(cluster)


def test_the_port_of_an_installed_component_is_never_taken_and_nothing_is_said_to_it(make):
    cluster = make("cp1", "cp2")
    installed = cluster.network.hosts["cp2"]
    installed.write("/etc/etcd.env", "")
    peers = hold(installed, 2380)  # Its port for clients is down, as during a restart.
    assert cluster.judge().is_clean()
    calls = [call for host, own in asked(cluster, "probe_paths") if host == "cp1" for call in own["calls"]]
    assert {call["port"] for call in calls if not call["has_listener"]} == {2379, 2380}
    assert peers.stdout.readline() == "b''\n"
    installed.run(rule("tcp dport '{ 2379, 2380 }' reject with tcp reset"))
    assert [line[:4] for line in cluster.judge().only("path_closed", "error").evidence[:2]] == ["2380", "2379"]


def test_a_component_whose_files_the_inventory_has_moved_keeps_its_port_too(make):
    cluster = make("cp1", "w1")
    cluster.api_server()  # In the fake's folder, where the host's own search does not look.
    assert cluster.judge().is_clean()
    calls = [call for host, own in asked(cluster, "probe_paths") if host == "w1" for call in own["calls"]]
    assert {call["port"]: call["has_listener"] for call in calls} == {6443: False, 4789: True}


def test_a_new_member_of_a_live_cluster_takes_no_request_for_the_api(make):
    cluster = make("cp1", "cp2")
    cluster.api_server()
    assert cluster.judge().is_clean()
    calls = [call for host, own in asked(cluster, "probe_paths") if host == "cp1" for call in own["calls"]]
    assert [call["port"] for call in calls if not call["has_listener"]] == [6443]


def test_a_translated_address_reaches_the_listener_where_any_address_may_be_bound(make):
    cluster = make("cp1", "w1")
    member, worker = cluster.network.hosts.values()
    cluster.hosts["cp1"]["access_ip"] = "10.78.9.9"
    member.run("echo 1 > /proc/sys/net/ipv4/ip_nonlocal_bind")
    worker.run(f"iptables -t nat -A OUTPUT -d 10.78.9.9 -j DNAT --to-destination {member.address}")
    assert cluster.judge().is_clean()


def test_an_address_that_leads_nowhere_is_not_taken_for_a_firewall(make, monkeypatch):
    cluster = make("cp1", "w1")
    cluster.hosts["cp1"]["access_ip"] = "10.99.0.1"
    finding = cluster.judge().only("path_closed", "error")
    assert finding.subject == "w1" and "there is no route to 10.99.0.1" in finding.evidence[0]
    cluster.hosts["cp1"]["access_ip"] = "10.78.9.9"
    assert "no machine on the network has" in cluster.judge().only("path_closed", "error").evidence[0]


def test_a_host_without_ip_is_called_at_the_address_of_its_default_route(make):
    cluster = make("cp1", "w1")
    cluster.hosts["w1"] = {}
    assert "no default route" in cluster.judge().reasons["path_closed"]
    cluster.network.hosts["w1"].run("ip route add default via 10.78.0.1; " + rule("tcp dport 10250 drop"))
    assert cluster.judge().only("path_closed", "error").subject == "w1"


def test_ipv6(make):
    cluster = make("cp1", "w1")
    for number, (name, host) in enumerate(cluster.network.hosts.items(), 1):
        host.run(f"ip address add fd00:78::{number}/64 dev eth0 nodad")
        cluster.hosts[name] = {"ip6": f"fd00:78::{number}", "ipv4_stack": False, "ipv6_stack": True}
    cluster.network.hosts["cp1"].run("ip6tables -A INPUT -p tcp --dport 6443 -j REJECT --reject-with adm-prohibited")
    finding = cluster.judge().only("path_closed", "error")
    assert "ip6tables -I INPUT" in finding.fix
    cluster.follow(finding)
    assert cluster.judge().is_clean()


def test_the_load_balancer(make):
    cluster = make("cp1", "w1")
    given = {"belay_checks": ["host.balancer_*"], "loadbalancer_apiserver": {"address": "10.78.0.1", "port": 8443}}
    finding = cluster.judge(**given).only("balancer_unreachable", "warning")
    assert finding.subject == "cp1, w1" and "until an API server is ready" in finding.message
    assert cluster.judge(**given, kube_vip_enabled=True).status("balancer_unreachable") == "not_applicable"
    cluster.api_server()
    assert cluster.judge(**given).only("balancer_unreachable", "error")
    assert "kube-vip" in cluster.judge(**given, kube_vip_enabled=True).only("balancer_unreachable", "warning").message
    unused = cluster.judge(**given, loadbalancer_apiserver_localhost=True)
    assert unused.status("balancer_unreachable") == "not_applicable"
    hold(cluster.network.switch, 8443)
    assert cluster.judge(**given).is_clean()
    cluster.network.switch.run(rule("ip saddr 10.78.0.11 drop"))
    assert "lead back" in cluster.judge(**given).only("balancer_unreachable", "warning").message
    named = {**given, "apiserver_loadbalancer_domain_name": "lb.invalid"}
    assert "does not resolve" in cluster.judge(**named).only("balancer_unreachable", "error").evidence[0]


def test_a_host_that_falls_silent_is_unknown_and_the_listeners_that_wait_for_it_are_stopped(make):
    cluster = make()
    cluster.silent.add("w1")
    result = cluster.judge()
    assert not result.findings and result.reasons["path_closed"].startswith("w1: ") and nothing_is_left(cluster)


def kill_the_controller_after_the_first_step(cluster, monkeypatch):
    with monkeypatch.context() as patch:
        step = prober.PathProber._step
        patch.setattr(prober.PathProber, "_step", lambda *arguments: (step(*arguments), os._exit(0)))
        if not (child := os.fork()):
            cluster.judge()
            os._exit(1)
        assert os.waitpid(child, 0)[1] == 0


def test_a_listener_whose_controller_has_died_ends_with_its_time_an_install_or_the_next_guard(make, monkeypatch):
    cluster = make("cp1", "w1")
    member, worker = cluster.network.hosts.values()
    kill_the_controller_after_the_first_step(cluster, monkeypatch)
    assert member.processes("belay-probe") and worker.processes("belay-probe")
    member.write("/etc/kubernetes/manifests/kube-apiserver.yaml", "")
    assert eventually(lambda: not member.processes("belay-probe")) and worker.processes("belay-probe")
    assert cluster.judge().is_clean() and nothing_is_left(cluster)
    monkeypatch.setattr(prober, "LISTENER_SECONDS", 1)
    monkeypatch.setattr(prober, "SECONDS_PER_HOST", 0)
    kill_the_controller_after_the_first_step(cluster, monkeypatch)
    assert nothing_is_left(cluster)


def test_a_listener_that_ends_too_early_is_no_proof_of_a_firewall(make, monkeypatch):
    cluster, step = make("cp1", "w1"), prober.PathProber._step
    monkeypatch.setattr(prober, "LISTENER_SECONDS", 1)
    monkeypatch.setattr(prober, "SECONDS_PER_HOST", 0)
    monkeypatch.setattr(prober.PathProber, "_step", lambda *arguments: (step(*arguments), nothing_is_left(cluster)))
    result = cluster.judge()
    assert not result.findings and "listener had ended" in result.reasons["path_closed"]


def test_nothing_is_sent_when_probes_are_off_or_the_hosts_are_images_or_nothing_is_installed(make):
    cluster = make("cp1", "w1")
    for given in ({"belay_probe": False}, {"belay_root": "/image"}, {"operation": "remove_node", "removed": ["w1"]}):
        assert cluster.judge(**given).status("path_closed") == "not_applicable" and not cluster.requests


def test_a_snapshot_gives_the_same_finding_and_none_for_a_port_that_the_run_does_not_use(make, tmp_path):
    cluster, path = make("cp1", "w1"), tmp_path / "snapshot.json"
    cluster.network.hosts["cp1"].run(rule("tcp dport 6443 reject"))
    live = cluster.judge().only("path_closed", "error")
    path.write_text(cluster.guarded.snapshot())
    assert cluster.judge(belay_from_snapshot=str(path)).only("path_closed", "error") == live
    assert not cluster.judge(belay_from_snapshot=str(path), kube_apiserver_port=7443).findings


def test_kubeadm_probes_its_workers_and_not_the_other_hosts_of_the_inventory(make):
    cluster = make("cp1", "w1", "nfs")
    for name in ("w1", "nfs"):
        cluster.network.hosts[name].run(rule("tcp dport 10250 reject"))
    cluster.more_groups = {"workers": ["w1"]}
    assert cluster.judge(release=KUBEADM).only("path_closed", "warning").subject == "w1"
    cluster.api_server()
    cluster.kubelet("w1")
    assert cluster.judge(release=KUBEADM, verify=True).only("path_closed", "error")
    assert "nfs" not in dict(cluster.requests)


def test_a_joining_host_is_probed_with_a_worker_outside_the_limit(make):
    cluster = make("cp1", "w1", "w2")
    cluster.api_server()
    for name in ("cp1", "w1"):
        cluster.kubelet(name)
        addresses = [{"type": "InternalIP", "address": cluster.hosts[name]["ip"]}]
        status = {"conditions": [{"type": "Ready", "status": "True"}], "addresses": addresses}
        cluster.put("/api/v1/nodes", name, spec={}, status=status)
    cluster.network.hosts["w2"].run(rule(f"ip saddr {cluster.hosts['w1']['ip']} udp dport 4789 reject"))
    finding = cluster.judge("scale", limit=["w2"]).only("path_closed", "error")
    assert finding.subject == "w2" and "from w1: refused" in finding.evidence[0]
    assert not any(
        port["may_listen"] for host, own in asked(cluster, "probe_paths") if host == "w1" for port in own["ports"]
    )
    cluster.follow(finding)
    assert cluster.judge("scale", limit=["w2"]).is_clean()
    cluster.silent.add("w1")
    result = cluster.judge("scale", limit=["w2"])
    assert result.is_quiet() and result.only("path_closed", "info").subject == "w1"


ON_PYTHON_2 = """
import json, subprocess, sys
sys.path.insert(0, sys.argv[1])
from _portable import host, path_probes, probe_ending
def run(argv):
    process = subprocess.Popen(argv, stdout=subprocess.PIPE, stderr=subprocess.PIPE)
    output = process.communicate()
    return (process.returncode,) + output
operation = path_probes.probe_paths if sys.argv[2] == "probe_paths" else probe_ending.end_probes
print(json.dumps(operation(host.Host(run, {}), **json.loads(sys.argv[3]))))
"""


def test_openshift_on_python_2_and_its_installer_opens_the_hosts_own_firewall(make, tmp_path):
    cluster, code = make("cp1", "w1"), tmp_path / "code/_portable"
    subprocess.run(["mkdir", "-p", code], check=True)
    subprocess.run(
        f"cp {os.path.dirname(path_probes.__file__)}/*.py {code}; touch {code}/__init__.py", shell=True, check=True
    )

    def on_python_2(name, batch):
        python, (request,) = binaries.python("2.7"), batch["requests"]
        argv = [python, "-c", ON_PYTHON_2, code.parent, request["operation"], json.dumps(request["arguments"])]
        return json.dumps(
            [{"value": json.loads(subprocess.check_output(cluster.network.hosts[name].command(*argv), text=True))}]
        )

    cluster._probe = on_python_2
    cluster.hosts = {name: {"openshift_ip": own["ip"]} for name, own in cluster.hosts.items()}
    cluster.more_groups = {"OSEv3": ["cp1", "w1"], "masters": ["cp1"], "nodes": ["cp1", "w1"], "etcd": ["cp1"]}
    assert cluster.judge(release=KUBEADM).status("path_closed") == "passed"
    cluster.network.hosts["cp1"].run("iptables -A INPUT -p tcp --dport 8443 -j REJECT; " + rule("tcp dport 80 drop"))
    assert cluster.judge(release=KUBEADM).is_clean()
    finding = cluster.judge(release=KUBEADM, os_firewall_enabled=False).only("path_closed", "error")
    assert "iptables -I INPUT -s 10.78.0.0/24 -p tcp --dport 8443" in finding.fix and nothing_is_left(cluster)
