"""Generated playbooks are rehearsed and then really run, on the oldest and the newest ansible-core."""

import os
import subprocess
from pathlib import Path

import pytest

from tests.lab import binaries
from tests.lab.agreement import compare, recorded_tasks
from tests.lab.generated_playbooks import DEFAULTS, HOSTS, Generator
from tests.lab.rehearsals import made_up_checkout, rehearsed

HOLE = "not known yet"
USUAL = {("2.15", 0), ("newest", 3)}
CASES = [
    pytest.param(core, seed, marks=[] if (core, seed) in USUAL else [pytest.mark.exhaustive])
    for core in binaries.CORES
    for seed in range(40)
]


def write_inventory(controller):
    password = controller.write("password", "open sesame")
    secret = controller.write("inventory/group_vars/all/vault.yml", {"from_vault": "sealed"})
    encrypt = [controller.tools / "ansible-vault", "encrypt", "--vault-password-file", password, secret]
    subprocess.run(encrypt, check=True, capture_output=True, stdin=subprocess.DEVNULL, env=controller.environment)
    groups = {
        group: {"hosts": {host: None for host in HOSTS if group in HOSTS[host]}}
        for own in HOSTS.values()
        for group in own
    }
    shared = {"ansible_connection": "local", "ansible_python_interpreter": binaries.host_python()}
    controller.write(controller.inventory, {"all": {"hosts": dict.fromkeys(HOSTS), "children": groups, "vars": shared}})
    controller.write("inventory/host_vars/a2.yml", {"green": "of a2"})
    return ["--vault-password-file", password]


@pytest.mark.parametrize(("core", "seed"), CASES)
def test_what_the_rehearsal_is_certain_of_happens(controller, core, seed):
    controller.tools = binaries.ansible_core(core)
    generator, out, record = Generator(seed), controller.folder / "out", controller.folder / "recorded.json"
    plays = generator.plays()
    checkout = made_up_checkout(controller, plays, DEFAULTS, **generator.files)
    out.mkdir()
    options = [*write_inventory(controller), *generator.options()]
    environment = {"BELAY_RECORDED_TASKS": str(record)}

    seen = rehearsed(
        controller, checkout / "cluster.yml", *options, environment=environment, out=str(out), from_extra="e"
    )

    recorded = recorded_tasks(record, checkout)
    agreement = compare([visit for visit in seen["visits"] if visit[1].startswith(str(checkout))], recorded)
    assert not agreement.contradictions, f"{agreement}\n{seen['run'].output[-3000:]}"
    assert agreement.foreseen >= agreement.executed / 3, agreement
    predicted = {path: text for files in seen["files"].values() for path, text in files.items() if HOLE not in text}
    assert predicted == {path: Path(path).read_text() for path in predicted if os.path.exists(path)}
    # Only the last play may fail for good, and each host that it is certain to fail on does.
    last_task = recorded[-1][1]
    certain = {host for failure in seen["failures"] if not failure["doubt"] for host in failure["hosts"]}
    assert certain == {
        host for host, place, verdict, _why in seen["visits"] if (place, verdict) == (last_task, "fails")
    }
