"""The config checks on a made-up checkout that writes the same kinds of files as Kubespray."""

import json

import jinja2
import pytest
import yaml

from tests.lab.cluster import Lab
from tests.lab.rehearsals import made_up_checkout, play

DEFAULTS = {
    "memory": "256Mi",
    "kubelet_extra": {},
    "kubelet_flags": "",
    "cpu_policy": "none",
    "api_port": 6443,
    "names": [],
    "api_flags": {},
    "event_ttl": "1h",
    "proxy_mode": "ipvs",
    "quota": 1000,
    "log_level": "info",
    "dns_memory": "170Mi",
    "upgrade": False,
    "calendar": "monthly",
    "patch": {},
    "kube_version": "1.34.3",
}
FILES = {
    "/etc/kubernetes/kubelet-config.yaml": """apiVersion: kubelet.config.k8s.io/v1beta1
kind: KubeletConfiguration
kubeReserved: {memory: "{{ memory }}"}
{{ kubelet_extra | to_nice_yaml if kubelet_extra else '' }}
cpuManagerPolicy: {{ cpu_policy }}
systemReserved: {cpu: 100m}
""",
    "/etc/kubernetes/kubelet.env": (
        'KUBELET_ARGS="--config=/etc/kubernetes/kubelet-config.yaml \\\n {{ kubelet_flags }}"\n'
    ),
    "/etc/systemd/system/kubelet.service": (
        "[Service]\nEnvironmentFile=-/etc/kubernetes/kubelet.env\nExecStart=/bin/kubelet $KUBELET_ARGS\n"
    ),
    "/etc/kubernetes/patches/etcd0+strategic.yaml": "{{ patch | to_yaml }}",
    "/etc/etcd.env": "ETCD_NAME=one\nETCD_QUOTA_BACKEND_BYTES={{ quota }}\n",
    "/etc/systemd/system/etcd.service": "[Service]\nEnvironmentFile=-/etc/etcd.env\nExecStart=/bin/etcd\n",
    "/etc/systemd/system/renew.timer": "[Timer]\nOnCalendar={{ calendar }}\n",
    "/etc/containerd/config.toml": 'version = 2\n[debug]\nlevel = "{{ log_level }}"\n',
    "/etc/kubernetes/dns.yml": """apiVersion: apps/v1
kind: Deployment
spec: {template: {spec: {containers: [{resources: {limits: {memory: {{ dns_memory }} }}}]}}}
""",
    "/etc/kubernetes/kubeadm-config.yaml": """apiVersion: kubeadm.k8s.io/v1beta4
kind: InitConfiguration
localAPIEndpoint: {bindPort: {{ api_port }} }
---
apiVersion: kubeadm.k8s.io/v1beta4
kind: ClusterConfiguration
certificatesDir: /etc/kubernetes/ssl
apiServer:
  extraArgs:
  - {name: event-ttl, value: "{{ event_ttl }}"}
{% for name in api_flags %}
  - {name: {{ name }}, value: "{{ api_flags[name] }}"}
{% endfor %}
  certSANs:
{% for name in names %}
  - {{ name }}
{% endfor %}
{% for name in generated.stdout_lines %}
  - {{ name }}
{% endfor %}
controllerManager: {}
---
apiVersion: kubeproxy.config.k8s.io/v1alpha1
kind: KubeProxyConfiguration
mode: {{ proxy_mode }}
""",
}
TASKS = [
    {"command": "list names", "register": "generated"},
    *({"template": {"src": path.rpartition("/")[2], "dest": path}} for path in FILES),
    {"command": "kubeadm upgrade apply --config /etc/kubernetes/kubeadm-config.yaml", "when": "upgrade"},
]


@pytest.fixture
def configured(judge):
    files = {f"templates/{path.rpartition('/')[2]}": text for path, text in FILES.items()}
    files["upgrade-cluster.yml"] = [play(*TASKS, vars={"upgrade": True})]
    return lambda variables, **extra: judge(
        TASKS, DEFAULTS, variables, files=files, **{"belay_checks": ["config.*"], **extra}
    )


def found(run):
    return {(one["id"], one["severity"], one["message"].rpartition("because of ")[2][:-1]) for one in run.findings()}


def test_each_program_refuses_with_the_variable_and_takes_the_near_miss(configured):
    edits = {
        "memory": ("kubelet", "512MB", "512M"),
        "kubelet_flags": ("kubelet", "--max-pods=many", "--max-pods=5"),
        "names": ("kubeadm", [192], ["API-1.example.test"]),
        "patch": ("kubeadm", {"metadata": {"annotations": {"port": 80}}}, {"spec": {"containers": [{"$patch": "a"}]}}),
        "event_ttl": ("control_plane", "1d", "24h"),
        "proxy_mode": ("kube_proxy", "IPVS", "nftables"),
        "quota": ("etcd", "8G", 8 * 2**30),
        "log_level": ("containerd", 'a"b', "debug"),
        "dns_memory": ("manifests", "1GB", "1Gi"),
        "calendar": ("systemd", "0 3 1 * *", "*-*-01 03:00"),
    }
    run = configured({name: wrong for name, (_check, wrong, _right) in edits.items()}).failed()
    assert found(run) == {(f"config.{check}", "error", name) for name, (check, *_values) in edits.items()}
    assert 'line 3: kubeReserved.memory is "512MB", but must be a quantity' in run.text
    assert configured({name: right for name, (*_others, right) in edits.items()}).is_clean()


def test_a_file_that_only_the_run_can_render_is_not_predicted_and_any_other_is_unknown(judge, controller):
    sources = {
        "/etc/kubernetes/kubelet-config.yaml": "{% set all = generated.stdout %}{{ all }}",
        "/etc/containerd/config.toml": "oom_score = 0\n[{{ generated.stdout }}",
        "/etc/etcd.env": "ETCD_NAME={{ not_set }}",
        "/etc/kubernetes/kubeadm-client.conf": "{{ lookup('pipe', 'true') }}",
        "/etc/motd": "{{ generated.stdout }}",
        "/etc/systemd/system/a.timer": "[Timer]\nOnCalendar={{ generated.stdout }}",
    }
    files = {f"templates/{number}": text for number, text in enumerate(sources.values())}
    tasks = [TASKS[0], *({"template": {"src": str(number), "dest": path}} for number, path in enumerate(sources))]
    run = judge(tasks, files=files, belay_checks=["config.*"])
    unknown = {check["id"] for check in run.report["checks"] if check["status"] == "unknown"}
    assert unknown == {"config.kubeadm", "config.etcd"} and not run.ids("error"), run.output
    for check in map(run.check, ("config.kubelet", "config.containerd")):
        assert check["status"] == "not_applicable" and "depends on the result of cluster.yml" in str(check)
    controller.play("belay.k8s.plan", belay_kubespray_dir="kubespray").succeeded()
    plan = json.loads((controller.report_file.parent / "plan.json").read_text())
    assert "/etc/kubernetes/kubelet-config.yaml" in [
        one["target"] for one in plan["not_predicted"] if not one["routine"]
    ]


def test_what_is_known_is_judged_beside_what_is_not(judge):
    """The unknown parts: one of a set block, in a template that appends to a list; a bare value; a file's name."""
    unit = "/etc/systemd/system/kubelet.service"
    files = {
        "templates/env": (
            "{% set own %}--v={{ generated.stdout }}{% endset %}{% set more = [] %}{% set _ = more.append(pods) %}\n"
            'KUBELET_ARGS="{{ own }} --max-pods={{ more[0] }}"\n'
        ),
        "templates/toml": 'oom_score = {{ generated.stdout }}\n[debug]\nlevel = "{{ level }}"\n',
        "vars/system.yml": {"level": "{{ log_level }}"},
    }
    tasks = [
        TASKS[0],
        {"include_vars": "{{ item }}", "with_first_found": [{"files": ["a-{{ generated.stdout }}.yml", "system.yml"]}]},
        {"copy": {"content": FILES[unit], "dest": unit}},
        {"template": {"src": "env", "dest": "/etc/kubernetes/kubelet.env"}},
        {"template": {"src": "toml", "dest": "/etc/containerd/config.toml"}},
    ]

    def judged():
        return judge(
            tasks, None, {"pods": "many", "log_level": "loud"}, files=files, belay_checks=["config.*"]
        ).failed()

    run = judged()
    assert found(run) == {("config.kubelet", "error", "pods"), ("config.containerd", "error", "log_level")}
    assert "--v " not in run.text
    # Now the name that is not known may be the one that is found.
    files["vars/a-b.yml"] = {"level": "info"}
    assert judged().ids() == {"config.kubelet"}


def test_flags_beside_one_that_is_not_known_in_a_set_block_are_judged(judge):
    unit = "/etc/systemd/system/kubelet.service"
    text = '{% set own %}--v={{ generated.stdout }}{% endset %}\nKUBELET_ARGS="{{ own }} --max-pods={{ pods }}"\n'
    tasks = [
        TASKS[0],
        {"copy": {"content": FILES[unit], "dest": unit}},
        {"template": {"src": "env", "dest": "/etc/kubernetes/kubelet.env"}},
    ]
    run = judge(tasks, None, {"pods": "many"}, files={"templates/env": text}, belay_checks=["config.kubelet"])
    assert found(run.failed()) == {("config.kubelet", "error", "pods")} and "--v " not in run.text


def test_a_key_that_is_passed_over_is_a_warning(configured):
    run = configured({"kubelet_extra": {"maxpods": 5, "cpuManagerPolicy": "static", "kubeReserved": {"cpu": "1"}}})
    run.succeeded("Did you mean maxPods?", "cpuManagerPolicy is given again")
    # The operator's kubeReserved comes last, and so takes effect.
    assert [finding["severity"] for finding in run.findings()] == ["warning"] * 2


def test_a_secret_value_is_not_quoted(configured):
    run = configured({"event_ttl": "{{ admin_password }}", "admin_password": "kx7Qw9zLp2Vn"}).failed(
        "--event-ttl must be"
    )
    assert "kx7Qw9zLp2Vn" not in run.output


def test_a_file_in_a_flag_must_be_there_and_mounted(configured, controller):
    def judged(path):
        return configured({"api_flags": {"token-auth-file": path}})

    judged("/etc/kubernetes/ssl/tokens").failed("the host has no /etc/kubernetes/ssl/tokens")
    for path in ("etc/kubernetes/ssl/tokens", "etc/tokens"):
        controller.write(f"image/{path}", "")
    judged("/etc/tokens").failed("no volume of its static pod has that path", "apiserver_extra_volumes")
    assert judged("/etc/kubernetes/ssl/tokens").is_clean()


def test_a_checkpoint_with_another_policy(configured, controller):
    assert configured({"cpu_policy": "static"}).is_clean()
    controller.write("image/var/lib/kubelet/cpu_manager_state", json.dumps({"policyName": "static"}))
    assert configured({"cpu_policy": "static"}).is_clean()
    assert configured({}).failed("cpuManagerPolicy will be none").ids() == {"config.checkpoint"}


@pytest.fixture
def live(controller):
    flags = ["--secure-port=6443", "--event-ttl=1h0m0s", "--client-ca-file=/etc/kubernetes/ssl/ca.crt"]
    flags += ["--authorization-mode=Node,RBAC", "--enable-admission-plugins=NodeRestriction"]
    flags += ["--etcd-servers=https://127.0.0.1:2379"]
    container = {"name": "kube-apiserver", "image": "kube-apiserver:v1.34.3", "command": ["kube-apiserver", *flags]}
    pod = {"kind": "Pod", "metadata": {"name": "kube-apiserver"}, "spec": {"containers": [container]}}
    controller.write("image/etc/kubernetes/manifests/kube-apiserver.yaml", pod)
    controller.write("image/etc/kubernetes/patches/etcd0+strategic.yaml", "{}\n")


def test_on_a_live_cluster_a_flag_waits_for_the_upgrade_and_the_port_cannot_change(configured, live):
    assert found(configured({"event_ttl": "1d"}).succeeded()) == {("config.control_plane", "warning", "event_ttl")}
    assert found(configured({"api_port": 8443}).failed()) == {("config.fixed_setting", "error", "api_port")}
    assert not configured({"event_ttl": "2h"}).findings()


LIVE_FILES = {
    "/etc/etcd.env": "ETCD_SNAPSHOT_COUNT={{ count }}\nETCD_LISTEN_CLIENT_URLS={{ listen }}\n",
    "/etc/systemd/system/etcd.service": FILES["/etc/systemd/system/etcd.service"],
    "/etc/containerd/config.toml": FILES["/etc/containerd/config.toml"],
    "/etc/kubernetes/kubelet-config.yaml": (
        "apiVersion: kubelet.config.k8s.io/v1beta1\nkind: KubeletConfiguration\nstaticPodPath: {{ pods }}\n"
    ),
}
INSTALLED = {"listen": "https://127.0.0.1:2379", "count": 1, "log_level": "info", "pods": "/etc/kubernetes/manifests"}


def test_files_that_nothing_reads_again_and_values_that_something_keeps(judge, controller, live):
    for path, text in LIVE_FILES.items():
        controller.write(f"image{path}", jinja2.Template(text, keep_trailing_newline=True).render(INSTALLED))
    files = {f"templates/{path.rpartition('/')[2]}": text for path, text in LIVE_FILES.items()}
    tasks = [{"template": {"src": path.rpartition("/")[2], "dest": path}} for path in LIVE_FILES]
    tasks[0]["notify"] = "Restart"
    plays = [play(*tasks, handlers=[{"name": "Restart", "service": {"name": "etcd", "state": "restarted"}}])]

    def judged(**edits):
        checks = ["config.fixed_setting", "upgrade.setting_stranded"]
        run = judge(plays, INSTALLED, edits, files=files, belay_checks=checks)
        # The worker has the same image, and gets a warning for the static pod that it would leave behind.
        findings = sorted(run.findings(), key=lambda one: one["severity"] == "error")
        return {(one["id"], one["evidence"][0].split()[0]): one for one in findings}

    found = judged(count=2, log_level="debug", listen="https://0.0.0.0:2379")
    assert list(found) == [("upgrade.setting_stranded", "log_level")]
    assert found["upgrade.setting_stranded", "log_level"]["fix"].endswith("systemctl restart containerd")
    # A harmless edit earlier in the file must not hide the one after it.
    found = judged(count=2, listen="https://127.0.0.1:12379", pods="/etc/pods")
    errors = {name: one["evidence"][-1] for (_id, name), one in found.items() if one["severity"] == "error"}
    assert errors.keys() == {"listen", "pods"} and "cp1 keeps https://127.0.0.1:2379" in errors["listen"]


def test_the_host_is_asked_what_a_folder_holds_once_its_file_shows_that_it_moves(judge, controller, live):
    controller.write("image/etc/containerd/config.toml", '[metrics]\nstate = "a"\n[plugins.a]\nstate = "/var/old"\n')
    controller.write("image/var/old/shim", "")
    files = {"templates/toml": '[metrics]\nstate = "a"\n[plugins.a]\nstate = "{{ state }}"\n'}
    tasks = [{"template": {"src": "toml", "dest": "/etc/containerd/config.toml"}}]

    def judged(state):
        return judge(tasks, None, {"state": state}, files=files, belay_checks=["config.fixed_setting"]).succeeded()

    assert found(judged("/var/new")) == {("config.fixed_setting", "warning", "state")}
    assert judged("/var/old").is_clean()


def test_an_edit_that_only_the_template_shows_is_stranded_until_the_upgrade(configured, controller, live):
    def judged(ttl, operation):
        run = configured({"event_ttl": ttl}, belay_checks=["upgrade.setting_stranded"], belay_operation=operation)
        controller.play("belay.k8s.plan", belay_kubespray_dir="kubespray", belay_operation=operation).succeeded()
        plan = json.loads((controller.report_file.parent / "plan.json").read_text())
        changes = [(one["kind"], one["target"]) for one in plan["changes"] if one["causes"] == ["event_ttl"]]
        return [one["evidence"][1] for one in run.findings()], [one["target"] for one in plan["not_applied"]], changes

    flag, stays = "kube-apiserver --event-ttl", "--event-ttl stays 1h0m0s, and does not become 2h"
    assert judged("60m", "cluster")[:2] == ([], [])
    assert judged("2h", "cluster")[:2] == ([stays], [flag])
    stranded, not_applied, changes = judged("2h", "upgrade")
    assert not (stranded or not_applied) and {("flag", flag), ("restart", "kube-apiserver")} <= set(changes)


DEPLOYMENT = """apiVersion: apps/v1
kind: Deployment
metadata: {name: dns, namespace: {{ space | default("kube-system") }} }
spec:
  selector: {matchLabels: {app: {{ label }} }}
  template:
    metadata: {labels: {app: {{ label }} }}
    spec:
      containers:
        - name: dns
          image: dns
          resources:
            requests: {memory: {{ request }} }
            limits: {memory: 300Mi}
"""


def test_a_real_api_server_judges_a_manifest_and_keeps_nothing(controller):
    applying = {"command": {"cmd": "kubectl apply -f -", "stdin": "{{ lookup('template', 'dns.j2') }}"}}
    writing = {"template": {"src": "dns.j2", "dest": "/etc/kubernetes/dns.yml"}}
    path = "/apis/apps/v1/namespaces/kube-system/deployments"
    with Lab() as lab:
        controller.write_inventory(lab.hosts, belay_kubespray_dir="kubespray", belay_checks=["config.manifests"])
        for task in (applying, writing):
            files = {"templates/dns.j2": DEPLOYMENT}
            made_up_checkout(controller, [play(task)], {"label": "dns", "request": "70Mi"}, **files)
            run = controller.preflight(request="1Gi").failed("must be less than or equal to memory limit")
            assert found(run) == {("config.manifests", "error", "request")}
        assert controller.preflight(request="300Mi").is_clean() and not lab.api.ok("GET", path)["items"]
        stored = jinja2.Template(DEPLOYMENT).render(label="dns", request="70Mi")
        lab.api.ok("POST", path, yaml.safe_load(stored))
        assert controller.preflight(label="another").is_clean()
        # A namespace that is missing is no verdict, unless the run makes it.
        assert controller.preflight(space="new").check("config.manifests")["status"] == "unknown"
        making = {"command": "kubectl create namespace {{ space }}"}
        made_up_checkout(controller, [play(making, writing)], {"label": "dns", "request": "70Mi"})
        assert controller.preflight(space="new").is_clean()
        controller.preflight(space="new", request="1Gi").failed("must be less than or equal to memory limit")


def test_a_kubespray_that_is_newer_than_the_data_is_judged_by_its_own_template(judge):
    path = "/etc/kubernetes/kubeadm-config.yaml"
    files = {"galaxy.yml": {"version": "2.99.0"}, "templates/kubeadm-config.yaml": FILES[path]}
    tasks = [TASKS[0], {"template": {"src": "kubeadm-config.yaml", "dest": path}}]
    defaults = {**DEFAULTS, "api_flags": "{{ kube_kubeadm_apiserver_extra_args }}"}

    def judged(tasks, extra_arguments):
        given = {"kube_kubeadm_apiserver_extra_args": extra_arguments}
        return judge(tasks, defaults, given, files=files, belay_checks=["upgrade.flag_repeated"]).succeeded()

    assert judged(tasks, {"v": "2"}).is_clean()
    assert judged(tasks, {"event-ttl": "2h"}).ids() == {"upgrade.flag_repeated"}
    assert judged(tasks[:1], {"v": "2"}).check("upgrade.flag_repeated")["status"] == "unknown"
