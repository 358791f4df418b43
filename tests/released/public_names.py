"""Lists what users can name, from the documentation that a collection carries and from its reports."""

from __future__ import annotations

import json
import subprocess
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from tests.lab.controller import Controller
from tests.released.samples import SavedSnapshot

COLLECTION = "belay.k8s"


def _documentation(controller: Controller, kind: str, names: list[str]) -> dict:
    argv = [controller.tools / "ansible-doc", "--json", "-t", kind, *(f"{COLLECTION}.{name}" for name in names)]
    return json.loads(subprocess.check_output(argv, env=controller.environment, stdin=subprocess.DEVNULL))


def _options(owner: str, options: dict) -> Iterator[str]:
    for name, option in options.items():
        label = f"{owner} {name}"
        yield f"{label}: type {option.get('type', 'str')}"
        yield f"{label}: default {json.dumps(option.get('default'))}"
        if "elements" in option:
            yield f"{label}: elements {option['elements']}"
        if not option.get("required"):
            yield f"{label}: optional"
        if "choices" not in option:
            yield f"{label}: any value"
        yield from (f"{label}: choice {choice}" for choice in option.get("choices", []))
        yield from (f"{label}: alias {alias}" for alias in option.get("aliases", []))
        yield from _options(label, option.get("options") or option.get("suboptions") or {})


def _return_values(owner: str, values: dict) -> Iterator[str]:
    for name, value in values.items():
        yield f"{owner} {name}: type {value['type']}"
        yield from _return_values(f"{owner} {name}", value.get("contains", {}))


def _keys(owner: str, value: Any) -> Iterator[str]:
    if isinstance(value, list):
        for item in value:
            yield from _keys(owner, item)
    elif isinstance(value, dict):
        for key, item in value.items():
            yield f"{owner} {key}"
            yield from _keys(f"{owner} {key}", item)


def public_names(controller: Controller, reports: list[dict]) -> set[str]:
    """Return a line for each promise of the controller's collection. `reports` are its own, of both stages."""
    installed = Path(controller.environment["ANSIBLE_COLLECTIONS_PATH"], "ansible_collections/belay/k8s")
    names = {f"playbook {path.stem}" for path in installed.glob("playbooks/*.yml")}

    roles = [path.name for path in installed.glob("roles/*")]
    names.update(f"role {role}" for role in roles)
    for role, shown in _documentation(controller, "role", roles).items():
        for entry, spec in shown["entry_points"].items():
            names.update(_options(f"variable of {role.rpartition('.')[2]}/{entry}", spec.get("options", {})))

    modules = [path.stem for path in installed.glob("plugins/modules/[a-z]*.py")]
    for module, shown in _documentation(controller, "module", modules).items():
        name = module.rpartition(".")[2]
        names.add(f"module {name}")
        names.update(_options(f"option of {name}", shown["doc"].get("options") or {}))
        names.update(_return_values(f"return value of {name}", shown["return"] or {}))

    for report in reports:
        names.update(_keys("key of report.json", report))
        names.update(f"check {check['id']} in {report['stage']}" for check in report["checks"])
    return {name for name in names if not name.startswith("check site.")}


def judge_both_stages(controller: Controller, release: Path) -> list[dict]:
    """Return a preflight's and a verify's report, with findings, from the controller's collection."""
    samples = [SavedSnapshot(release / "snapshots" / f"openshift-faulty-{name}") for name in ("redeploy", "verify")]
    return [sample.judge(controller).failed().report for sample in samples]
