"""Each rule between values, with its near miss. test_programs_refuse.py compares single edits with the programs."""

import pytest
import yaml

from plugins.plugin_utils._base.text import HOLE
from plugins.plugin_utils._kube.config.containerd import toml_defects
from plugins.plugin_utils._kube.config.documents import documents_in
from plugins.plugin_utils._kube.config.files import document_defects, reader_of
from plugins.plugin_utils._kube.config.flags import flag_defects
from tests.programs.pairs import FILE_PAIRS, FLAG_PAIRS, as_document

KUBELET = "apiVersion: kubelet.config.k8s.io/v1beta1\nkind: KubeletConfiguration\n"


def defects(text, minor=34):
    return [one for document in documents_in(text) for one in document_defects(document, reader_of(document), minor)]


@pytest.mark.parametrize(("name", "wrong", "right"), FILE_PAIRS)
def test_a_file(name, wrong, right):
    refused, accepted = (defects(yaml.safe_dump(as_document(name, edit))) for edit in (wrong, right))
    assert refused and not any(defect.is_ignored for defect in refused) and accepted == []


@pytest.mark.parametrize(("program", "wrong", "right"), FLAG_PAIRS)
def test_flags(program, wrong, right):
    assert flag_defects(program, wrong) and flag_defects(program, right) == []


@pytest.mark.parametrize(
    ("minor", "key", "expected"),
    [
        (30, "failCgroupV1: true", [(True, False)]),
        (31, "failCgroupV1: true", []),
        (27, "maxParallelImagePulls: 2", []),
        (34, "somethingNew: 1", [(True, False)]),
        (35, "tlsCurvePreferences: [23]", [(True, False)]),
        (36, "tlsCurvePreferences: [23]", []),
        (37, "somethingNew: 1", [(True, True)]),
        (37, "maxpods: 1", [(True, False)]),
    ],
)
def test_a_key_is_judged_for_the_target_and_past_the_data_is_in_doubt(minor, key, expected):
    assert [(defect.is_ignored, defect.is_doubt) for defect in defects(KUBELET + key, minor)] == expected


def test_kubeadms_keys_end_earlier_than_the_kubelets():
    text = "apiVersion: kubeadm.k8s.io/v1beta4\nkind: ClusterConfiguration\nsomethingNew: 1\n"
    assert [[defect.is_doubt for defect in defects(text, minor)] for minor in (34, 35)] == [[False], [True]]


@pytest.mark.parametrize(
    ("wrong", "right"),
    [
        ("maxPods: -1", "maxPods: 0"),
        ("registerWithTaints: [{key: a, value: b c}]", "registerWithTaints: [{key: a, value: ''}]"),
        ("cpuManagerPolicy: Static", "cpuManagerPolicy: none"),
        ("configMapAndSecretChangeDetectionStrategy: watch", "configMapAndSecretChangeDetectionStrategy: Watch"),
    ],
)
def test_a_limit_from_each_generated_table(wrong, right):
    assert defects(KUBELET + wrong) and not defects(KUBELET + right)


@pytest.mark.parametrize(
    ("version", "minor", "expected"),
    [
        ("v1", 33, [("must be one that Kubernetes 1.33 has, such as apiserver.config.k8s.io/v1beta1", False)]),
        ("v1", 34, []),
        ("v1beta1", 33, []),
        ("v2", 34, [("must be one that Kubernetes 1.34 has, such as apiserver.config.k8s.io/v1", False)]),
        ("v2", 35, [("whether 1.35 knows its apiVersion is not known: belay.k8s lists them up to 1.34", True)]),
    ],
)
def test_an_api_version_is_judged_for_the_target(version, minor, expected):
    text = f"apiVersion: apiserver.config.k8s.io/{version}\nkind: TracingConfiguration\n"
    assert [(defect.problem, defect.is_doubt) for defect in defects(text, minor)] == expected


def test_a_kind_of_the_same_name_in_another_group_has_no_reader():
    assert reader_of(*documents_in("apiVersion: kyverno.io/v1\nkind: Policy\n")) is None


@pytest.mark.parametrize(
    ("wrong", "right"),
    [("enforce: Baseline", "enforce: baseline"), ("warn-version: '1.34'", "warn-version: v1.34")],
)
def test_the_defaults_of_pod_security(wrong, right):
    text = "apiVersion: pod-security.admission.config.k8s.io/v1\nkind: PodSecurityConfiguration\ndefaults:\n  "
    assert defects(text + wrong) and not defects(text + right)


def test_an_empty_node_mask_is_for_the_controller_manager_to_refuse():
    mask = {"controllerManager": {"extraArgs": [{"name": "node-cidr-mask-size-ipv4", "value": ""}]}}
    assert defects(yaml.safe_dump(as_document("kubeadm", mask))) == []
    assert flag_defects("kube-controller-manager", {"node-cidr-mask-size-ipv4": ""})


def test_what_is_not_known_is_not_judged_and_the_rest_is():
    periods = f"evictionSoftGracePeriod:\n{HOLE}\n"
    text = f"{KUBELET}maxPods: {HOLE}\nevictionSoft:\n  memory.available: 1Gi\n{periods}port: -1\n"
    assert [defect.path for defect in defects(text)] == [("port",)]


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_a_later_document_has_its_own_lines(line_end):
    text = f"{KUBELET}--- # more\n{KUBELET}# why\nkubeReserved:\n  cpu: much\n".replace("\n", line_end)
    _first, second = documents_in(text)
    (defect,) = defects(text)
    assert second.lines_of(defect.path) == range(7, 8)


def test_toml_that_repeats_a_table_is_refused_without_its_name():
    (defect,) = toml_defects('[registry."kx7Qw9"]\na = 1\n[registry."kx7Qw9"]\n')
    assert defect.line == 2 and "kx7" not in defect.problem


@pytest.mark.parametrize(("value", "is_refused"), [("59m", True), ("-1h", True), ("1h", False), ("0", False)])
def test_a_duration_for_which_zero_stands_for_no_setting(value, is_refused):
    assert bool(flag_defects("kube-apiserver", {"service-account-max-token-expiration": value})) is is_refused
