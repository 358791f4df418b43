"""Variables and files of the inventory that the installer will never read."""

from __future__ import annotations

from ..._model.check import PREFLIGHT, Results, check
from ..._model.cluster import Cluster, Part
from ..._model.finding import Finding, Severity
from ..._model.run import Run


@check("installer.variable_misspelt", "No variable is a misspelling of one that the installer reads.", stages=PREFLIGHT)
def variable_misspelt(cluster: Cluster, run: Run) -> Results:
    for idle in run.idle_variables.misspelt:
        evidence = [f"it is set in {idle.place}", f"no file of the installer reads it, but they read {idle.instead}"]
        yield Finding(
            Severity.WARNING, idle.name, "This variable has no effect.", evidence, f"Rename it to {idle.instead}."
        )


@check("installer.variable_overridden", "No setting is overridden on every host that it is for.", stages=PREFLIGHT)
def variable_overridden(cluster: Cluster, run: Run) -> Results:
    for idle in run.idle_variables.overridden:
        message = f"The value in {idle.place} has no effect."
        evidence = [f"another value has a higher precedence on every host, such as that in {idle.instead}"]
        yield Finding(
            Severity.WARNING, idle.name, message, evidence, "Keep the value that you want, and delete the other."
        )


@check("installer.file_not_loaded", "Ansible loads every file of variables.", stages=PREFLIGHT)
def file_not_loaded(cluster: Cluster, run: Run) -> Results:
    for idle in run.idle_variables.unloaded_files:
        evidence = [
            "for each group and host, Ansible loads one folder or else one file, under group_vars or host_vars",
            "it takes only files with the ending .yml, .yaml or .json, or with none",
        ]
        message = f"Ansible never loads {idle.place}, so its variables have no effect."
        yield Finding(Severity.WARNING, idle.name, message, evidence, f"Move its variables to {idle.instead}")


@check("installer.yaml_in_ini", "No line of an INI inventory is written as YAML.", stages=PREFLIGHT)
def yaml_in_ini(cluster: Cluster, run: Run) -> Results:
    for idle in run.idle_variables.yaml_in_ini:
        evidence = [f"{idle.place} has a colon after the name, so Ansible takes more of the line for the name"]
        fix = f"Write it with an equals sign:\n  {idle.instead}=VALUE"
        yield Finding(Severity.WARNING, idle.name, "This line sets no variable of that name.", evidence, fix)


@check(
    "installer.variable_unseen",
    "Each setting reaches the host that decides on a task for all the others.",
    uses=[Part.ANSWERS],
    stages=PREFLIGHT,
)
def variable_unseen(cluster: Cluster, run: Run) -> Results:
    first_of_each = {unseen.setting.name: unseen for unseen in reversed(run.rehearsal.unseen_settings)}
    for name, unseen in sorted(first_of_each.items()):
        evidence = [
            f"for {unseen.host}, {unseen.setting}",
            f"the task '{unseen.title}' at {unseen.place} has run_once, so {unseen.deciding_host} judges its condition",
        ]
        message = (
            f"A task that this setting asks for is skipped for all hosts, because {unseen.deciding_host} does not have "
            "the setting. Later tasks may fail without its work."
        )
        fix = f"Set {name} for {unseen.deciding_host} too, as by moving it to group_vars/all."
        yield Finding(Severity.WARNING, name, message, evidence, fix)
