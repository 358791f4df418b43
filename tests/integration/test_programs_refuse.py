"""A seeded sample of edits, judged by the guard and by the real programs."""

import pytest

from tests.hostlab import requirements
from tests.programs.mutations import PROGRAMS, ask_the_programs, draw
from tests.programs.pairs import as_cases


@pytest.fixture(autouse=True)
def needs_the_host_lab():
    if obstacles := requirements.obstacles():
        pytest.skip(f"the host lab cannot run here: {obstacles}")


@pytest.mark.exhaustive
def test_the_programs_have_each_rule_between_values():
    cases = as_cases()
    ask_the_programs(cases)
    assert [(case.edit, case.refusal) for case in cases if bool(case.refusal) != bool(case.objections())] == []


def test_the_guard_stops_what_the_programs_refuse_and_nothing_else():
    cases = draw(seed=0, count=8, programs=PROGRAMS)
    ask_the_programs(cases)
    refused = [case for case in cases if case.refusal]
    assert [(case.edit, case.refusal) for case in refused if case.edit == "no edit"] == []
    assert [
        (case.program, case.edit, case.objections()) for case in cases if case.objections() and not case.refusal
    ] == []
    missed = [(case.program, case.edit, case.refusal) for case in refused if not case.objections()]
    assert len(refused) > 30 and len(missed) <= len(refused) / 20, missed
