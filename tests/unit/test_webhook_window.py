"""The window's plans, applied to configurations in memory."""

import contextlib
import copy

import pytest

from plugins.action import webhook_window
from plugins.plugin_utils._analysis.webhooks.admission import Admission
from plugins.plugin_utils._analysis.webhooks.calls import ADMIN, calls_of
from plugins.plugin_utils._base.errors import Refusal
from plugins.plugin_utils._changes.webhook_window.window import plan_closing, plan_opening
from plugins.plugin_utils._kube.admission.matching import covers, match_covered
from plugins.plugin_utils._kube.admission.model import Backend, BackendHealth, Call, NodeChanges, Webhook
from plugins.plugin_utils._kube.encryption.keyring import Keyring
from plugins.plugin_utils._kube.node import Node
from tests.fake.cluster import KUBEADM
from tests.fake.installed import InstalledCluster
from tests.lab.stock_webhooks import hook, rule

POLICY = ("validating", "policy")
RUN = NodeChanges("scale", ("w2",))
ADD_ON = Call("an add-on", ADMIN, "CREATE", "networking.k8s.io/v1/ingresses", 10, "apps")


@pytest.fixture
def stored():
    blocking = hook({}, rule("nodes ingresses"), matchConditions=[{"name": "theirs", "expression": "true"}])
    webhooks = [blocking, hook({}, rule("ingresses"), name="bystander.example.com")]
    return {POLICY: {"metadata": {"uid": "1", "resourceVersion": "1"}, "webhooks": webhooks}}


def apply(stored, plan):
    for edit in plan.edits:
        key = ("validating", edit["path"].partition("/")[2] or edit["body"]["metadata"]["name"])
        if edit["method"] == "DELETE":
            del stored[key]
        else:
            metadata = {**stored.get(key, {}).get("metadata", {"resourceVersion": "1"}), **edit["body"]["metadata"]}
            stored[key] = {**edit["body"], "metadata": metadata}
    return bool(plan.edits)


def open_window(stored, users=(), has_conditions=True):
    webhooks = [Webhook(*POLICY, entry, Backend("b", BackendHealth.DOWN)) for entry in stored[POLICY]["webhooks"]]
    calls = calls_of(RUN, ADMIN, [Node("w1")], [], [])
    admission = Admission(RUN, webhooks, calls=calls, has_conditions=has_conditions, configurations=stored)
    return apply(stored, plan_opening(admission, users, "now"))


def seeing_the_add_on(stored):
    return [covers(entry, ADD_ON) and bool(match_covered(entry, ADD_ON, {})) for entry in stored[POLICY]["webhooks"]]


def test_users_can_be_added_to_a_window_that_is_open(stored):
    original = copy.deepcopy(stored)
    assert open_window(stored) and seeing_the_add_on(stored) == [True, True]
    assert open_window(stored, [ADMIN.user]) and seeing_the_add_on(stored) == [False, True]
    assert not open_window(stored, [ADMIN.user]) and not open_window(stored)
    assert apply(stored, plan_closing(stored)) and stored == original


@pytest.mark.parametrize("has_conditions", [True, False])
def test_opening_again_for_the_same_users_changes_nothing(stored, has_conditions):
    assert open_window(stored, [ADMIN.user, "other"], has_conditions)
    assert not open_window(stored, ["other", ADMIN.user], has_conditions)


@pytest.mark.parametrize("refused", [True, False])
def test_it_does_not_say_that_nothing_is_in_the_way_where_it_reads_nothing(tmp_path, refused):
    cluster = InstalledCluster(tmp_path)
    context = cluster.context("scale", KUBEADM)
    context.installer.is_openshift, context.run.check_mode = refused, False
    action = webhook_window.ActionModule.__new__(webhook_window.ActionModule)
    action.keyring = Keyring()
    with pytest.raises(Refusal, match="not modelled") if refused else contextlib.nullcontext():
        assert action._change(context, opening=True)["msg"] == "No webhook is in the way of this run."
