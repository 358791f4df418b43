"""names.yml against the programs themselves. Each ends before it opens a port or calls a server."""

import re
import subprocess

import pytest

from plugins.plugin_utils._kube.kubeadm_config import PROGRAMS
from plugins.plugin_utils._kube.names import GATES, PLUGINS, Objection, gate_objection, objection, table
from tests.lab import binaries

OTHERS = ["1.20.3", "1.21.2", "1.22.4", "1.25", "1.29.4", "1.30.3", "1.31", "1.32.3", "1.33"]
# The tables go by minor, and these came to older ones with a late patch.
BACKPORTED = {"OrderedNamespaceDeletion"}


@pytest.fixture(
    scope="module",
    params=[binaries.DEFAULT_KUBERNETES, *(pytest.param(it, marks=pytest.mark.exhaustive) for it in OTHERS)],
)
def version(request):
    return request.param


@pytest.fixture
def minor(version):
    return int(version.split(".")[1])


@pytest.fixture
def says(version):
    def run(program, *arguments):
        done = subprocess.run(
            [binaries.kubernetes(version) / program, *arguments], capture_output=True, text=True, timeout=60
        )
        return done.stdout + done.stderr

    return run


def accepted(name, minor):
    return {it for it in table(name).added if objection(name, it, minor) is None}


def lately(minors, minor):
    return [name for name, (_first, last) in minors.items() if minor - 1 <= last <= minor]


@pytest.mark.parametrize("program", [*PROGRAMS, "kubelet"])
def test_flags(program, minor, says):
    listed = set(re.findall(r"^ {2,6}(?:-\w, )?--([\w-]+)", says(program, "--help"), re.MULTILINE))
    listed = {name.replace("_", "-") for name in listed}
    assert len(listed) > 40
    assert {name for name in listed if getattr(objection(program, name, minor), "certain", False)} == set()
    assert listed - set(table(program).added) == set()

    def is_unknown(name):
        return f"unknown flag: --{name}" in says(program, f"--{name}=1", "--help")

    assert [name for name in accepted(program, minor) - listed if is_unknown(name)] == []
    assert [name for name in lately(table(program).removed, minor) if not is_unknown(name)] == []


def test_feature_gates(minor, says):
    def complaint(*entries):
        text = says("kube-scheduler", f"--feature-gates={','.join(entries)}", "--secure-port=0", "--config=/missing")
        return re.findall(r"unrecognized feature gate: \w+|cannot set feature gate \w+", text)

    gates = table(GATES)
    listed = set(re.findall(r"(\w+)=true\|false \(", says("kube-apiserver", "--help")))
    assert len(listed) > 50
    assert [
        name for name in listed for value in ("true", "false") if gate_objection(GATES, f"{name}={value}", minor)
    ] == []
    # The help leaves out the locked ones. A few gates belong to one program.
    locked = {
        name: value
        for name, (since, value) in gates.locked.items()
        if since <= minor and name in accepted(GATES, minor)
    }
    assert complaint(*(f"{name}={str(value).lower()}" for name, value in locked.items())) == []
    assert complaint(*(f"{name}=true" for name in accepted(GATES, minor) - listed - set(locked) - BACKPORTED)) == []
    for name in (name for name in locked if gates.locked[name][0] == minor):
        assert complaint(f"{name}={str(not locked[name]).lower()}") == [f"cannot set feature gate {name}"]
    for name in lately(gates.removed, minor):
        assert isinstance(objection(GATES, name, minor), Objection)
        assert complaint(f"{name}=true") == [f"unrecognized feature gate: {name}"]


def test_admission_plugins(minor, says):
    (line,) = re.findall(r"^ +--enable-admission-plugins .*", says("kube-apiserver", "--help"), re.MULTILINE)
    listed = re.search(r"list of admission plugins: ([\w, ]+)\.", line)[1]
    assert set(listed.split(", ")) == accepted(PLUGINS, minor)


def test_kubeadms_gates(minor, says):
    listed = set(re.findall(r"(\w+)=true\|false", says("kubeadm", "init", "--help")))
    assert listed and listed <= accepted("kubeadm", minor)
    assert not listed & set(lately(table("kubeadm").removed, minor))


@pytest.mark.parametrize(
    ("settings", "complaint"),
    [
        ("featureGates: {CSIMigrationAWSComplete: true}", "unrecognized feature gate"),
        ("serverTLSBootstrap: true\nfeatureGates: {RotateKubeletServerCertificate: false}", "requires feature gate"),
    ],
)
def test_the_kubelet_refuses_its_configuration(settings, complaint, says, tmp_path):
    config = tmp_path / "config.yaml"
    config.write_text(f"apiVersion: kubelet.config.k8s.io/v1beta1\nkind: KubeletConfiguration\n{settings}\n")
    # Without its kubeconfig it would end at the next step anyway.
    assert complaint in says("kubelet", f"--config={config}", "--kubeconfig=/missing", f"--root-dir={tmp_path}")
