"""What --limit and the tags leave out."""

from __future__ import annotations

from ..._base.errors import Undecided, unknowns
from ..._base.text import unique
from ..._base.versions import Version, known_version
from ..._model.check import Results, installer_settings, installer_steps, require_cluster, rests_on
from ..._model.cluster import Cluster, Part
from ..._model.finding import Finding, NotApplicable, Severity
from ..._model.operation import Tags
from ..._model.run import NAME_THE_RELEASE, Run
from .common import require_tasks, server_versions, upgrade_check


def _missing_addresses(run: Run) -> Results:
    message = "The run needs the address of this host, which --limit leaves out, and fails on an undefined variable."
    cause = "the fact cache does not have it"
    fix = "Fill the fact cache first, without --limit:\n  ansible-playbook -i INVENTORY playbooks/facts.yml"
    if run.fact("facts_outside_limit") == "first_only":
        cause = f"it has no ip, and Kubespray {run.release} does not look"
        fix = "Set ip for it in the inventory, or add it to --limit."
    for host in run.hosts_without_address():
        if run.fact("facts_outside_limit") == "cached" and run.variables.is_set("ansible_default_ipv4", host):
            evidence = ["it has no ip, and the fact cache has its facts but not fallback_ip"]
            yield Finding(Severity.ERROR, host, message, evidence, "Set ip for it in the inventory.")
        else:
            yield Finding(Severity.ERROR, host, message, [cause], fix)


def _first_host_left_out(cluster: Cluster, run: Run) -> Results:
    """Report a --limit without the one host that runs `kubeadm upgrade apply`. The others only follow it."""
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


def _new_members(cluster: Cluster, run: Run) -> Results:
    option = f"  --limit {','.join(unique([*run.etcd, *run.control_plane]))}"
    if run.purpose == "scale":
        message = "scale.yml does not install a control plane, so this host will not become part of it."
        fix = f"Run cluster.yml with:\n{option}"
        for member in cluster.readable:
            if member.pod is None and member.name in run.hosts:
                yield Finding(Severity.WARNING, member.name, message, ["it has no API server"], fix)
    elif run.etcd and run.etcd[0] not in run.hosts and not run.stacks_etcd:
        message = "This new etcd member would get a certificate that lacks its name and address."
        evidence = [f"Kubespray renews that list only on {run.etcd[0]}, which --limit leaves out"]
        for host in run.etcd_joining:
            if run.variables.value_or("cert_management") == "script":
                yield Finding(Severity.ERROR, host, message, evidence, f"Run with:\n{option}")


@upgrade_check("upgrade.limit", "The run leaves out no host that it depends on.", uses=[Part.HOSTS])
@rests_on(installer_steps)
def limit(cluster: Cluster, run: Run) -> Results:
    require_tasks(run)
    require_cluster(cluster)
    if run.release is None and run.operation.outside_limit:
        raise Undecided("what --limit skips depends on the release. " + NAME_THE_RELEASE)
    yield from _missing_addresses(run)
    yield from _first_host_left_out(cluster, run)
    yield from _new_members(cluster, run)


def _options_selecting(tags: Tags, name: str) -> str:
    """Return the command line's options, changed so that they select this tag too."""
    only = tags.only if {"all", name} & set(tags.only) else (*tags.only, name)
    return _options(only, tuple(tag for tag in tags.skipped if tag != name))


def _options(only: tuple[str, ...], skipped: tuple[str, ...]) -> str:
    skips = f" --skip-tags {','.join(sorted(skipped))}" if skipped else ""
    return f"Run with:\n  --tags {','.join(sorted(only))}{skips}"


def _renamed_tags(run: Run, release: Version, tags: Tags) -> Results:
    renamed = run.fact("renamed_tags")
    names = {old: entry["to"] for old, entry in renamed.items() if release >= known_version(entry["since"])}
    if run.purpose in ("cluster", "upgrade"):
        names |= {old: run.control_plane_tag for old in ("master", "control-plane") if old != run.control_plane_tag}
    for old, new in names.items():
        if release.series in run.fact("asserted_tags").get(old, ()):
            continue
        for option, given, effect in (
            ("--tags", tags.only, "is left out"),
            ("--skip-tags", tags.skipped, "runs all the same"),
        ):
            if old in given and new not in given:
                only = tuple(new if tag == old else tag for tag in tags.only)
                skipped = tuple(new if tag == old else tag for tag in tags.skipped)
                message = f"The role that you mean {effect}."
                evidence = [f"in this playbook of Kubespray {release}, its tag is {new}"]
                yield Finding(Severity.WARNING, f"{option} {old}", message, evidence, _options(only, skipped))


@upgrade_check("upgrade.tags", "The tags leave out no step that a selected one depends on.", uses=[Part.HOSTS])
@rests_on(installer_settings)
def selected_tags(cluster: Cluster, run: Run) -> Results:
    require_tasks(run)
    tags = run.operation.tags
    if tags.only == ("all",) and not tags.skipped:
        raise NotApplicable("the run has neither --tags nor --skip-tags")
    if run.release is None:
        raise Undecided("what the tags select depends on the release. " + NAME_THE_RELEASE)
    yield from _renamed_tags(run, run.release, tags)
    if run.purpose == "upgrade" and tags.select("pre-upgrade") and not tags.select("post-upgrade"):
        message = "The run drains each node and uncordons none, until no pod has anywhere to go."
        evidence = ["pre-upgrade is selected, and post-upgrade is not"]
        # With one node, that is how to get a maintenance window.
        severity = Severity.ERROR if len(run.drained) > 1 else Severity.WARNING
        yield Finding(severity, "post-upgrade", message, evidence, _options_selecting(tags, "post-upgrade"))
    if not tags.select("download"):
        yield from unknowns(*map(cluster.existing_hosts.get, run.kubelets))
        folder = run.variables.value_or("local_release_dir")
        message = "The run installs the kubelet from a file that it does not download, and fails."
        for name in run.kubelets:
            version, host = run.target_of(name), cluster.read_hosts.get(name)
            if version and host and host.kubelet.joined and not any(f"{version}-" in file for file in host.downloads):
                evidence = [f"{folder} has no kubelet {version}", "the tag download is not selected"]
                yield Finding(Severity.ERROR, name, message, evidence, _options_selecting(tags, "download"))
