from __future__ import annotations

from collections.abc import Iterator

from ..._base.errors import Unknown
from ..._base.versions import Version
from ..._model.check import Finding, NotApplicable, Severity, check
from ..._model.operation import Tags
from ...checks.knowledge import rests_on
from ...snapshot.snapshot import Snapshot
from ...upgrade import facts
from ...upgrade.hosts import HOSTS, read
from ...upgrade.plan import PLAN, Plan
from .common import BEFORE, KUBESPRAY_SETTINGS, graded, hosts_of, plan_of


def _with(tags: Tags, name: str) -> str:
    """The command line's options, changed so that they select this tag too."""
    only = tags.only if {"all", name} & set(tags.only) else (*tags.only, name)
    return _options(only, tuple(it for it in tags.skipped if it != name))


def _options(only: tuple[str, ...], skipped: tuple[str, ...]) -> str:
    skips = f" --skip-tags {','.join(sorted(skipped))}" if skipped else ""
    return f"Run with:\n  --tags {','.join(sorted(only))}{skips}"


def _renamed(plan: Plan, release: Version, tags: Tags) -> Iterator[Finding]:
    data = facts.data("settings")
    names = {old: it["to"] for old, it in data["renamed_tags"].items() if release >= facts.version(it["since"])}
    if plan.operation in ("cluster", "upgrade"):
        names.update({old: plan.role_tag for old in ("master", "control-plane") if old != plan.role_tag})
    for old, new in names.items():
        if facts.minor(release) in data["asserted_tags"].get(old, ()):
            continue
        for option, given, effect in (
            ("--tags", tags.only, "is left out"),
            ("--skip-tags", tags.skipped, "runs all the same"),
        ):
            if old in given and new not in given:
                only, skipped = (tuple(new if it == old else it for it in each) for each in (tags.only, tags.skipped))
                evidence = [f"in this playbook of Kubespray {release}, its tag is {new}"]
                yield Finding(
                    Severity.WARNING,
                    f"{option} {old}",
                    f"The role that you mean {effect}.",
                    evidence,
                    _options(only, skipped),
                )


@check(
    "upgrade.tags",
    "The tags leave out no step that a selected one depends on.",
    needs=[PLAN],
    uses=[HOSTS],
    stages=BEFORE,
)
@rests_on(KUBESPRAY_SETTINGS)
def selected_tags(snapshot: Snapshot) -> Iterator[Finding | Unknown]:
    plan, tags = plan_of(snapshot, kubespray=True, cluster=False), snapshot.operation.tags
    if tags.only == ("all",) and not tags.skipped:
        raise NotApplicable("the run has neither --tags nor --skip-tags")
    if plan.release is None:
        yield Unknown(
            "what the tags select depends on the release. Set belay_kubespray_dir or belay_kubespray_version."
        )
        return
    yield from _renamed(plan, plan.release, tags)
    if plan.operation == "upgrade" and tags.select("pre-upgrade") and not tags.select("post-upgrade"):
        message = "The run drains each node and uncordons none, until no pod has anywhere to go."
        evidence = ["pre-upgrade is selected, and post-upgrade is not"]
        # With one node, that is how to get a maintenance window.
        severity = Severity.ERROR if len(plan.drained) > 1 else Severity.WARNING
        yield Finding(severity, "post-upgrade", message, evidence, _with(tags, "post-upgrade"))
    if not tags.select("download"):
        hosts, folder = hosts_of(snapshot), plan.value("local_release_dir")
        yield from (it for it in map(hosts.get, plan.kubelets) if isinstance(it, Unknown))
        states = read(hosts)
        for host in plan.kubelets:
            version, state = plan.target_of(host), states.get(host)
            if version and state and state.joined and not any(f"{version}-" in name for name in state.downloads):
                message = "The run installs the kubelet from a file that it does not download, and fails."
                evidence = [f"{folder} has no kubelet {version}", "the tag download is not selected"]
                yield Finding(graded(plan, Severity.ERROR), host, message, evidence, _with(tags, "download"))
