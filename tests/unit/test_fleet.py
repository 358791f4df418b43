import itertools
import json

import pytest

from plugins.plugin_utils._transport.fleet import Change, Fleet, HostFailure, Request

A, B, C = (Request("read_file", path=name) for name in "abc")


@pytest.fixture
def runs():
    return []


@pytest.fixture
def fleet(runs):
    """Each reply names its path and its module run, so that a stale one shows."""
    numbers = itertools.count(1)

    def transport(module, batches, timeout):
        number = next(numbers)
        asked = {
            host: [it["arguments"]["path"] for it in json.loads(text)["requests"]] for host, text in batches.items()
        }
        runs.append(asked)
        replies = {host: json.dumps([{"value": f"{it}{number}"} for it in paths]) for host, paths in asked.items()}
        return {**replies, "dead": HostFailure("dead", "no answer", "no_contact")}

    return Fleet(transport, lambda host: {})


def test_a_reply_that_was_asked_ahead_serves_once_and_in_its_place(fleet, runs):
    fleet.ask_ahead({"cp1": [A, B]}, 1)
    assert fleet.ask({"cp1": [C, B], "cp2": [A]}, 1) == {"cp1": ["c2", "b1"], "cp2": ["a2"]}
    assert [fleet.call("cp1", A, 1) for _again in range(2)] == ["a1", "a3"]
    assert runs == [{"cp1": ["a", "b"]}, {"cp1": ["c"], "cp2": ["a"]}, {"cp1": ["a"]}]


def test_a_waiting_reply_outlives_neither_a_newer_one_nor_a_change(fleet):
    fleet.ask_ahead({"cp1": [A, B]}, 1)
    fleet.ask_ahead({"cp1": [A]}, 1)
    assert fleet.call("cp1", A, 1) == "a2"
    fleet.call("cp1", Change("write_file", path="b"), 1)
    assert fleet.call("cp1", B, 1) == "b4"


def test_a_dead_host_is_waited_for_once(fleet, runs):
    fleet.ask_ahead({"dead": [A, B]}, 1)
    assert [reply.kind for reply in fleet.ask({"dead": [A, B]}, 1)["dead"]] == ["no_contact"] * 2
    assert len(runs) == 1


def test_nothing_to_ask_starts_no_module(fleet, runs):
    fleet.ask_ahead({"cp1": []}, 1)
    assert fleet.ask({"cp1": []}, 1) == {"cp1": []} and runs == []
