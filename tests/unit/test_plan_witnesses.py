"""What a plan makes of a host's journal, and how it shows advisories."""

import hashlib
import json

import pytest

from plugins.module_utils._portable.host import Host
from plugins.module_utils._reads.questions import answer_questions
from plugins.plugin_utils._analysis.plan.files import file_changes
from plugins.plugin_utils._analysis.plan.origins import Edit, Witness, explained
from plugins.plugin_utils._model.answers import WHOLE, question
from plugins.plugin_utils._model.cluster import Cluster
from plugins.plugin_utils._model.plan import Plan, PlannedAdvisory
from plugins.plugin_utils._model.rehearsal import Action, Rehearsal, Verb, WrittenText
from plugins.plugin_utils._report.plan import as_json, as_markdown, as_text, summary


class WithJournal(Host):
    root, bin_dir, contents = "/", None, None

    def __init__(self, *lines):
        self._log = "\n".join(lines).encode()

    def find_program(self, name):
        return name

    def run_command(self, argv):
        return 0, self._log, b""


def test_the_last_copy_in_the_journal_tells_whether_a_file_is_ansibles(tmp_path):
    def copied(name, text):
        checksum = hashlib.sha1(text.encode()).hexdigest()
        return f"Invoked with src=/tmp/.source dest={tmp_path / name} mode=0600 checksum={checksum} backup=False"

    asked = []
    for name in ("kept", "edited", "older"):
        (tmp_path / name).write_text("two")
        asked.append(question("writer", str(tmp_path / name)))
    host = WithJournal(copied("kept", "one"), copied("edited", "two"), copied("kept", "two"), copied("edited", "three"))
    assert [answer["is_ansibles"] for answer in answer_questions(host, asked).values()] == [True, False, None]


@pytest.mark.parametrize(("is_ansibles", "origin"), [(True, "earlier_run"), (False, "by_hand"), (None, "unknown")])
def test_the_journal_decides_the_origin(is_ansibles, origin):
    file = {"kind": "file", WHOLE: "a: 1\n"}
    answers = {question("file", "/a"): file, question("writer", "/a"): {"is_ansibles": is_ansibles}}
    rehearsal = Rehearsal((), actions=[Action(Verb.WRITES, "/a", ("w1",), "a.yml:1", content=WrittenText("a: 2\n"))])
    (change,) = file_changes(Cluster(answers={"w1": answers}), rehearsal, "w1")
    assert change.origins == (origin,)


class UnderASwitch(WrittenText):
    def defaults(self, lines):
        return ["switch"]


@pytest.mark.parametrize(
    ("before", "is_by_hand", "origin"),
    [
        ("", None, "moved_default"),
        ("other: 1\n", False, "moved_default"),
        ("", True, "by_hand"),
        ("limit: 7\n", None, "unknown"),
        ("7", None, "unknown"),
    ],
)
def test_a_switch_that_has_moved_explains_only_lines_that_come_or_go(before, is_by_hand, origin):
    file, edits = UnderASwitch("limit: 5\n"), [Edit(range(1), before)]
    found = explained(lambda _name: {"False": "Kubespray 2.20.0"}, file, edits, before, Witness(is_by_hand))
    assert found.origins == (origin,)


def test_advisories_stand_in_each_format_and_are_no_changes():
    met = PlannedAdvisory("advisory.new", "met", "warning", "It <breaks>.", "source")
    left = [PlannedAdvisory(f"advisory.old{number}", "left behind", "error", "", "", "Assumed.") for number in (1, 2)]
    plan = Plan(advisories=[met, *left])
    text = " ".join(" ".join(block for block, _tone in as_text(plan)).split())
    assert "It meets advisory.new (warning): It <breaks>." in text and "Plan: no changes." in summary(plan)
    assert "It leaves behind advisory.old1, advisory.old2. Assumed." in text
    assert "It &lt;breaks&gt;." in as_markdown(plan, "")
    assert [one["outcome"] for one in json.loads(as_json(plan))["advisories"]] == ["met", "left behind", "left behind"]
