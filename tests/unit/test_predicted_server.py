"""Which file an API server reads after the run, where kubeadm, the kubelet or a reset have a say in it."""

import pytest

from tests.fake.cluster import KUBEADM
from tests.fake.encrypted import CERT_DIR, ENCRYPTING, FILE, KUBELET_CONFIG, control_plane, found, install
from tests.fake.installed import InstalledCluster
from tests.lab.encryption import KEY_A, KEY_B, config, provider
from tests.lab.serving import pasted

EXTRA = "kube_kubeadm_apiserver_extra_args"
FILE_CHECKS = "encryption.[!u]*"


def preflight(cluster, variables=ENCRYPTING, checks=FILE_CHECKS, **options):
    return cluster.judge(belay_checks=[checks], **options, **{**variables, "credentials_dir": str(cluster.folder)})


def errors(result):
    return {(name, subject) for name, severity, subject in found(result) if severity == "error"}


@pytest.mark.parametrize("version", ["1.33.7", "1.34.3", "1.34.4"])
def test_two_encryption_files_are_an_error_whichever_wins(tmp_path, version):
    cluster = control_plane(tmp_path, 1)
    install(cluster, "cp1", f"{CERT_DIR}/own.yaml")
    cluster.write("cp1", f"{CERT_DIR}/own.yaml", config(provider("secretbox", key=KEY_B)))
    variables = {**ENCRYPTING, "kube_version": version, EXTRA: {"encryption-provider-config": f"{CERT_DIR}/own.yaml"}}
    result = preflight(cluster, variables, operation="upgrade")
    assert ("encryption.flag_repeated", "cp1") in errors(result)
    (fix,) = (it.finding.fix for it in result.report.findings if it.id == "encryption.flag_repeated")
    assert errors(preflight(cluster, {**variables, **pasted(fix)}, operation="upgrade")) == set()


def test_the_same_file_twice_is_no_conflict(tmp_path):
    variables = {**ENCRYPTING, EXTRA: {"encryption-provider-config": FILE}}
    assert errors(preflight(control_plane(tmp_path), variables, operation="upgrade")) == set()


@pytest.mark.parametrize(("version", "winner"), [("1.34.3", "kube_api_anonymous_auth"), ("1.34.4", EXTRA)])
def test_another_flag_twice_names_the_value_that_wins(tmp_path, monkeypatch, version, winner):
    cluster = InstalledCluster(tmp_path, control_plane=1)
    given = {"belay_checks": ["upgrade.flag_repeated"], "kube_version": version, "release": "2.31.0"}
    finding = cluster.judge(**given, **{EXTRA: {"anonymous-auth": False}}).only("flag_repeated", "warning")
    assert finding.evidence[0].startswith(winner) and "use kube_api_anonymous_auth" in finding.fix
    assert cluster.judge(**given, kube_api_anonymous_auth=False).is_clean()
    assert cluster.judge(**given, **{EXTRA: {"anonymous-auth": "true", "tls-min-version": "VersionTLS13"}}).is_clean()


def test_a_flag_twice_in_kubeadms_config_map(tmp_path, monkeypatch):
    cluster = InstalledCluster(tmp_path, control_plane=1)
    for name, expected in (("request-timeout", {("flag_repeated", "warning")}), ("api-audiences", set())):
        cluster.store(apiServer={"extraArgs": [{"name": name, "value": value} for value in ("1m", "2m")]})
        assert cluster.judge(release=KUBEADM, belay_checks=["upgrade.flag_repeated"]).found == expected


def test_the_reset_before_a_repeated_join_removes_the_file(tmp_path):
    cluster = control_plane(tmp_path)
    assert errors(preflight(cluster)) == set()
    cluster.path("cp2", KUBELET_CONFIG).unlink()
    result = preflight(cluster)
    assert errors(result) == {("encryption.config_invalid", "cp2")}
    assert "kubeadm reset" in result.report.findings[0].finding.fix
    assert errors(preflight(cluster, limit=("cp1",))) == set()
    assert errors(preflight(cluster, {**ENCRYPTING, "kube_external_ca_mode": True})) == set()
    for path in cluster.path("cp2", "/etc/kubernetes").glob("*/*"):  # As the advised reset does.
        path.unlink()
    assert errors(preflight(cluster)) == set()


def test_a_short_key_is_blamed_on_the_host_that_has_it(tmp_path):
    cluster = control_plane(tmp_path)
    cluster.write("cp2", FILE, config(provider("secretbox", key=KEY_A[:8])))
    result = preflight(cluster, checks="encryption.config_invalid")
    assert errors(result) == {("encryption.config_invalid", "cp2")}
    finding = result.report.findings[0].finding
    assert FILE in finding.message and "8 bytes" in finding.evidence[0] and "kube_enc" not in finding.fix


def test_a_variable_in_the_flag_is_expanded_as_the_kubelet_does(tmp_path):
    cluster = control_plane(tmp_path, 1, release=KUBEADM)
    install(cluster, "cp1", "$(FOLDER)/secrets_encryption.yaml", env=[{"name": "FOLDER", "value": CERT_DIR}])
    assert preflight(cluster, {}, "encryption.not_mounted", operation="", verify=True).report.status == "passed"
    install(cluster, "cp1", "$(FOLDER)/enc.yaml", env=[{"name": "FOLDER", "value": "/etc/elsewhere"}])
    assert errors(preflight(cluster, {}, "encryption.not_mounted", operation="", verify=True))
    install(cluster, "cp1", "$(FOLDER)/enc.yaml", env=[{"name": "FOLDER", "valueFrom": {"fieldRef": {}}}])
    result = preflight(cluster, {}, "encryption.not_mounted", operation="", verify=True)
    assert "only the running container" in result.reasons["not_mounted"] and not found(result)


@pytest.mark.parametrize(("algorithm", "hint"), [("kms", False), ("aesgmc", True)])
def test_only_a_misspelling_gets_a_suggestion(tmp_path, algorithm, hint):
    variables = {**ENCRYPTING, "kube_encryption_algorithm": algorithm}
    (reported,) = preflight(control_plane(tmp_path), variables, "encryption.variable_misread").report.findings
    assert ("Did you mean" in reported.finding.fix) == hint
