"""The rewrite's pacing, on a clock that does not wait, and what it says about objects."""

import json
import threading

import pytest

from plugins.module_utils._changes import rewrite_client
from plugins.module_utils._changes.rewrite_client import PatientClient, SliceOver
from plugins.module_utils._changes.rewrite_object import attempt, differences, reason_of
from plugins.module_utils._portable.api import Response
from plugins.module_utils._portable.errors import HostError
from plugins.plugin_utils._base.errors import Refusal
from plugins.plugin_utils._changes.storage_rewrite.job import NamedResource, RewriteOptions, RewriteSummary
from tests.fake.clock import VirtualTime

OK = Response(200, b"{}", None)


class Script:
    """Stands for an Api: gives these answers in turn and the last for ever, and notes when it was asked."""

    server = "https://api"

    def __init__(self, clock, *answers):
        self.asked, self._clock, self._answers = [], clock, list(answers)

    def request(self, *_arguments):
        self.asked.append(self._clock.now)
        answer = self._answers.pop(0) if self._answers[1:] else self._answers[0]
        if isinstance(answer, Exception):
            raise answer
        return answer


@pytest.fixture
def clock(monkeypatch):
    monkeypatch.setattr(rewrite_client, "time", VirtualTime())
    return rewrite_client.time


def read_in_slices(api, patience):
    carried = None
    while True:
        client = PatientClient(api, 12, patience, None, carried)
        try:
            return client.read("/")
        except SliceOver:
            carried = json.loads(json.dumps(client.carry()))


@pytest.mark.parametrize(("header", "pause"), [("3", 3), ("30", 30), (None, 0.5), ("Fri, 25 Dec 2026", 0.5)])
def test_retry_after_is_kept_even_beyond_a_slice(clock, header, pause):
    api = Script(clock, Response(429, b"", header), OK)
    assert read_in_slices(api, 120) == OK
    assert api.asked == [0, pause]


@pytest.mark.parametrize("answer", [Response(429, b"", "86400"), Response(503, b"", None), HostError("down")])
def test_every_wait_ends(clock, answer):
    with pytest.raises(HostError, match="no progress for 60 s"):
        read_in_slices(Script(clock, answer), 60)
    assert clock.now == 60


@pytest.mark.parametrize("answer", [Response(401, b"", None), HostError("not trusted", "credentials")])
def test_what_waiting_cannot_cure_is_not_waited_for(clock, answer):
    with pytest.raises(HostError):
        read_in_slices(Script(clock, answer), 60)
    assert clock.now == 0


def test_threads_share_the_rate(clock):
    api = Script(clock, OK)
    client = PatientClient(api, 12, 60, 4, None)
    for _ in range(4):
        thread = threading.Thread(target=client.request, args=("PATCH", "/"))
        thread.start()
        thread.join()
    assert api.asked == [0, 0.25, 0.5, 0.75]


def test_a_write_whose_answer_was_lost_still_counts(clock):
    stored = Response(200, b'{"metadata": {"resourceVersion": "8"}}', None)
    client = PatientClient(Script(clock, HostError("reset"), Response(409, b"{}", None), stored), 12, 60, None, None)
    resource, item = {"base": "/api/v1", "plural": "secrets"}, {"namespace": "a", "name": "b", "version": "7"}
    outcomes = [attempt(client, resource, item, dry_run=False) for _ in range(3)]
    assert outcomes == [None, None, ("rewritten", "")]


@pytest.mark.parametrize(
    ("before", "after", "fields"),
    [
        ({"data": {"a": "1", "b": "2"}}, {"data": {"a": "3", "c": "2"}}, ["data.a", "data.b", "data.c"]),
        ({"spec": {}}, {"spec": {"emptyDir": {}}}, ["spec.emptyDir"]),
        ({"spec": {"a": {"b": {"c": 1}}}}, {"spec": {"a": {"b": {"c": 2}}}}, ["spec.a.b"]),
        ({"metadata": {"managedFields": [1], "generation": 1}}, {"metadata": {"generation": 2}}, []),
    ],
)
def test_differences_are_field_names(before, after, fields):
    assert list(differences(before, after)) == fields


def test_a_failed_validation_is_not_quoted():
    cause = {"field": "spec.password", "message": 'Invalid value: "hunter2"'}
    status = {"message": cause["message"], "details": {"causes": [cause]}}
    reason = reason_of(Response(422, json.dumps(status).encode(), None))
    assert "spec.password" in reason and "hunter2" not in reason


def test_a_summary_counts_all_and_names_few():
    summary = RewriteSummary()
    for part in range(100):
        named = [["secrets", f"a/{part}-{index}", "no"] for index in range(20)]
        summary.add({"counts": {"secrets": {"refused": 50, "rewritten": 1}}, "named": {"refused": named}})
    assert (summary.refused_count, summary.rewritten, len(summary.refused)) == (5000, 100, 20)


def test_a_reason_cannot_steer_the_terminal():
    assert str(NamedResource("secrets", "a/b", "no\x1b[2J\n")) == r"secrets a/b: no\x1b[2J\n"


@pytest.mark.parametrize(
    ("name", "value"),
    [
        *(("concurrency", value) for value in (0, -1, 129, 1.5, True, "4", None)),
        *(("rate", value) for value in (0, -2, float("nan"), float("inf"), "5")),
        *(("timeout", value) for value in (0, None, float("inf"))),
        ("allow_mutation", "false"),
    ],
)
def test_nonsense_is_refused_by_name(name, value):
    with pytest.raises(Refusal, match=f"^{name} is .*, but must be"):
        RewriteOptions(**{name: value})
