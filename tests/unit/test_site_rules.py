import pytest

from plugins.plugin_utils._base.errors import Refusal
from plugins.plugin_utils._checks.site.rules import register_site_rules
from plugins.plugin_utils._guard.judging import judge
from plugins.plugin_utils._model import check as core
from tests.lab.encryption import KEY_A, config, provider
from tests.unit.scenario import UNREACHABLE, Scenario, stored

RULE = {"id": "rule", "message": "Wrong.", "fix": "Mend it."}
FILE = config(provider("aescbc", key=KEY_A))


@pytest.fixture(autouse=True)
def own_registry(monkeypatch):
    core.all_checks()
    monkeypatch.setattr(core, "_registered", dict(core._registered))


def report(expression, files=(FILE, FILE), **fields):
    register_site_rules([{**RULE, "expression": expression, **fields}])
    run = Scenario(list(files), [stored("aescbc", secret=KEY_A)]).run()
    return judge(run.cluster, run, core.select(["site.*"], "preflight"))


@pytest.mark.parametrize(
    ("expression", "subjects"),
    [
        ("length(control_plane) < `3`", ["cluster"]),
        ("length(control_plane) < `2`", []),
        ("control_plane[?encryption.secrets.write.provider != 'secretbox']", ["cp1, cp2"]),
        ("control_plane[?encryption.secrets.write.provider != 'aescbc']", []),
        ("operation.name == 'upgrade' && stored[?provider == 'aescbc'].resource", ["secrets"]),
        ("sort_by(control_plane, &host)[-1:].host", ["cp2"]),
        ("operation.name == 'upgrade' && @.stored[?provider == 'aescbc'].resource", ["secrets"]),
        ("@ | control_plane[-1].host", ["cp2"]),
        ("control_plane[].host | [?@ == 'cp3']", []),
    ],
)
def test_what_a_rule_finds_is_a_finding(expression, subjects):
    judged = report(expression)
    assert [it.finding.subject for it in judged.findings] == subjects and judged.stops_the_run == bool(subjects)


def test_a_warning_does_not_stop_the_run():
    judged = report("control_plane", severity="warning")
    assert judged.findings and not judged.stops_the_run


def test_a_part_that_was_not_read_is_no_pass_and_the_others_still_count():
    assert report("control_plane[?!ready]", [FILE, UNREACHABLE]).status == "unknown"
    assert report("operation.first_install", [FILE, UNREACHABLE]).status == "passed"


def test_an_expression_that_fails_on_the_data_is_unknown():
    assert "cannot be evaluated" in report("length(operation.nothing)").outcomes[0].reason


@pytest.mark.parametrize(
    ("fields", "text"),
    [
        ({"expression": "nodes[?name = 'a']"}, "at character 13: `= 'a']`"),
        ({"expression": "nodes[?name"}, "at character 12: it ends too early"),
        (
            {"expression": "length(nodez)"},
            "'nodez' at character 8, which is no part of the snapshot. Did you mean nodes?",
        ),
        ({"expression": "lenght(nodes)"}, "no function. Did you mean length?"),
        ({"expression": "`true`"}, "must name a part of the snapshot"),
        ({"expression": "operation && @.nodez"}, "no part of the snapshot"),
        ({"expression": "operation && not_null(@).nodes"}, "takes the snapshot as a whole"),
        ({"expression": "operation && *[?unschedulable]"}, "takes the snapshot as a whole"),
        ({"expression": "variables.ip"}, "the list of the variables"),
        ({"expression": "variables.ip || variables.ipp[0]", "variables": ["ip"]}, "reads variables.ipp, which"),
        ({"expression": "variables.a[?b].c || variables.a.b || @.variables.d", "variables": ["a"]}, "variables.d,"),
        ({"expression": "nodes", "severity": "fatal"}, "must be one of error, warning, info"),
        ({"expression": "nodes", "mesage": "x"}, "Did you mean message?"),
        ({"expression": "nodes", "fix": " "}, "needs the field fix"),
        ({"expression": "nodes", "id": "trust.expiry"}, "must be like site."),
        ({"expression": "nodes", "stages": ["before"]}, "must be preflight, verify or both"),
    ],
)
def test_a_bad_rule_is_refused(fields, text):
    with pytest.raises(Refusal) as refusal:
        register_site_rules([{**RULE, **fields}])
    assert text in str(refusal.value)
