"""What --limit and the tags leave out."""

from __future__ import annotations

from collections.abc import Iterator

from ..._base.errors import Unknown
from ..._base.versions import Version, known_version
from ..._model.check import Results, installer_settings, installer_steps, require_cluster, rests_on
from ..._model.cluster import Cluster, Part
from ..._model.control_plane import ControlPlaneHost
from ..._model.finding import Finding, NotApplicable, Severity
from ..._model.operation import Tags
from ..._model.run import Run
from .common import require_tasks, server_versions, unless_assumed, upgrade_check


def _addresses(run: Run) -> Iterator[Finding]:
    by_facts = run.fact("facts_outside_limit") != "first_only"
    for host in run.hosts_without_address():
        yield Finding(
            unless_assumed(run, Severity.ERROR),
            host,
            "The run needs the address of this host, which --limit leaves out, and fails on an undefined variable.",
            [
                "the fact cache does not have it"
                if by_facts
                else f"it has no ip, and Kubespray {run.release} does not look"
            ],
            "Fill the fact cache first, without --limit:\n  ansible-playbook -i INVENTORY playbooks/facts.yml"
            if by_facts
            else "Set ip for it in the inventory, or add it to --limit.",
        )


def _leader(cluster: Cluster, run: Run) -> Iterator[Finding]:
    """Only one host runs `kubeadm upgrade apply`; `upgrade node` on the others follows what that recorded."""
    now, target = server_versions(cluster, run), run.target
    if not (run.rebuilt and now and isinstance(target, Version) and run.fact("only_first_applies")):
        return
    first = run.control_plane[0] if run.fact("first_by_inventory") else min(now)
    if first in now and first not in run.rebuilt and now[first] < target:
        yield Finding(
            Severity.ERROR,
            first,
            "Only this host upgrades the cluster itself, and --limit leaves it out while others get the new version.",
            [f"it is at {now[first]}", *run.target_evidence()],
            f"Begin with it:\n  --limit {','.join([first, *run.rebuilt])}",
        )


def _newcomers(cluster: Cluster, run: Run) -> Iterator[Finding]:
    whole = f"  --limit {','.join(dict.fromkeys([*run.etcd, *run.control_plane]))}"
    if run.purpose == "scale":
        for host, member in cluster.control_plane.items():
            if isinstance(member, ControlPlaneHost) and member.pod is None and host in run.hosts:
                message = "scale.yml does not install a control plane, so this host will not become part of it."
                yield Finding(
                    Severity.WARNING, host, message, ["it has no API server"], f"Run cluster.yml with:\n{whole}"
                )
    elif run.etcd and run.etcd[0] not in run.hosts and not run.stacks_etcd:
        for host in run.etcd_joining:
            if run.variables.value_or("cert_management") == "script":
                yield Finding(
                    unless_assumed(run, Severity.ERROR),
                    host,
                    "This new etcd member would get a certificate that lacks its name and address.",
                    [f"Kubespray renews that list only on {run.etcd[0]}, which --limit leaves out"],
                    f"Run with:\n{whole}",
                )


@upgrade_check("upgrade.limit", "The run leaves out no host that it depends on.", uses=[Part.HOSTS])
@rests_on(installer_steps)
def limit(cluster: Cluster, run: Run) -> Results:
    require_tasks(run)
    require_cluster(cluster)
    if run.release is None and run.operation.outside_limit:
        yield Unknown("what --limit skips depends on the release. Set belay_kubespray_dir or belay_kubespray_version.")
        return
    yield from _addresses(run)
    yield from _leader(cluster, run)
    yield from _newcomers(cluster, run)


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
