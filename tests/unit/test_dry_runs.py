"""What config.manifests makes of each answer to a dry run."""

import pytest

from plugins.plugin_utils._analysis.configuration.manifests import Manifest
from plugins.plugin_utils._base.errors import Unknown
from plugins.plugin_utils._checks.config.refused import dry_run_results
from plugins.plugin_utils._kube.config.documents import documents_in
from plugins.plugin_utils._model.rehearsal import Action, Rehearsal, Verb, WrittenText

SERVICE = "kind: Service\nmetadata: {name: a, namespace: shop}\n"


def results(answer, *others):
    actions = [
        Action(Verb.WRITES, f"/{number}.yml", ("cp1",), "a.yml:1", content=WrittenText(text))
        for number, text in enumerate((SERVICE, *others))
    ]
    manifest = Manifest("/a", documents_in(SERVICE)[0], actions[0], [])
    found = dry_run_results(manifest, answer, Rehearsal((), actions=actions))
    return ["unknown" if isinstance(one, Unknown) else one.severity.value for one in found]


@pytest.mark.parametrize(
    ("status", "problem", "expected"),
    [
        (200, "", []),
        (422, "spec.clusterIP: may not change once set", []),
        (422, 'is invalid: [spec.a: Invalid value: {"b", "c"}: field is immutable, spec.d: may not change]', []),
        (422, "is invalid: [spec.a: Invalid value: 1: field is immutable, spec.ports: Required value]", ["unknown"]),
        (422, "spec.ports: Required value", ["error"]),
        (400, 'admission webhook "a" denied the request', ["warning"]),
        (403, "User cannot patch resource", ["unknown"]),
        (404, 'namespaces "shop" not found', ["unknown"]),
        (500, "failed calling webhook", ["unknown"]),
    ],
)
def test_only_an_acceptance_passes(status, problem, expected):
    assert results({"status": status, "problem": problem}) == expected


def test_no_answer_and_a_namespace_that_nobody_makes_are_unknown():
    missing = {"status": 404, "problem": "not found"}
    assert results(None) == results(missing, "kind: Namespace\nmetadata: {name: other}\n") == ["unknown"]


@pytest.mark.parametrize(
    ("status", "problem", "expected"),
    [
        (201, "", []),
        (400, 'admission webhook "no-default" denied the request', []),
        (403, "User cannot patch resource", ["unknown"]),
        (500, "failed calling webhook", ["unknown"]),
    ],
)
def test_in_a_namespace_that_the_run_makes_the_answer_for_default_counts(status, problem, expected):
    answer = {"status": 404, "problem": "not found", "in_default": {"status": status, "problem": problem}}
    assert results(answer, "kind: Namespace\nmetadata: {name: shop}\n") == expected
