"""Where the samples of each release lie, and how a saved snapshot is judged again."""

from __future__ import annotations

import gzip
from dataclasses import dataclass
from pathlib import Path

import yaml

from tests.lab.controller import Controller, Run

SAMPLES = Path(__file__).with_name("samples")


def releases() -> list[Path]:
    """Return one folder for each frozen release, named for its commit."""
    return sorted(SAMPLES.iterdir())


@dataclass(frozen=True)
class SavedSnapshot:
    """A folder with snapshot.json.gz, run.yml (how to judge it) and report.json (what its release made of it)."""

    folder: Path

    @property
    def name(self) -> str:
        return f"{self.folder.parents[1].name}/{self.folder.name}"

    def content(self) -> bytes:
        return gzip.decompress((self.folder / "snapshot.json.gz").read_bytes())

    def judge(self, controller: Controller) -> Run:
        """Run the sample's playbook on its snapshot. No module can start, so no host can be asked."""
        run = yaml.safe_load((self.folder / "run.yml").read_bytes())
        controller.write(controller.inventory, run["inventory"])
        controller.write("snapshot.json", self.content())
        offline = {"ansible_connection": "local", "ansible_python_interpreter": "/no/python"}
        return controller.play(*run["arguments"], **run["extra_vars"], **offline, belay_from_snapshot="snapshot.json")


def saved_snapshots() -> list[SavedSnapshot]:
    return [SavedSnapshot(folder) for release in releases() for folder in sorted(release.glob("snapshots/*"))]
