"""What verify makes of a host's units, logs, leases and tokens. tests/hosts/test_verify.py has the real ones."""

import base64
import datetime
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from plugins.module_utils._changes.canary_objects import SCRIPT
from plugins.module_utils._reads import cluster_health, programs
from plugins.module_utils._reads.logs import component_logs
from plugins.plugin_utils._kube.logs import cause_in
from tests.fake.cluster import KUBEADM
from tests.fake.installed import InstalledCluster
from tests.lab.serving import host_at
from tests.unit.test_verify_checks import NO_NETWORK, workload

MIRROR = {"annotations": {"kubernetes.io/config.mirror": "1"}}
LEASES = "/apis/coordination.k8s.io/v1/namespaces/kube-node-lease/leases"
FAILED = 'E1231 03:13:13.140201     734 run.go:72] "command failed" err="{}"'.format
CHATTER = "I1231 03:13:13.140201     734 server.go:1] Version: v1"
ISSUER = "https://kubernetes.default.svc"


class Verified(InstalledCluster):
    def __init__(self, folder):
        super().__init__(folder, "1.34.3", control_plane=2, workers=1)
        # By host: what `running_programs` finds beyond the files, and the journal of each unit.
        self.running, self.journals = {}, {}
        self.operations.update(running_programs=self._programs, component_logs=self._logs)

    def _programs(self, host):
        return {**programs.running_programs(host), **self.running.get(Path(host.root).name, {})}

    def _logs(self, host, units, **others):
        journals = {unit: [self.journals.get(unit, [])] for unit in units}
        return {**component_logs(host, units, **others), **journals}

    def verify(self, **options):
        return self.judge(release=KUBEADM, verify=True, **options)

    def units(self, host, **units):
        self.running[host] = {"units": [{"name": name, "age": 900, **state} for name, state in units.items()]}

    def log(self, host, pod, attempt, *lines):
        text = "".join(f"2026-01-01T00:00:00.0Z stderr F {line}\n" for line in lines)
        self.write(host, f"/var/log/pods/kube-system_{pod}_0a1b/main/{attempt}.log", text)


@pytest.fixture
def cluster(tmp_path):
    return Verified(tmp_path)


def ago(seconds):
    return f"{datetime.datetime.now(datetime.timezone.utc) - datetime.timedelta(seconds=seconds):%Y-%m-%dT%H:%M:%SZ}"


def test_a_kubelet_in_a_loop_on_a_ready_node(cluster):
    cluster.journals["kubelet"] = [CHATTER, FAILED("bad quantity 512MB"), "kubelet.service: Failed with result 'x'."]
    cluster.units("w1", kubelet={"restarts": 18, "age": 4, "period": 10})
    (cause,) = cluster.verify().only("restart_loop", "error").evidence
    assert cause.endswith('restarted 18 times; its journal says: "command failed" err="bad quantity 512MB"')
    cluster.units("w1", kubelet={"restarts": 18, "age": 100, "period": 120})
    assert cluster.verify().only("restart_loop", "warning")


@pytest.mark.parametrize(
    "units",
    [
        {"kubelet": {"restarts": 18, "age": 61, "period": 10}},
        {"kubelet": {"restarts": 2, "age": 31, "period": 10}},
        {"kubelet": {"restarts": 5, "age": 31, "period": 86400}},
        {"docker": {"state": "failed"}, "etcd": {"state": "inactive"}},
        {"containerd": {"state": "inactive", "file_state": "disabled", "runs_otherwise": True}},
    ],
)
def test_units_that_have_recovered_or_are_not_needed(cluster, units):
    cluster.units("w1", **units)
    assert cluster.verify().is_clean()


def test_a_stopped_runtime_starts_the_chain(cluster):
    cluster.units("w1", containerd={"state": "inactive"}, kubelet={"will_restart": True, "restarts": 4})
    cluster.stop("w1")
    workload(cluster, "coredns")
    evidence = cluster.verify().only("service_down", "error").evidence
    words = ("containerd.service is stopped", "kubelet.service has restarted", "not ready on w1", "coredns")
    assert [word in item for word, item in zip(words, evidence, strict=True)] == [True] * 4


def test_a_waiver_of_the_node_still_covers_it_when_its_cause_is_named(cluster):
    cluster.units("w1", kubelet={"state": "inactive"})
    cluster.stop("w1")

    def stops(subject):
        waivers = [{"id": "upgrade.node_unfit", "subject": subject, "reason": "It is being repaired."}]
        result = cluster.verify(belay_waivers=waivers)
        return result.only("service_down", "error") and result.report.stops_the_run

    assert stops("cp1") and not stops("w1")


def test_a_lease_that_has_run_out(cluster):
    lease = cluster.put(LEASES, "w1", spec={"leaseDurationSeconds": 40, "renewTime": ago(300)})
    cluster.journals["kubelet"] = ['E1231 03:13:13.1 7 c.go:1] "Failed to update lease" err="Unauthorized"', CHATTER]
    (cause,) = cluster.verify().only("node_unfit", "error").evidence
    assert "does not renew its lease" in cause and "Unauthorized" in cause
    # The node's clock is behind, and the API server has just had the write.
    lease["metadata"]["managedFields"] = [{"manager": "kubelet", "time": ago(3)}]
    assert cluster.verify().is_clean()


def test_a_static_pod_that_is_ready_between_crashes(cluster):
    def verify(age=5, restarts=9, code=2):
        end = {"exitCode": code, "startedAt": ago(age + 30), "finishedAt": ago(age + 10)}
        state = {"restartCount": restarts, "state": {"running": {"startedAt": ago(age)}}}
        states = [{**state, "lastState": {"terminated": end}}]
        cluster.pod("kube-system", "kube-scheduler-cp1", "cp1", True, MIRROR, containerStatuses=states)
        return cluster.verify()

    cluster.log("cp1", "kube-scheduler-cp1", 8, CHATTER, "panic: nil map", "", "goroutine 1 [running]:")
    cluster.log("cp1", "kube-scheduler-cp1", 9, CHATTER)
    assert verify().only("restart_loop", "error").evidence[0].endswith("status 2; its log says: panic: nil map")
    assert verify(age=70).is_clean() and verify(40, restarts=2).is_clean() and verify(40, code=0).is_clean()
    cluster.servers["cp1"] = {"age": 20}
    assert verify(40).is_clean()


def test_the_log_of_a_server_is_quoted_without_its_secrets(cluster, tmp_path):
    cluster.servers["cp2"] = {"ready": False, "problem": "it does not answer"}
    cluster.log("cp2", "kube-apiserver-cp2", 9, FAILED("long mended"))
    cluster.log("cp2", "kube-apiserver-cp2", 10, "private chatter", FAILED("https://bob:hunter2@idp: {} {{ 1 }}"))
    result = cluster.verify(belay_save_snapshot=str(tmp_path / "saved"))
    (cause,) = result.one("server_not_ready", "error").evidence
    assert cause.startswith("on cp2, it does not answer; its log says:") and "https://(hidden)@idp: {} {{ 1 }}" in cause
    (tmp_path / "saved").write_text(saved := cluster.guarded.snapshot())
    assert "hunter2" not in saved and "private chatter" not in saved
    assert cluster.verify(belay_from_snapshot=str(tmp_path / "saved")).of("server_not_ready")[0].evidence == (cause,)


def test_etcd_comes_before_the_server_that_needs_it(cluster):
    cluster.static_pod("cp1", "etcd")
    cluster.running["cp1"], cluster.objects = {"is_machine": True}, None
    cluster.servers["cp1"] = {"ready": False, "problem": "/readyz fails etcd"}
    cluster.log("cp1", "etcd-cp1", 0, json.dumps({"level": "fatal", "msg": "failed", "error": "key does not match"}))
    cause, effect = cluster.verify().one("workload_down", "error").evidence
    assert cause.endswith("etcd does not run; its log says: failed: key does not match") and "/readyz" in effect


@pytest.mark.parametrize("has_registered", [True, False])
def test_the_balancer_comes_before_the_kubelet_that_needs_it(cluster, has_registered):
    cluster.stop("w1")
    cluster.pod("kube-system", "nginx-proxy-w1", "w1", False, MIRROR)
    if not has_registered:
        del cluster.objects["/api/v1/nodes"]["w1"]
        del cluster.objects["/api/v1/namespaces/kube-system/pods"]["nginx-proxy-w1"]
        cluster.write("w1", "/etc/hostname", "w1")
    assert cluster.verify().only("node_unfit", "error")
    line = (
        'E1231 03:13:13.1 7 p.go:1] "Error syncing pod, skipping" err="ErrImagePull" pod="kube-system/nginx-proxy-w1"'
    )
    cluster.journals["kubelet"] = [line]
    cause, effect = cluster.verify().only("workload_down", "error").evidence
    assert cause.endswith("nginx-proxy does not run; the kubelet says: ErrImagePull") and "w1" in effect


@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        (["Error: unknown flag: --x", "Usage:", "  kube-scheduler [flags]"], "Error: unknown flag: --x"),
        (["W1231 03:13:13.1 1 a.go:1] refused", FAILED("deadline exceeded")], 'refused; and then: "command failed"'),
        (["E1231 03:13:13.1 1 a.go:1] often"] * 2 + ["E1231 03:13:13.1 1 b.go:1] once", CHATTER], "often"),
        (["exec /bin/x: exec format error"], "exec /bin/x: exec format error"),
        (["x.service: Main process exited, code=killed, status=9/KILL"], "x.service: Main process exited"),
    ],
)
def test_the_line_that_gives_the_cause(lines, cause):
    assert cause_in([lines]).startswith(cause)


def test_lines_that_are_never_quoted():
    spec = 'E1231 03:13:13.1 1 a.go:1] "Unhandled Error" err="&Container{Env:[]EnvVar{EnvVar{Name:A,Value:b}}}"'
    assert cause_in([[CHATTER, spec, "MIIEvQIBADANBgkqhkiG9w0BAQEFAASCBKcwggSjAgEAAoIBAQC7"]]) == ""


def test_a_real_process_that_is_older_than_its_kubeconfig(cluster, monkeypatch):
    path = cluster.path("cp1", "/etc/kubernetes/scheduler.conf")
    path.write_text("")
    argv = ["kube-scheduler", "-c", "import sys; sys.stdin.read()", f"--kubeconfig={path}"]
    with subprocess.Popen(argv, executable=os.path.realpath(sys.executable), stdin=subprocess.PIPE) as process:
        assert cluster.verify().is_clean()
        started = programs.started
        monkeypatch.setattr(programs, "started", lambda pid: started(pid) - 600)
        finding = cluster.verify().only("process_stale", "warning")
        assert process.poll() is None
    assert finding.evidence == ("on cp1, /etc/kubernetes/scheduler.conf changed after kube-scheduler started",)
    assert programs.running_programs(host_at(cluster.folder / "cp1"))["processes"] == []


def test_a_real_etcd_process_that_has_its_ca_from_its_environment(cluster, monkeypatch):
    cluster.write("cp1", "/etc/ssl/etcd/ssl/ca.pem", "")
    environment = {**os.environ, "ETCD_PEER_TRUSTED_CA_FILE": str(cluster.path("cp1", "/etc/ssl/etcd/ssl/ca.pem"))}
    argv, python = ["etcd", "-c", "import sys; sys.stdin.read()"], os.path.realpath(sys.executable)
    with subprocess.Popen(argv, executable=python, stdin=subprocess.PIPE, env=environment):
        assert cluster.verify().is_clean()
        started = programs.started
        monkeypatch.setattr(programs, "started", lambda pid: started(pid) - 600)
        assert "systemctl restart etcd" in cluster.verify().only("process_stale", "warning").fix


def test_a_process_with_other_flags_than_its_static_pod(cluster):
    cluster.static_pod("cp1", "kube-scheduler", "--v=4", "--master=$(ADDRESS)")
    process = {"program": "kube-scheduler", "newer": [], "flags": {"v": "4", "master": "a"}}
    cluster.running["cp1"] = {"processes": [process]}
    assert cluster.verify().is_clean()
    process["flags"]["v"] = "2"
    assert cluster.verify().only("process_stale", "error").evidence[0].endswith("static pod in --v")


def token(key, **claims):
    parts = (base64.urlsafe_b64encode(json.dumps(part).encode()).decode() for part in ({"kid": key}, claims))
    return ".".join([*(part.rstrip("=") for part in parts), "c2lnbmF0dXJl"])


def signing(cluster, host, key, *accepted, issuer=ISSUER, **more):
    signs = {"key": key, "issuer": issuer, "audiences": [issuer]}
    cluster.servers[host] = {"tokens": {"keys": [key, *accepted], "issuers": [issuer], "signs": signs, **more}}


def hold(cluster, key, **claims):
    owner = {"kubernetes.io": {"namespace": "kube-system", "pod": {"name": "coredns-1"}}}
    held = token(key, iss=ISSUER, aud=[ISSUER], **owner, **claims)
    cluster.write("w1", "/var/lib/kubelet/pods/1/volumes/kubernetes.io~projected/kube-api-access-a/token", held)
    return held


def test_pods_that_hold_tokens_of_a_key_that_is_gone(cluster):
    held = hold(cluster, "old")
    signing(cluster, "cp1", "new", "old")
    assert cluster.verify().is_clean()
    signing(cluster, "cp1", "new")
    workload(cluster, "coredns")
    finding = cluster.verify().only("token_refused", "error")
    assert finding.subject == "cp1" and finding.fix.endswith("kubectl -n kube-system delete pod coredns-1")
    assert finding.evidence[1].startswith("so the Deployment") and held.split(".")[1] not in cluster.sent
    hold(cluster, "old", exp=1)
    assert not cluster.verify().of("token_refused")


def test_servers_that_refuse_each_other(cluster):
    signing(cluster, "cp1", "a")
    signing(cluster, "cp2", "a", issuer="https://other.test")
    assert ["their issuer" in one.evidence[0] for one in cluster.verify().of("token_refused")] == [True, True]
    signing(cluster, "cp2", "a", refuses_its_own=True)
    assert cluster.verify().only("token_refused", "error").subject == "cp2"


def test_a_token_in_a_secret(cluster):
    signing(cluster, "cp1", "new")
    for key, found in (("new", set()), ("old", {("token_refused", "warning")})):
        data = {"token": base64.b64encode(token(key, iss="kubernetes/serviceaccount").encode()).decode()}
        cluster.put("/api/v1/namespaces/kube-system/secrets", "ci", data=data)
        assert cluster.verify().found == found


def test_a_replaced_key_is_not_answered_with_a_restart(cluster):
    hold(cluster, "old")
    for on_disk, severity, advice in ((["new"], "error", "Do not restart"), (["new", "old"], "warning", "Restart")):
        signing(cluster, "cp1", "old", keys_on_disk=on_disk)
        cluster.servers["cp1"]["newer"] = ["/etc/kubernetes/pki/sa.pub"]
        assert cluster.verify().only("server_stale", severity).fix.startswith(advice)


def test_a_unit_that_will_not_start_at_boot(cluster):
    cluster.units("w1", kubelet={"file_state": "disabled", "starts_at_boot": False})
    assert cluster.verify().only("service_down", "warning").fix.endswith("systemctl enable kubelet")


def test_a_scheduler_that_is_ready_and_does_no_work(cluster):
    folder = LEASES.replace("kube-node-lease", "kube-system")
    lease = cluster.put(folder, "kube-scheduler", spec={"leaseDurationSeconds": 15, "renewTime": ago(-60)})
    cluster.log("cp1", "kube-scheduler-cp1", 0, "E1231 03:13:13.1 1 l.go:1] leases is forbidden")
    assert cluster.verify().is_clean()
    lease["spec"]["renewTime"] = ago(300)
    assert cluster.verify().only("controller_idle", "error").evidence[0].endswith("its log says: leases is forbidden")
    for host in ("cp1", "cp2"):
        cluster.static_pod(host, "kube-scheduler", "--leader-elect=false")
    assert cluster.verify().is_clean()


def test_a_copy_of_a_manifest_explains_the_old_flags(cluster):
    manifest = "/etc/kubernetes/manifests/kube-apiserver.yaml"
    cluster.write("cp1", f"{manifest}.bak", cluster.path("cp1", manifest).read_text())
    fix = cluster.verify().only("process_stale", "warning").fix
    assert f"mv --backup=numbered {manifest}.bak /root/ && systemctl restart kubelet" in fix
    cluster.servers["cp1"] = {"differing": ["v"]}
    assert cluster.verify().only("process_stale", "error").evidence[1].startswith("so on cp1, the process differs")


def test_what_a_cni_configuration_needs(cluster):
    def fault():
        host = host_at(cluster.folder / "w1")
        return programs._network_fault(host, programs._runtime_settings(host))

    cluster.write("w1", "/etc/cni/net.d/05-a.conflist", '{"plugins": [{"type": "bridge", "ipam": {"type": "dhcp"}}]}')
    for path in ("/opt/cni/bin/bridge", "/srv/cni/bridge", "/srv/cni/dhcp"):
        cluster.write("w1", path, "")
        cluster.path("w1", path).chmod(0o755)
    cluster.running["w1"] = {"network_fault": fault()}
    workload(cluster, "coredns")
    cause, _effect = cluster.verify().only("node_unfit", "error").evidence
    assert cause.endswith("05-a.conflist needs the plugin dhcp, which is not in /opt/cni/bin")
    cluster.write("w1", "/etc/containerd/config.toml", "  bin_dirs = [\n '/opt/cni/bin',\n '/srv/cni/']\n")
    assert fault() == ""
    cluster.write("w1", "/etc/cni/net.d/05-a.conflist", '{"plugins": [{"type": "bridge"}, {"type": null}]}')
    assert fault().endswith("has a plugin without a type")


@pytest.mark.parametrize("imported", ["/etc/containerd/own/a.toml", "own/a.toml", "/etc/containerd/own/*.toml"])
def test_the_cni_folders_that_containerd_imports(cluster, imported):
    def fault():
        host = host_at(cluster.folder / "w1")
        return programs._network_fault(host, programs._runtime_settings(host))

    # `containerd config dump` has the file import itself.
    cluster.write("w1", "/etc/containerd/config.toml", f'imports = [\n "config.toml", # [it]\n "{imported}"]\n')
    cluster.write("w1", "/etc/cni/net.d/05-a.conf", '{"type": "bridge"}')
    assert fault().endswith("needs the plugin bridge, which is not in /opt/cni/bin")
    cluster.write("w1", "/etc/containerd/own/a.toml", 'imports = ["../b.toml"]\nbin_dir = "/srv/cni"\n')
    cluster.write("w1", "/srv/cni/bridge", "")
    cluster.path("w1", "/srv/cni/bridge").chmod(0o755)
    assert fault() == ""
    cluster.write("w1", "/etc/containerd/b.toml", 'conf_dir = "/srv/net.d"\n')
    assert fault() == "/srv/net.d has no configuration"
    cluster.write("w1", "/etc/systemd/system/containerd.service", "ExecStart=/bin/containerd --config $ELSEWHERE\n")
    assert fault() is None


def test_a_sound_cni_configuration_that_containerd_has_not_loaded(cluster):
    def fix(**running):
        cluster.running["w1"] = running
        return cluster.verify().only("node_unfit", "error").fix

    cluster.stop("w1", NO_NETWORK, "False")
    processes = [{"program": name, "newer": [], "flags": None} for name in ("kubelet", "containerd")]
    machine = {"is_machine": True, "processes": processes}
    assert fix(**machine, network_fault="").endswith("systemctl restart containerd")
    assert fix(**machine, network_fault=None).startswith("Install the network plugin")
    assert fix(**machine, network_fault="/etc/cni/net.d has no configuration").startswith("Install the network plugin")
    assert fix().startswith("Install the network plugin")


def test_a_missing_mirror_has_the_refusal(cluster):
    del cluster.objects["/api/v1/namespaces/kube-system/pods"]["nginx-proxy-w1"]
    line = 'E1231 03:13:13.1 7 k.go:1] "Failed creating a mirror pod" err="{}" pod="kube-system/nginx-proxy-w1"'
    cluster.journals["kubelet"] = [line.format("a webhook denied it"), line.format("it already exists")]
    assert cluster.verify().only("mirror_missing", "error").evidence[0].endswith("says: a webhook denied it")


def test_a_scheduler_without_its_rights_explains_pods_without_a_node(cluster):
    cluster.servers["cp1"] = {"forbidden": {"kube-scheduler": "create pods/binding"}}
    workload(cluster, "coredns", None)
    cause, effect = cluster.verify().only("controller_idle", "error").evidence
    assert cause == "the user system:kube-scheduler cannot create pods/binding" and "coredns" in effect


def test_cgroup_drivers_that_differ(cluster):
    cluster.kubelet("w1", config="cgroupDriver: cgroupfs")
    cluster.write("w1", "/etc/containerd/config.toml", "# SystemdCgroup = true\nSystemdCgroup = false\n")
    assert cluster.verify().is_clean()
    cluster.write("w1", "/etc/containerd/config.toml", "SystemdCgroup = true\n")
    assert "cgroupfs, but containerd uses systemd" in cluster.verify().only("node_unfit", "error").evidence[0]
    cluster.node("w1")["status"]["nodeInfo"]["containerRuntimeVersion"] = "containerd://2.1.5"
    assert cluster.verify().is_clean()


def test_a_kubelet_that_the_api_server_cannot_call(cluster, monkeypatch):
    problems = {"w1": "401: Unauthorized"}
    monkeypatch.setattr(cluster_health, "_unreached", lambda host, server, nodes: {it: problems[it] for it in nodes})
    assert cluster.verify().is_clean()  # An image is not called.
    cluster.running["w1"] = {"is_machine": True, "processes": [{"program": "kubelet", "newer": [], "flags": None}]}
    assert cluster.verify().only("node_unfit", "warning").evidence[0].endswith("w1 on 10250: 401: Unauthorized")
    assert cluster.verify(belay_probe=False).is_clean()
    problems["w1"] = "503: remote error: tls: internal error"
    assert cluster.verify().is_clean()


@pytest.mark.parametrize(("answer", "status"), [("Address: 10.96.0.1", 0), ("NXDOMAIN", 1)])
def test_the_canary_does_not_take_the_dns_server_for_the_answer(answer, status):
    functions = SCRIPT.partition("call_api()")[0].replace("/etc/resolv.conf", "/dev/null")
    lookup = f"has() {{ false; }}; timeout() {{ echo 'Server: 10.96.0.10'; echo '{answer}'; }}"
    script = f"{functions}\n{lookup}\nKUBERNETES_SERVICE_HOST=10.96.0.1; resolve"
    assert subprocess.run(["sh", "-c", script], check=False).returncode == status


@pytest.mark.parametrize(
    "line",
    [
        'error: token "hunter.2123456789abcdef" is invalid',
        "panic: cfg {User:admin Password:hunter2pw}",
        "password: hunter2pw (rejected)",
        "cannot log in with password hunter2pw",
        "key: hunter2AAAAB3NzaC1yc2EAAAADAQABAAABAQC7abcd=",
    ],
)
def test_what_only_looks_like_a_secret_is_hidden_too(line):
    assert "hunter" not in cause_in([[line]]) and "(hidden)" in cause_in([[line]])


def test_a_lease_that_moves_is_not_stale_whatever_the_clock_says(cluster):
    lease = cluster.put(LEASES, "w1", spec={"leaseDurationSeconds": 40})
    ages, state = iter(range(300, 100, -1)), cluster.operations["server_state"]

    def renewing(host, **arguments):
        lease["spec"]["renewTime"] = ago(next(ages))
        return state(host, **arguments)

    cluster.operations["server_state"] = renewing
    assert cluster.verify(belay_timeout=30).is_clean()


def test_a_second_scheduler_and_a_guest_clusters_token(cluster):
    own = {"program": "kube-scheduler", "newer": [], "flags": {}}
    cluster.running["cp1"] = {"processes": [own, {**own, "flags": {"secure-port": "1"}}]}
    folder = "/var/lib/kubelet/pods/75b80bba-a9cb-4d73-a9c0-1957dfa25338/volumes/kubernetes.io~projected"
    cluster.write("w1", f"{folder}/kube-api-access-a/token", token("guest", **{"kubernetes.io": {"pod": {"uid": "1"}}}))
    signing(cluster, "cp1", "ours")
    assert cluster.verify().is_clean()
