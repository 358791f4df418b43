"""What we predict of a flag that is given twice, against kubeadm and against Kubespray's templates."""

import subprocess

import pytest
import yaml

from plugins.plugin_utils._base.versions import parse_version
from plugins.plugin_utils._installers.kubespray.flags import own_flag
from plugins.plugin_utils._installers.kubespray.releases import kubespray_fact
from plugins.plugin_utils._kube.flags import CONFIG_FLAG, in_kubeadms_order, is_repeatable
from plugins.plugin_utils._kube.kubeadm_config import kubeadm_config_in
from plugins.plugin_utils._kube.static_pod import read_static_pod
from plugins.plugin_utils._model.planned import WantedFlag
from tests.fake.ansible import first_install
from tests.lab import binaries
from tests.lab.upstream import GROUPS, HOSTS, TAGS, some

# From this release on, the template is for a kubeadm that takes a flag twice.
WITH_REPEATS = TAGS[TAGS.index("2.27.0") :]
SWITCHES = """calico_ipam_host_local enable_dual_stack_networks kube_apiserver_admission_control_config_file
    kube_apiserver_tracing kube_oidc_auth kube_webhook_authorization kube_webhook_token_auth
    kubelet_rotate_server_certificates kubernetes_audit kubernetes_audit_webhook""".split()
OIDC = "ca_file client_id groups_claim groups_prefix url username_claim username_prefix".split()
ALL_ON = {
    **dict.fromkeys(SWITCHES, True),
    **{f"kube_oidc_{name}": name for name in OIDC},
    "tls_min_version": "VersionTLS13",
}
CONFIG_FILES = [f"kube_apiserver_use_{kind}_config_file" for kind in ("authentication", "authorization")]
INVENTORIES = {
    "defaults": {},
    "all on": ALL_ON,
    "config files": {**ALL_ON, **dict.fromkeys(CONFIG_FILES, True), "audit_webhook_mode": "blocking"},
    "kube-ovn": {"kube_network_plugin": "kube-ovn", "kube_apiserver_service_account_lookup": False},
}
EXTRA = "the extra argument"
PATHS = ["/etc/kubernetes/pki/secrets_encryption.yaml", "/etc/kubernetes/enc/enc.yaml"]


@pytest.mark.parametrize("paths", [PATHS, PATHS[::-1]])
def test_kubeadm_lets_the_predicted_value_win(tmp_path, paths):
    kubeadm = binaries.kubernetes() / "kubeadm"
    version = subprocess.check_output([kubeadm, "version", "-o", "short"], text=True).strip()
    if parse_version(version) < (1, 31):
        pytest.skip("this kubeadm takes each flag once")
    api = {"apiVersion": "kubeadm.k8s.io/v1beta4"}
    arguments = [{"name": CONFIG_FLAG, "value": path} for path in paths]
    cluster = {**api, "kind": "ClusterConfiguration", "kubernetesVersion": version}
    cluster["apiServer"] = {"extraArgs": arguments}
    init = {**api, "kind": "InitConfiguration", "localAPIEndpoint": {"advertiseAddress": "192.0.2.1"}}
    (tmp_path / "config.yaml").write_text(yaml.safe_dump_all([init, cluster]))
    argv = [kubeadm, "init", "phase", "control-plane", "apiserver", "--dry-run", "--config", tmp_path / "config.yaml"]
    subprocess.run(argv, env={"KUBEADM_INIT_DRYRUN_DIR": str(tmp_path)}, check=True, capture_output=True)
    (manifest,) = tmp_path.rglob("kube-apiserver.yaml")
    assert read_static_pod(manifest.read_bytes()).config_path == kubeadm_config_in(cluster).api_server.config_path


@pytest.mark.parametrize("name", INVENTORIES)
@pytest.mark.parametrize("tag", some(WITH_REPEATS, "2.27.1", "2.28.0", "2.30.0", TAGS[-1]))
def test_kubesprays_own_flags_are_those_that_its_template_renders(upstream, tag, name):
    """With every flag among the extra arguments too, so that the template's order shows which of the two wins."""
    real, release = upstream(tag), parse_version(tag)
    inventory = {
        key: value for key, value in INVENTORIES[name].items() if key not in CONFIG_FILES or key in real.defaults
    }
    variables = first_install(HOSTS, GROUPS, belay_kubespray_dir=str(real.folder), **inventory).variables
    kubernetes, own = parse_version(real.value("kube_version")), real.arguments(**inventory)
    # The encryption checks have the first. The others' conditions have changed since, or they are gone.
    left_out = (CONFIG_FLAG, "cloud-", *(["node-cidr-mask-size"] if release < (2, 28) else []))
    for program, variable in kubespray_fact("extra_arguments").items():
        given = dict(own[program])
        assert set(given) <= set(kubespray_fact("template_flags")[program].split())
        flags = sorted({*given, *kubespray_fact("own_flags")[program]})
        both = real.arguments(**inventory, **{variable: dict.fromkeys(flags, EXTRA)})[program]
        winners = dict(in_kubeadms_order(both, kubernetes))
        rendered, predicted = {}, {}
        for flag in flags:
            if is_repeatable(flag) or flag.startswith(left_out):
                continue
            if flag in given:
                rendered[flag] = (given[flag], winners[flag] != EXTRA)
            if ours := own_flag(variables, release, WantedFlag("cp1", program, flag, variable, EXTRA)):
                predicted[flag] = (ours.value, ours.wins)
        assert predicted == rendered, program
