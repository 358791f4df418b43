"""What an installer's tasks ask of a host, such as whether a file exists, and what the host has answered."""

from __future__ import annotations

import json
from collections.abc import Mapping
from typing import Any

# A question is a text, so that a snapshot can keep its answer under it.
Question = str
# By question. An answer with the key `unknown` has the reason why the host could not tell.
Answers = Mapping[Question, Mapping[str, Any]]
NO_PYTHON_YET = "it has no Python yet"


def question(kind: str, *arguments: Any) -> Question:
    """The kinds are those of the operation answer_questions."""
    return json.dumps([kind, *arguments])


FACTS = question("facts")

# In the answer to the question "file": its text, which may hold secrets and is never saved. A snapshot has SAVED
# instead, with a hole for each line that it must not hold.
WHOLE, SAVED = "whole_text", "saved_text"


def present_text(answer: Mapping[str, Any]) -> str | None:
    """Return what is known of a file's content."""
    return answer.get(WHOLE, answer.get(SAVED))
