"""The window on a real API server, with others at work on the same objects."""

import json

import pytest

from plugins.plugin_utils._analysis.webhooks import record
from plugins.plugin_utils._base.errors import Refusal
from plugins.plugin_utils._changes.webhook_window import window as window_keeper
from plugins.plugin_utils._changes.webhook_window.window import plan_opening
from tests.lab.admission import API, alarms
from tests.lab.stock_webhooks import hook, rule

POLICY = f"{API}/validatingwebhookconfigurations/policy"
RECORD = f"{API}/validatingwebhookconfigurations/{record.NAME}"
THEIRS = {"name": "theirs", "expression": "request.operation != 'CONNECT'"}


@pytest.fixture
def blocked(cluster, monkeypatch):
    monkeypatch.setattr(window_keeper, "SETTLE_SECONDS", 0)
    client = cluster.backend(nodes=[])
    cluster.validate(
        hook(client, rule("nodes configmaps", operations="*"), timeout=30, matchConditions=[THEIRS]),
        hook(client, rule("ingresses"), name="bystander.example.com"),
    )
    return cluster


def writer(cluster, then=lambda: None):
    def write(edits):
        written = cluster.write(edits)
        then()
        cluster.settle()
        return written

    return write


def open_window(cluster, operation="scale", users=(), then=lambda: None):
    return window_keeper.open_window(lambda: cluster.observe(operation), writer(cluster, then), users, False)


def close_window(cluster):
    return window_keeper.close_window(cluster.read_configurations, writer(cluster), False)


def edit(cluster, **fields):
    webhooks = cluster.api.ok("GET", POLICY)["webhooks"]
    webhooks[0].update(fields)
    cluster.api.ok("PATCH", POLICY, {"webhooks": webhooks})


def first(cluster):
    return cluster.api.ok("GET", POLICY)["webhooks"][0]


def stored(cluster):
    return json.loads(cluster.api.ok("GET", RECORD)["metadata"]["annotations"][record.ANNOTATION])


def test_it_is_narrow_and_opening_twice_changes_nothing(blocked):
    original = blocked.configurations()
    outcome = open_window(blocked)
    assert (
        not outcome.problems
        and "policy/policy.example.com does not see CREATE nodes by a kubelet" in outcome.unenforced
    )
    assert blocked.register_node("n3") == 201
    assert blocked.api.request("POST", "/api/v1/namespaces/default/configmaps", {"metadata": {"name": "a"}})[0] == 500
    was, now = (it["validatingwebhookconfigurations", "policy"] for it in (original, blocked.configurations()))
    assert now[1] == was[1] and {**now[0], "matchConditions": [THEIRS]} == was[0]
    assert alarms(blocked.report()) == {"warning window_open", "warning dead_backend"}
    assert "error window_open" in alarms(blocked.report("verify"))
    before = stored(blocked)
    assert not open_window(blocked).changed and stored(blocked) == before and before["format"] == 1
    assert close_window(blocked).changed and blocked.configurations() == original
    assert not close_window(blocked).changed


def test_another_operation_widens_it_and_one_closing_undoes_both(blocked):
    original = blocked.configurations()
    open_window(blocked)
    before = stored(blocked)
    assert open_window(blocked, "upgrade", users=["admin"]).changed
    assert stored(blocked)["alterations"][:1] == before["alterations"] and stored(blocked)["operation"] == "scale"
    path = "/api/v1/namespaces/default/configmaps?dryRun=All"
    assert blocked.api.request("POST", path, {"metadata": {"name": "a"}})[0] == 201
    close_window(blocked)
    assert blocked.configurations() == original


def test_users_named_later_get_a_condition_of_their_own(blocked):
    def status_for(user):
        headers = {"Impersonate-User": user, "Impersonate-Group": "system:masters"}
        path = "/api/v1/namespaces/default/configmaps?dryRun=All"
        return blocked.api.request("POST", path, {"metadata": {"name": "a"}}, headers)[0]

    original = blocked.configurations()
    open_window(blocked)
    assert status_for("deployer") == 500
    outcome = open_window(blocked, users=["deployer"])
    assert not outcome.problems
    assert outcome.unenforced == ["policy/policy.example.com does not see anything by deployer"]
    assert (status_for("deployer"), status_for("deployer-2"), blocked.register_node("n3")) == (201, 500, 201)
    assert not open_window(blocked, users=["deployer"]).changed
    close_window(blocked)
    assert blocked.configurations() == original


def test_closing_keeps_a_bundle_that_is_rotated_even_as_it_writes(blocked):
    open_window(blocked)
    client, reads = {**first(blocked)["clientConfig"], "caBundle": "cm90YXRlZA=="}, []

    def read():
        reads.append(blocked.read_configurations())
        edit(blocked, clientConfig=client, timeoutSeconds=7)
        return reads[-1]

    assert window_keeper.close_window(read, blocked.write, False).notes == [] and len(reads) == 2
    assert (first(blocked)["clientConfig"], first(blocked)["timeoutSeconds"]) == (client, 7)
    assert first(blocked)["matchConditions"] == [THEIRS]


def test_an_edit_of_the_condition_is_reported_and_kept(blocked):
    open_window(blocked)
    edited = [THEIRS, {**first(blocked)["matchConditions"][1], "expression": "false"}]
    edit(blocked, matchConditions=edited)
    (note,) = close_window(blocked).notes
    assert "edited by someone else" in note and first(blocked)["matchConditions"] == edited


def test_without_match_conditions_it_fails_open_and_restores_field_by_field(blocked):
    blocked.version = "1.27.0"
    assert open_window(blocked).unenforced == ["policy/policy.example.com admits every request not answered in 1 s"]
    assert blocked.register_node("n3") == 201
    edit(blocked, timeoutSeconds=4)
    (note,) = close_window(blocked).notes
    assert "timeoutSeconds 1 in place of 30 was since edited" in note
    assert (first(blocked)["failurePolicy"], first(blocked)["timeoutSeconds"]) == ("Fail", 4)


def test_an_operator_that_reverts_the_change_is_named(blocked):
    original = blocked.configurations()
    (problem,) = open_window(blocked, then=lambda: edit(blocked, matchConditions=[THEIRS])).problems
    assert "was undone at once" in problem
    (found,) = [it.finding for it in blocked.report().findings if it.id == "webhooks.window_open"]
    assert "Someone reverted it" in found.evidence[-1]
    assert "Someone reverted it" in close_window(blocked).notes[0] and blocked.configurations() == original


def test_a_crash_after_the_record_is_resumed(blocked):
    original = blocked.configurations()
    assert blocked.write(plan_opening(blocked.observe(), (), "earlier").edits[:1])
    assert not open_window(blocked).problems and blocked.register_node("n3") == 201
    assert stored(blocked)["opened"] == "earlier" and len(stored(blocked)["alterations"]) == 1
    close_window(blocked)
    assert blocked.configurations() == original


@pytest.mark.parametrize(("text", "cause"), [('{"format": 2}', "has the format 2"), ("[", "is not the record")])
def test_a_record_that_cannot_be_read_is_left_alone(blocked, text, cause):
    blocked.api.ok(
        "POST", RECORD.rpartition("/")[0], {"metadata": {"name": record.NAME, "annotations": {record.ANNOTATION: text}}}
    )
    original = blocked.configurations()
    for change in (open_window, close_window):
        with pytest.raises(Refusal, match=cause):
            change(blocked)
    assert blocked.configurations() == original and "error window_open" in alarms(blocked.report("verify"))
