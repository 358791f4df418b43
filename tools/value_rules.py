"""Asks the real programs, on a host of the host lab, for the rule of each setting in value_questions.yml."""

from __future__ import annotations

import contextlib
import copy
import functools
import json
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import yaml

from plugins.plugin_utils._kube.config.values import LIST_OF, REQUIRED
from tests.lab import binaries
from tests.programs.asking import ProgramHost, for_the_host, program_host

from .value_inference import Number, Setting, listed_words, rule_beside_zero

QUESTIONS = Path(__file__).with_name("value_questions.yml")
Question = dict[str, Any]
# By the kind of a file or the name of a program, and by setting.
Table = dict[str, dict[str, str]]


class Programs:
    """Keeps each answer in the cache, so that a second run asks only what is new, and starts no lab if nothing is."""

    def __init__(self, stack: contextlib.ExitStack) -> None:
        self._stack, self._has_servers = stack, False
        self._file = binaries.CACHE / f"answers-{binaries.kubernetes().parent.name}.jsonl"
        self._answers = dict(map(json.loads, self._file.read_text().splitlines())) if self._file.exists() else {}

    @functools.cached_property
    def _host(self) -> ProgramHost:
        return self._stack.enter_context(program_host("config"))

    def complaint(self, question: Question) -> str:
        case = for_the_host(question)
        key = json.dumps(case, sort_keys=True)
        if key not in self._answers:
            if "path" in case and not self._has_servers:
                self._host.start_servers()
                self._has_servers = True
            self._answers[key] = self._host.ask(case)
            with self._file.open("a") as file:
                print(json.dumps([key, self._answers[key]]), file=file)
        return self._answers[key]


def _place(question: Question, name: str) -> tuple[Any, Any] | None:
    """Return what holds a setting, and its key there. None for an item of which the question has none."""
    if question["about"] == question["program"]:
        return question["toml"] if "toml" in question else question.setdefault("flags", {}), name
    holder, keys = question["file"], name.split(".")
    for key, following in zip(keys, [*keys[1:], None]):
        if key in "*?" and not holder:
            return None
        own = key if key not in "*?" else 0 if isinstance(holder, list) else next(iter(holder))
        if following is None:
            return holder, own
        holder = holder[own] if key in "*?" else holder.setdefault(own, {})
    return None


def _with(question: Question, name: str, value: Any) -> Question:
    edited = copy.deepcopy(question)
    holder, key = _place(edited, name)
    if name.endswith("?"):  # Another mapping may have to have the same key.
        text = json.dumps(edited["file"]).replace(f"{json.dumps(key)}:", f"{json.dumps(value)}:")
        return {**edited, "file": json.loads(text)}
    holder[key] = value
    return edited


def _rule(programs: Programs, question: Question, name: str, kind: str, help_text: str, earlier: Table) -> str | None:
    holder, key = _place(copy.deepcopy(question), name)
    example = key if name.endswith("?") else holder[key] if isinstance(holder, list) else holder.get(key)

    def ask(value: object) -> str:
        return programs.complaint(_with(question, name, value))

    if kind != "string":
        return rule_beside_zero(ask) if question.get("zero_is_unset") else Number(ask, kind).rule()
    # A key of the same name in another kind of file may have the same choices.
    alike = (rule for own in earlier.values() for path, rule in own.items() if path.endswith(f".{key}"))
    guesses = [*listed_words(help_text), *(word for rule in alike for word in rule.split("|"))]
    for pattern, words in question.get("guesses", {}).items():
        guesses += words.split() if re.search(pattern, name) else ()
    is_flag = question["about"] == question["program"] and "toml" not in question
    may_be_list = is_flag and not help_text.startswith(" string ")
    # A server refuses most ciphers alone, since HTTP/2 needs one of two among them.
    listed = f"{LIST_OF}cipher" if "TLS_" in help_text else earlier.get(question["about"], {}).get(name)
    return Setting(ask, may_be_list).rule(example, guesses, listed)


def _types(question: Question, types: Table) -> Mapping[str, str]:
    if "toml" in question:
        return dict.fromkeys(question["toml"], "string")
    about = question["about"]
    listed = types[about if about == question["program"] else f"{question['file']['apiVersion']} {about}"]
    return {**listed, **dict.fromkeys(question.get("unlisted", ()), "string")}


def _asked(question: Question, types: Table) -> Iterator[tuple[str, str]]:
    for name, kind in _types(question, types).items():
        pattern = question.get("texts" if kind == "string" else "numbers")
        is_wanted = pattern and re.match(pattern, name) and name not in ("apiVersion", "kind")
        if is_wanted and kind not in ("any", "bool", "ip", "quantity") and _place(copy.deepcopy(question), name):
            yield name, kind


def _with_switch(rule: str, name: str, switch: str | None) -> str:
    if switch == name:  # An empty one is refused only for the sake of the flags beside it.
        return rule.removeprefix(REQUIRED)
    return f"{rule} if {switch}" if switch else rule


def value_rules(types: Table, helps: Table, earlier: Table) -> Table:
    """Take each setting's type, its help, and its known choices. The types of a file are under its version and kind."""
    rules: Table = {}
    done = set()
    with contextlib.ExitStack() as stack:
        programs = Programs(stack)
        for question in yaml.safe_load(QUESTIONS.read_text()):
            about = question["about"]
            if complaint := programs.complaint(question):
                raise SystemExit(f"{question['program']} refuses the question about {about} as it stands: {complaint}")
            for name, kind in _asked(question, types):
                if (about, name) in done:
                    continue
                done.add((about, name))
                rule = _rule(programs, question, name, kind, helps.get(about, {}).get(name, ""), earlier)
                if rule and (rule != earlier.get(about, {}).get(name) or "switch" in question):
                    rules.setdefault(about, {})[name] = _with_switch(rule, name, question.get("switch"))
                for kind, sources in question.get("copied_from", {}).get(name, {}).items() if rule else ():
                    rules.setdefault(kind, {}).update(dict.fromkeys(sources, str(rule).removeprefix(REQUIRED)))
    return rules
