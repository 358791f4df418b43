"""What we predict of a flag that is given twice, against kubeadm and against Kubespray's templates."""

import re
import subprocess

import pytest
import yaml

from plugins.plugin_utils._base.bundled import bundled
from plugins.plugin_utils._base.versions import parse_version
from plugins.plugin_utils._installers.kubespray import releases
from plugins.plugin_utils._kube.flags import CONFIG_FLAG, is_repeatable
from plugins.plugin_utils._kube.kubeadm_config import PROGRAMS, kubeadm_config_in
from plugins.plugin_utils._kube.static_pod import read_static_pod
from tests.lab import binaries

TABLE = bundled("installers/kubespray/arguments.yml")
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
    assert read_static_pod(manifest.read_bytes()).config_path == kubeadm_config_in(cluster).pod.config_path


@pytest.mark.parametrize("release", [tag for tag in releases.tags() if tag >= (2, 27)], ids=str)
def test_the_table_has_the_flags_of_kubesprays_template(kubespray_dir, release):
    path = f"v{release}:roles/kubernetes/control-plane/templates/kubeadm-config.v1beta4.yaml.j2"
    template = subprocess.check_output(["git", "-C", kubespray_dir, "show", path], text=True)
    for program, key in PROGRAMS.items():
        section = re.search(rf"(?ms)^{key}:\n(.*?)^(?:  extraVolumes|---)", template)[1]
        given = {flag for flag in re.findall(r"- name: ([a-z][\w-]+)\n", section) if not is_repeatable(flag)}
        rules = TABLE["flags"][program]
        listed = {flag for flag, rule in rules.items() if parse_version(rule.get("since", "2.0")) <= release}
        # The encryption checks have the first. The others' conditions have changed since, or they are gone.
        left_out = (CONFIG_FLAG, "cloud-", *(["node-cidr-mask-size"] if release < (2, 28) else []))
        assert listed <= given and [flag for flag in given - listed if not flag.startswith(left_out)] == [], program
