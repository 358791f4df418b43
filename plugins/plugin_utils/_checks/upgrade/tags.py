from __future__ import annotations

from collections.abc import Iterator

from ..._base.errors import Unknown
from ..._base.versions import Version, known_version
from ..._model.check import Results, installer_settings, rests_on
from ..._model.cluster import Cluster, Part
from ..._model.finding import Finding, NotApplicable, Severity
from ..._model.operation import Tags
from ..._model.run import Run
from .common import require_tasks, unless_assumed, upgrade_check


def _with(tags: Tags, name: str) -> str:
    """The command line's options, changed so that they select this tag too."""
    only = tags.only if {"all", name} & set(tags.only) else (*tags.only, name)
    return _options(only, tuple(it for it in tags.skipped if it != name))


def _options(only: tuple[str, ...], skipped: tuple[str, ...]) -> str:
    skips = f" --skip-tags {','.join(sorted(skipped))}" if skipped else ""
    return f"Run with:\n  --tags {','.join(sorted(only))}{skips}"


def _renamed(run: Run, release: Version, tags: Tags) -> Iterator[Finding]:
    names = {old: it["to"] for old, it in run.fact("renamed_tags").items() if release >= known_version(it["since"])}
    if run.purpose in ("cluster", "upgrade"):
        names.update(
            {old: run.control_plane_tag for old in ("master", "control-plane") if old != run.control_plane_tag}
        )
    for old, new in names.items():
        if release.series in run.fact("asserted_tags").get(old, ()):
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


@upgrade_check("upgrade.tags", "The tags leave out no step that a selected one depends on.", uses=[Part.HOSTS])
@rests_on(installer_settings)
def selected_tags(cluster: Cluster, run: Run) -> Results:
    require_tasks(run)
    tags = run.operation.tags
    if tags.only == ("all",) and not tags.skipped:
        raise NotApplicable("the run has neither --tags nor --skip-tags")
    if run.release is None:
        yield Unknown(
            "what the tags select depends on the release. Set belay_kubespray_dir or belay_kubespray_version."
        )
        return
    yield from _renamed(run, run.release, tags)
    if run.purpose == "upgrade" and tags.select("pre-upgrade") and not tags.select("post-upgrade"):
        message = "The run drains each node and uncordons none, until no pod has anywhere to go."
        evidence = ["pre-upgrade is selected, and post-upgrade is not"]
        # With one node, that is how to get a maintenance window.
        severity = Severity.ERROR if len(run.drained) > 1 else Severity.WARNING
        yield Finding(severity, "post-upgrade", message, evidence, _with(tags, "post-upgrade"))
    if not tags.select("download"):
        hosts, folder = cluster.existing_hosts, run.variables.value_or("local_release_dir")
        yield from (it for it in map(hosts.get, run.kubelets) if isinstance(it, Unknown))
        states = cluster.read_hosts
        for host in run.kubelets:
            version, state = run.target_of(host), states.get(host)
            if (
                version
                and state
                and state.kubelet.joined
                and not any(f"{version}-" in name for name in state.downloads)
            ):
                message = "The run installs the kubelet from a file that it does not download, and fails."
                evidence = [f"{folder} has no kubelet {version}", "the tag download is not selected"]
                yield Finding(unless_assumed(run, Severity.ERROR), host, message, evidence, _with(tags, "download"))
