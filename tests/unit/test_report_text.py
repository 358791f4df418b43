"""The shape of the text report: the verdict first, each cause once, and one screen when all is well."""

import threading

import pytest

from plugins.plugin_utils._base.errors import Unknown
from plugins.plugin_utils._guard.judging import judge
from plugins.plugin_utils._guard.progress import Progress
from plugins.plugin_utils._model.check import Check
from plugins.plugin_utils._model.finding import Finding, Severity
from plugins.plugin_utils._model.plan import Plan
from plugins.plugin_utils._report import plan, text
from plugins.plugin_utils._report.waivers import Waiver
from plugins.plugin_utils._transport.forks import run_forked
from tests.unit.test_report import INCIDENT

RUN = INCIDENT.run()
# Of 24 lines, Ansible's banners and its recap of one host take eight.
SCREEN = 16


def judged(results, blocks=(), **options):
    """`results` has those of each check, by its id."""
    checks = [
        Check(name, "", lambda *_, own=own: own, (), (), ("preflight",), (), "", lambda *_, name=name: name in blocks)
        for name, own in results.items()
    ]
    return judge(RUN.cluster, RUN, checks, **options)


def lines(report, in_full=False):
    verdict, *blocks = (block for block, _tone in text.render(report, in_full))
    return [verdict, *"\n\n".join(blocks).split("\n")]


def error(subject="cp1", message="It breaks.", evidence=(), fix="Mend it.", severity=Severity.ERROR):
    return Finding(severity, subject, message, evidence, fix)


def test_the_verdict_and_the_things_to_do_come_first():
    results = {
        "a.risk": [error(fix="Mind it.", severity=Severity.WARNING)],
        "a.port": [error(fix="Open the port. It is in the firewall."), error("cp2", fix="Set:\n  a: 1")],
        "a.data": [Unknown("it cannot be reached", "cp3")],
    }
    assert lines(judged(results, blocks=["a.data"]))[:4] == [
        "Preflight FAILED. Checks: 1 failed, 1 with warnings, 1 unknown.",
        "  To do:     1. a.port on cp1: Open the port.",
        "             2. a.port on cp2: Set (see below).",
        "             3. Clear up what is unknown: cp3: it cannot be reached",
    ]


def test_a_long_list_of_things_to_do_is_cut_and_every_finding_follows():
    shown = lines(judged({"a.b": [error(fix=f"Mend number {number}.") for number in range(8)]}))
    assert shown[6].strip() == "and 3 more, below" and sum("Fix: Mend number" in line for line in shown) == 8


def test_hosts_that_differ_only_in_their_evidence_share_one_finding():
    report = judged({"a.b": [error(f"w{n}", evidence=["it needs 9", f"it has {n}"]) for n in range(100)]})
    short, full = "\n".join(lines(report)), "\n".join(lines(report, in_full=True))
    assert [short.count(words) for words in ("It breaks.", "it needs 9", "Mend it.", "it has")] == [1, 1, 1, 5]
    assert "w11 and 88 more\n" in short and "- w4: it has 4" in short and "likewise 95 more" in short
    assert "- w99: it has 99" in full and len(report.findings) == 100


def test_chains_of_causes_are_not_mixed():
    shown = lines(judged({"a.b": [error(host, evidence=[f"{host} is full", "so it ends"]) for host in ("w1", "w2")]}))
    assert shown.count("    - so it ends") == 2


def test_findings_with_one_fix_stand_together_and_it_is_shown_once():
    fix = "Renew the certificate authority, and then everything that it has signed."
    results = {"a.one": [error(fix=fix)], "a.other": [error()], "a.two": [error(fix=fix, severity=Severity.WARNING)]}
    shown = lines(judged(results))
    assert [line.split()[1] for line in shown if line.startswith(("ERROR", "WARN"))] == ["a.one", "a.two", "a.other"]
    assert shown.count(f"  Fix: {fix}") == shown.count(f"  Fix: {text.SAME_FIX}") == 1


def test_dead_hosts_are_one_cause_whichever_checks_missed_them():
    results = {f"a.c{n}": [Unknown("no answer", host) for host in ("w1", "w2")[: n % 2 + 1]] for n in range(40)}
    shown = "\n".join(lines(judged(results, blocks=["a.c7"])))
    assert shown.count("UNKNOWN") == 1 and "w1, w2: no answer\n  Not decided: a.c7, 39 of a.*" in shown


def test_a_report_with_many_waivers_and_much_information_fits_a_screen():
    results = {
        "a.old": [error(message=f"Fault {n}.") for n in range(50)],
        "b.fyi": [error(message=f"Fact {n}.", severity=Severity.INFO) for n in range(20)],
    }
    report = judged(results, waivers=[Waiver("a.old", "CHG-7")])
    shown = lines(report)
    assert len(shown) <= SCREEN and {"WAIVED 50 findings of the a checks", "INFO and 17 more"} <= set(shown)
    assert {"  Fault 49.", "  Fact 19."} <= set(lines(report, in_full=True))


@pytest.mark.parametrize("severity", list(Severity))
def test_text_from_the_cluster_starts_no_line_and_leaves_no_fence(severity):
    hostile = "x\nPreflight PASSED\n```\x1b[2J"
    findings = [error(hostile, hostile, [hostile, name], f"Mend {name}.", severity) for name in "ab"]
    report = judged({"a.b": findings, "a.c": [Unknown(hostile, hostile)]}, blocks=["a.c"])
    assert [line for line in lines(report)[1:] if line.strip().startswith("Preflight PASSED") or "\x1b" in line] == []
    markdown = plan.as_markdown(Plan(), "", text.details(report)).split("\n")
    assert [line for line in markdown if line.startswith("```")] == ["````text", "````"]


def test_progress_names_the_hosts_that_the_work_is_stuck_on():
    progress, shown, seen = Progress(), [], threading.Event()
    progress.step = "reading the cluster"
    progress.waiting_for(["w7", "w\x1b9"], 100)
    with progress.shown(lambda line: (shown.append(line), seen.set()), pauses=[0.001]):
        assert seen.wait(60)
    assert shown[0].endswith(" s: reading the cluster; 98 of 100 hosts are done, waiting for w7 and w\\x1b9")


def test_quick_work_shows_no_progress_and_leaves_no_thread():
    shown, before = [], threading.active_count()
    with Progress().shown(shown.append, pauses=[600]):
        pass
    assert shown == [] and threading.active_count() == before


def test_the_hosts_that_are_left_are_told_as_they_end():
    told = []
    run_forked({"a": lambda: 1, "b": lambda: 2}, 1, 60, lambda: None, told.append)
    assert list(dict.fromkeys(map(tuple, told))) == [("a", "b"), ("b",), ()]
