"""What we know of kubelet-csr-approver against its tags, and Kubespray's wait for Ready nodes.

The approver itself cannot run here, since it is not packaged for the labs. Its rules are compared with its source,
and its chart is rendered and installed by the real Helm. CSR_APPROVER_DIR names a clone with its tags.
"""

import functools
import json
import re
import subprocess

import pytest
import yaml

from plugins.plugin_utils._analysis.ordering.simulation import simulate
from plugins.plugin_utils._base.versions import Version, parse_version
from plugins.plugin_utils._installers.kubespray.add_ons import PlannedChart
from plugins.plugin_utils._installers.kubespray.order import remedy
from plugins.plugin_utils._installers.kubespray.order_settings import HostSettings, OrderSettings
from plugins.plugin_utils._installers.kubespray.source import READY_WAIT, waits_for_ready
from plugins.plugin_utils._installers.kubespray.steps import BeforeTheRun, plan_of
from plugins.plugin_utils._kube.approver import chart
from plugins.plugin_utils._kube.approver import rules as approver
from plugins.plugin_utils._kube.documents import Invalid
from plugins.plugin_utils._kube.workload import Workload
from tests.lab import binaries, serving
from tests.lab.cluster import Lab, wait_for
from tests.lab.kubespray import export
from tests.lab.upstream import Release, git, load

CHART = "charts/kubelet-csr-approver"


def tags_of(clone):
    """Return every release from the oldest that Kubespray has pinned."""
    names = [name for name in git(clone, "tag").split() if re.fullmatch(r"v\d+\.\d+\.\d+", name)]
    return sorted((parse_version(name), name) for name in names if parse_version(name) >= Version(0, 2, 8))


def test_the_approvers_newest_tag_is_covered(approver_dir):
    assert tags_of(approver_dir)[-1][0] == chart.NEWEST, "Review the new tag, and raise `covers` in approver.yml."


def test_the_approvers_rules_at_every_tag(approver_dir):
    """This searches the source, since the approver is written in Go and cannot be built or run here."""
    for version, tag in tags_of(approver_dir):
        controller, checks, command, template, values = (
            git(approver_dir, "show", f"{tag}:{path}")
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
def helm(approver_dir, tmp_path_factory):
    folder, program = tmp_path_factory.mktemp("helm"), binaries.conda_prefix("helm", ["kubernetes-helm=3"]) / "bin/helm"

    @functools.cache
    def unpacked(version):
        (target := folder / version).mkdir()
        git(approver_dir, "archive", f"--output={target}.tar", f"v{version}:{CHART}")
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
        deployment = Workload("Deployment", next(one for one in documents if one and one["kind"] == "Deployment"))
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
    plugins, release = ("calico", "cni", "none"), Release(tmp_path)
    assert [plugin for plugin in plugins if waits_for_ready(tmp_path, plugin, load)] == waits_with
    waits = release.tasks("roles/kubernetes/control-plane/tasks/*.yml", "retries", READY_WAIT)
    joined = {"kubeadm_already_run": {"stat": {"exists": True}}}
    running = [
        name for name in plugins for task in waits if release.holds(task["when"], kube_network_plugin=name, **joined)
    ]
    assert running == waits_with
