"""The share of the edits that the real programs refuse which the guard stops too. It needs root, for the host lab."""

import argparse
import sys

from tests.programs.mutations import PROGRAMS, ask_the_programs, draw

GOAL = 0.95


def main(seed, count, programs):
    cases, has_failed = draw(seed, count, programs or PROGRAMS), False
    ask_the_programs(cases)
    for case in cases:
        if bool(case.refusal) != bool(case.objections()):
            verdict = "Missed" if case.refusal else "False alarm"
            print(f"{verdict}: {case.program}, {case.edit}: {case.refusal or case.objections()}")
    for program in programs or PROGRAMS:
        refused = [bool(case.objections()) for case in cases if case.program == program and case.refusal]
        accepted = [bool(case.objections()) for case in cases if case.program == program and not case.refusal]
        print(f"{program}: {sum(refused)} of {len(refused)} refused, and {sum(accepted)} of {len(accepted)} accepted")
        has_failed |= any(accepted) or sum(refused) < GOAL * len(refused)
    return has_failed


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=3)
    parser.add_argument("--count", type=int, default=60, help="edits for each program")
    parser.add_argument("programs", nargs="*")
    sys.exit(main(**vars(parser.parse_args())))
