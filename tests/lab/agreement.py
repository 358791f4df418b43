"""Compares a rehearsal with the real run that followed it: agreement.py REHEARSAL RECORDED_TASKS FOLDER."""

import json
import sys
from collections import Counter
from dataclasses import dataclass
from pathlib import Path


@dataclass
class Agreement:
    # The tasks of which the rehearsal was certain, and which went otherwise.
    contradictions: list
    executed: int
    foreseen: int

    def __str__(self):
        share = f"The rehearsal was certain of {self.foreseen} of the {self.executed} tasks that ran"
        return "\n".join([f"{share}: {self.foreseen / self.executed:.1%}.", *self.contradictions])


def compare(visits, recorded):
    """Both have a host, a task's place and its ending. A task may be met many times, so the counts are compared."""
    foreseen, real = Counter(tuple(visit[:3]) for visit in visits), Counter(map(tuple, recorded))
    agreement = Agreement([], 0, 0)
    for task in dict.fromkeys(key[:2] for key in (*foreseen, *real)):
        sure, failing = foreseen[(*task, "runs")] + foreseen[(*task, "fails")], foreseen[(*task, "fails")]
        ran, failed = real[(*task, "runs")] + real[(*task, "fails")], real[(*task, "fails")]
        unknown = foreseen[(*task, "unknown")]
        if not sure <= ran <= sure + unknown or failed < failing:
            agreement.contradictions.append(
                f"{task[0]}: {task[1]} ran {ran} times and failed {failed}, "
                f"but was to run {sure} times and fail {failing}, with {unknown} unknown"
            )
        agreement.executed += ran
        agreement.foreseen += min(sure, ran)
    return agreement


def recorded_tasks(path, folder):
    """Return what the callback record_tasks wrote of the tasks whose files are in the folder."""
    return [task for task in map(json.loads, Path(path).read_text().splitlines()) if task[1].startswith(str(folder))]


if __name__ == "__main__":
    rehearsal, recorded, folder = sys.argv[1:]
    visits = [visit for visit in json.loads(Path(rehearsal).read_text())["visits"] if visit[1].startswith(folder)]
    agreement = compare(visits, recorded_tasks(recorded, folder))
    print(agreement)
    sys.exit(bool(agreement.contradictions))
