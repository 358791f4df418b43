"""What a migration makes of a rewrite that ends early."""

from types import SimpleNamespace

import pytest

from plugins.plugin_utils._base.errors import Refusal
from plugins.plugin_utils._changes.encryption.executor import Executor
from plugins.plugin_utils._changes.encryption.model import Rewrite
from plugins.plugin_utils._changes.storage_rewrite.job import RewriteJob, RewriteOptions
from plugins.plugin_utils._kube.encryption.config import IDENTITY
from plugins.plugin_utils._model.etcd import StoredGroup
from plugins.plugin_utils._transport.fleet import HostFailure

STEP = Rewrite((StoredGroup("secrets", IDENTITY, 1, examples=("/registry/secrets/a/b",)),))
SURVEY = {"resources": [{"name": "secrets", "base": "/api/v1", "plural": "secrets"}], "mutators": []}


def executor(*replies):
    """Return the executor for a host that gives these replies in turn."""
    waiting = list(replies)

    def call(*_request):
        if isinstance(reply := waiting.pop(0), Exception):
            raise reply
        return reply

    plane = SimpleNamespace(
        fleet=SimpleNamespace(call=call), rewrite_job=lambda fleet, *settings: RewriteJob(fleet, "cp1", *settings)
    )
    return Executor(plane, None, None, None, None, RewriteOptions(), SimpleNamespace(progress=print), *[None] * 3)


@pytest.mark.parametrize("kind", ["no_contact", "locked", "no_room"])
def test_losing_the_host_or_etcds_room_is_not_blamed_on_the_objects(kind):
    with pytest.raises(Refusal, match="safe to run again") as raised:
        executor(SURVEY, HostFailure("cp1", "gone", kind))._rewrite(STEP)
    assert raised.value.kind == kind and "delete" not in str(raised.value)


def test_a_resource_that_stalls_is_reported_after_the_next_count():
    stalled = executor(SURVEY, {"counts": {}, "named": {}, "cursor": None, "failure": ["no progress", "stalled"]})
    stalled._rewrite(STEP)
    with pytest.raises(Refusal, match=r"every old key is kept.*no progress"):
        stalled._rewrite(STEP)
