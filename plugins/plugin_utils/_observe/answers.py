"""Reads what the installer's tasks ask of the hosts. An answer can lead to further questions, so it takes rounds."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from typing import Any

from .._analysis.advisories.matching import questions_of_advisories
from .._base.crashes import isolated
from .._base.errors import Unknown
from .._base.secrecy import safe_text
from .._base.text import unique
from .._model.answers import Answers, Question
from .._model.cluster import Cluster
from .._model.run import Run
from .._transport.fleet import Fleet, HostFailure, Request

# The facts, what the tasks ask given those, and what they ask given the answers.
MAX_ROUNDS = 3


def questions_request(questions: Sequence[Question]) -> Request:
    return Request("answer_questions", questions=list(questions))


def open_questions(run: Run, for_any_run: bool) -> dict[str, list[Question]]:
    """Return, by host, what the tasks and the advisories ask, and the cluster has no answer to yet."""
    asked = {host: list(own) for host, own in run.questions().items()}
    for host, one in questions_of_advisories(run, for_any_run):
        asked.setdefault(host, []).append(one)
    answers = {} if isinstance(run.cluster.answers, Unknown) else run.cluster.answers
    unanswered = {
        host: [one for one in unique(own) if one not in answered]
        for host, own in asked.items()
        if not isinstance(answered := answers.get(host, {}), Unknown)
    }
    return {host: own for host, own in unanswered.items() if own}


def _kept(answer: Mapping[str, Any]) -> Mapping[str, Any]:
    """Leave out a text of which a snapshot would hide a part, so that both give the same verdict."""
    text = answer.get("text")
    return {**answer, "text": None} if text and safe_text(text) != text else answer


def with_answers(cluster: Cluster, replies: Mapping[str, Any]) -> Cluster:
    answers: dict[str, Answers | Unknown] = {} if isinstance(cluster.answers, Unknown) else dict(cluster.answers)
    for host, reply in replies.items():
        earlier = answers.get(host, {})
        if isinstance(reply, HostFailure):
            answers[host] = Unknown(reply.reason, host)
        elif not isinstance(earlier, Unknown):
            answers[host] = {**earlier, **{asked: _kept(answer) for asked, answer in reply.items()}}
    return replace(cluster, answers=answers)


def read_answers(
    fleet: Fleet,
    plan: Callable[[Cluster], Run],
    cluster: Cluster,
    silent: Collection[str],
    seconds: float,
    for_any_run: bool,
) -> Cluster:
    """`silent` are the hosts that have not answered before, and are not waited for again."""
    for rounds_left in range(MAX_ROUNDS, -1, -1):
        questions = isolated("rehearsing the run", open_questions, plan(cluster), for_any_run)
        if isinstance(questions, Unknown) or not questions or not rounds_left:
            break
        requests = {host: [questions_request(asked)] for host, asked in questions.items() if host not in silent}
        replies = {host: reply for host, (reply,) in fleet.ask(requests, seconds).items()}
        unasked = {host: HostFailure(host, "it does not answer") for host in questions if host in silent}
        cluster = with_answers(cluster, {**replies, **unasked})
    return cluster
