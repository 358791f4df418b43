"""Compares a plan with what the run then did: plan_agreement.py PLAN STATES_BEFORE STATES_AFTER."""

import difflib
import json
import re
import sys
from pathlib import Path


def changed_lines(diff):
    return [line for line in diff.splitlines()[2:] if line.startswith(("+", "-"))]


def is_as_planned(diff, before, after):
    """A hidden line stands for any."""
    real = changed_lines("\n".join(difflib.unified_diff(before.splitlines(), after.splitlines(), lineterm="")))
    planned = changed_lines(diff)
    shown = [line for line in planned if "(hidden)" not in line]
    return len(real) == len(planned) and all(line in real for line in shown)


def flag_value(files, target):
    program, flag = target.split()
    found = re.findall(rf"(?m)^ *- {flag}=(.*)", files[f"/etc/kubernetes/manifests/{program}.yaml"])
    return found[-1] if found else None


def contradictions(plan, host, before, after):
    def own(entries):
        return [entry for entry in entries if host in entry["hosts"]]

    old, new, changes = before["files"], after["files"], own(plan["changes"])
    changed = {path for path in {*old, *new} if old.get(path) != new.get(path)}
    restarted = {program for program, pid in before["processes"].items() if pid != after["processes"][program]}
    for change in (change for change in changes if change["certain"]):
        kind, target, diff = change["kind"], change["target"], change["diff"]
        if kind == "file" and not any(path == target or path.startswith(f"{target}/") for path in changed):
            yield f"{target} did not change"
        elif kind == "file" and diff and not is_as_planned(diff, old.get(target, ""), new.get(target, "")):
            yield f"{target} is not as planned"
        elif kind == "restart" and target in before["processes"] and target not in restarted:
            yield f"{target} was not restarted"
        elif kind == "flag" and " --" in target and "(hidden)" not in diff:
            planned = next(iter(re.findall(r"(?m)^\+(.*)", diff)), None)
            yield from [f"{target} is not as planned"] if flag_value(new, target) != planned else []
    for entry in own(plan["not_applied"]):
        if " --" in entry["target"] and flag_value(old, entry["target"]) != flag_value(new, entry["target"]):
            yield f"{entry['target']} was applied"
    told = [entry["target"] for entry in (*changes, *own(plan["not_predicted"]))]
    for path in sorted(changed):
        # Ansible keeps a backup beside a file, under a longer name.
        if not any(path == target or path.startswith((f"{target}/", f"{target}.")) for target in told):
            yield f"{path} changed untold"
    planned = {change["target"] for change in changes if change["kind"] == "restart"}
    yield from (f"{name} restarted untold" for name in restarted - planned if f"a restart of {name}" not in told)


if __name__ == "__main__":
    plan, before, after = (json.loads(Path(path).read_text()) for path in sys.argv[1:])
    found = [f"{host}: {one}" for host in before for one in contradictions(plan, host, before[host], after[host])]
    certain = sum(change["certain"] for change in plan["changes"])
    print(
        f"The plan was certain of {certain} of its {len(plan['changes'])} changes: {plan['totals']}", *found, sep="\n"
    )
    sys.exit(bool(found) or not certain)
