"""The bundled facts against their sources: Kubespray's tags, and kubelet-csr-approver's.

The approver itself cannot run here, since it is not packaged for the labs. Its rules are compared with its source,
and its chart is rendered and installed by the real Helm. CSR_APPROVER_DIR names a clone with its tags.
"""

import functools
import json
import os
import re
import subprocess

import pytest
import yaml

from plugins.plugin_utils._analysis.ordering.simulation import simulate
from plugins.plugin_utils._base.versions import Version, parse_version
from plugins.plugin_utils._installers.kubespray.order import remedy
from plugins.plugin_utils._installers.kubespray.order_settings import HostSettings, OrderSettings
from plugins.plugin_utils._installers.kubespray.serving import PlannedChart
from plugins.plugin_utils._installers.kubespray.source import waits_for_ready
from plugins.plugin_utils._installers.kubespray.steps import BeforeTheRun, plan_of
from plugins.plugin_utils._kube.approver import chart
from plugins.plugin_utils._kube.approver import rules as approver
from plugins.plugin_utils._kube.documents import Invalid
from tests.lab import binaries, serving
from tests.lab.cluster import Lab, wait_for
from tests.lab.kubespray import export

# By role: our name for the step, and the tag that the plan gives it.
STEPS = {
    "kubernetes/control-plane": ("control-plane", None),
    "kubernetes/kubeadm": ("join", "kubeadm"),
    "kubernetes/node-label": ("label", "node-label"),
    "kubernetes/node-taint": ("taint", "node-taint"),
    "network_plugin": ("network", "network"),
    "kubernetes-apps/network_plugin": ("network-apps", "network"),
    "kubernetes-apps/kubelet-csr-approver": ("approver", "kubelet-csr-approver"),
    "kubernetes-apps/external_cloud_controller": ("cloud", "external-cloud-controller"),
    "kubernetes-apps/ansible": ("dns", None),
    "kubernetes-apps/metallb": ("metallb", "metallb"),
    "upgrade/pre-upgrade": ("drain", "pre-upgrade"),
    "upgrade/post-upgrade": ("uncordon", "post-upgrade"),
}
CHART = "charts/kubelet-csr-approver"


def git(folder, *arguments):
    return subprocess.run(["git", "-C", folder, *arguments], capture_output=True, text=True).stdout


def tags_of(folder, oldest, newest):
    names = [name for name in git(folder, "tag").split() if re.fullmatch(r"v\d+\.\d+\.\d+", name)]
    found = sorted((parse_version(name), name) for name in names if oldest <= parse_version(name) <= newest)
    if len(found) < 2:
        pytest.skip(f"{folder} is not a clone with its tags")
    return found


def steps_in(roles):
    for role in (role for role in roles if isinstance(role, dict)):
        if role["role"] == "kubernetes-apps":
            yield role["tags"]
        elif role["role"] in STEPS:
            name, tag = STEPS[role["role"]]
            assert tag is None or role["tags"] in (tag, [tag]), role
            yield name


def kubespray_facts(folder, tag):
    def text(*paths):
        return next(filter(None, (git(folder, "show", f"{tag}:{path}") for path in paths)), "")

    def has(pattern, path):
        return bool(git(folder, "grep", "-lE", pattern, tag, "--", f"roles/{path}"))

    def plays(name):
        loaded = yaml.safe_load(text(f"playbooks/{name}.yml", f"{name.replace('_', '-')}.yml"))
        return [(play.get("serial"), list(steps_in(play.get("roles", [])))) for play in loaded]

    def dependencies(role):
        return (yaml.safe_load(text(f"roles/{role}/meta/main.yml")) or {}).get("dependencies", [])

    apps, upgrade = "kubernetes-apps", plays("upgrade_cluster")
    rest = [name for serial, names in upgrade if serial != 1 for name in names]
    late = [it["role"].rpartition("/")[2] for it in dependencies(f"{apps}/network_plugin")]
    pinned = re.search(r"chart_version: (\S+)", text(f"roles/{apps}/kubelet-csr-approver/defaults/main.yml"))
    configs = (f"roles/kubernetes/control-plane/templates/kubeadm-config.v1beta{it}.yaml.j2" for it in (4, 3, 2))
    openstack = f"{apps}/external_cloud_controller/openstack"
    return {
        **{name: [step for _serial, names in plays(name) for step in names] for name in ("cluster", "scale")},
        "upgrade_each": next(names for serial, names in upgrade if serial == 1),
        "upgrade_rest": [name for name in rest if name not in ("drain", "uncordon")],
        "apps": list(steps_in(dependencies(apps))),
        "late_plugins": sorted(set(late) - {"calico", "multus"}),
        "cloud_controllers": sorted(
            it["role"].rpartition("/")[2] for it in dependencies(f"{apps}/external_cloud_controller")
        ),
        "openstack_dns_policy": "ClusterFirstWithHostNet" * has("dnsPolicy: ClusterFirstWithHostNet", openstack),
        "control_plane_taints": re.findall(r"key: node-role.kubernetes.io/(\S+)", text(*configs)),
        "approver_chart": pinned[1] if pinned else "",
        "approver_waits_with_cni": not has("wait: .*!= 'cni'", f"{apps}/kubelet-csr-approver"),
        "metallb_waits": has("kubectl.* (wait|rollout status) ", f"{apps}/metallb"),
        "control_plane_waits_for_ready": has("control_plane_node_become_ready_tries", "kubernetes/control-plane/tasks"),
    }


def test_kubesprays_steps_at_every_tag(kubespray_dir):
    wrong = {}
    for release, tag in tags_of(kubespray_dir, Version(2, 18), Version(2, 31)):
        for name, value in kubespray_facts(kubespray_dir, tag).items():
            if releases.fact(name, release) != value:
                wrong[tag, name] = value
    assert wrong == {}


@pytest.fixture(scope="module")
def source():
    if not os.environ.get("CSR_APPROVER_DIR"):
        pytest.skip("no approver can run here, and CSR_APPROVER_DIR names no clone to compare its rules with")
    return os.environ["CSR_APPROVER_DIR"]


def test_the_approvers_rules_at_every_tag(source):
    for version, tag in tags_of(source, Version(0, 2, 8), chart.NEWEST):
        controller, checks, command, template, values = (
            git(source, "show", f"{tag}:{path}")
            for path in (
                "internal/controller/csr_controller.go",
                "internal/controller/regex_ip_checks.go",
                "internal/cmd/cmd.go",
                f"{CHART}/templates/deployment.yaml",
                f"{CHART}/values.yaml",
            )
        )
        before, _call, after = controller.partition("r.DNSCheck(")
        places = [(before + checks + after).index(rule.fragment) for rule in approver.RULES.values()]
        assert places == sorted(places), tag
        bypass_first = checks.index("r.BypassDNSResolution") < checks.index("r.ProviderRegexp")
        assert bypass_first == (version < approver.BYPASS_CHECKS_NAMES), tag
        only_the_lookup = "if !r.BypassDNSResolution" in checks
        assert only_the_lookup == (approver.BYPASS_CHECKS_NAMES <= version < approver.BYPASS_WORKS), tag
        assert re.search(r'"provider-regex", "\.\*".*"allowed-dns-names", 1,.*"0.0.0.0/0,::/0"', command, re.S), tag
        assert yaml.safe_load(values)["tolerations"] == chart.pod_spec(version, {})["tolerations"], tag
        for name, (variable, since) in chart.SETTINGS.items():
            assert (f"name: {variable}\n" in template and f".Values.{name}" in template) == (version >= since), tag


@pytest.fixture(scope="module")
def helm(source, tmp_path_factory):
    folder, program = tmp_path_factory.mktemp("helm"), binaries.conda_prefix("helm", ["kubernetes-helm=3"]) / "bin/helm"

    @functools.cache
    def unpacked(version):
        (target := folder / version).mkdir()
        git(source, "archive", f"--output={target}.tar", f"v{version}:{CHART}")
        subprocess.run(["tar", "-xf", f"{target}.tar", "-C", target], check=True)
        # Its release process fills in the version.
        described = yaml.safe_load((target / "Chart.yaml").read_bytes())
        (target / "Chart.yaml").write_text(json.dumps({**described, "version": version, "appVersion": f"v{version}"}))
        return target

    def run(verb, version, values, *options):
        argv = [program, verb, chart.NAME, unpacked(version), "--namespace=kube-system", "--values=-", *options]
        return subprocess.run(argv, input=json.dumps(values), capture_output=True, text=True, env={"HOME": str(folder)})

    return run


@pytest.mark.parametrize("version", ["0.2.8", "1.1.0", "1.2.14"])
def test_what_helm_makes_of_the_values(helm, version):
    values = {
        "providerRegex": r"^(cp1|w1\.example\.test)$",
        "providerIpPrefixes": ["192.0.2.11/32", "2001:db8::/64"],
        "bypassDnsResolution": True,
        "skipDenyStep": True,
        "nodeSelector": {"a": "b"},
    }
    for given in ({}, values):
        documents = yaml.safe_load_all(helm("template", version, given).stdout)
        deployment = next(it for it in documents if it and it["kind"] == "Deployment")
        assert chart.is_installed_as(deployment, parse_version(version), given)
        assert approver.deployed_rules(deployment).version == parse_version(version)
    assert not chart.is_installed_as(deployment, parse_version(version), {})
    assert helm("template", version, {"providerRegex": "[a-z]+1"}).returncode
    with pytest.raises(Invalid):
        chart.environment(parse_version(version), {"providerRegex": "[a-z]+1"})


def test_helm_waits_in_vain_until_it_has_the_suggested_values(helm):
    hosts = (HostSettings("cp1", "cp1", control_plane=True, worker=False),)
    choices = OrderSettings(Version(2, 24), hosts, external_cloud=True, cloud="vsphere", approver=PlannedChart())
    fix = remedy(choices, BeforeTheRun(), simulate(plan_of(choices, BeforeTheRun()))[0])
    with Lab() as lab:
        lab.start_scheduler()
        lab.start_controller_manager(serving.CONTROLLERS)
        own = {"key": "node-role.kubernetes.io/control-plane", "effect": "NoSchedule"}
        serving.add_node(lab, "cp1", [own, serving.CLOUD_TAINT])
        cluster = f"--kubeconfig={lab.kubeconfig}"
        assert "deadline exceeded" in helm("install", "0.2.8", {}, cluster, "--wait", "--timeout=3s").stderr
        assert serving.approver_pod(lab)["status"]["conditions"][0]["reason"] == "Unschedulable"
        assert not helm("upgrade", "0.2.8", serving.pasted(fix)["kubelet_csr_approver_values"], cluster).returncode
        placed = wait_for("a node", lambda: [it for it in lab.api.items(serving.PODS) if "nodeName" in it["spec"]])
        assert placed[0]["spec"]["nodeName"] == "cp1"


@pytest.mark.parametrize(
    ("commit", "waits_with"),
    [("v2.29.1", []), ("v2.31.0", ["calico", "cni", "none"]), ("7c8f92840", ["calico"])],
)
def test_the_wait_for_ready_nodes_is_read_from_a_checkout(kubespray_dir, tmp_path, commit, waits_with):
    export(kubespray_dir, commit, tmp_path)

    def load(path):
        return yaml.safe_load(path.read_bytes())

    assert [it for it in ("calico", "cni", "none") if waits_for_ready(tmp_path, it, load)] == waits_with
