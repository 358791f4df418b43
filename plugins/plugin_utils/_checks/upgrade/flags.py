"""Flags of the control plane that the run loses, repeats or never applies."""

from __future__ import annotations

from collections.abc import Mapping

from ..._analysis.configuration.in_effect import builds_proxy, differences
from ..._analysis.configuration.stranded import uncompared_files, unread_files, unused_settings
from ..._base.errors import Undecided, Unknown, known, unknowns
from ..._base.secrecy import safe_flags
from ..._base.text import listed
from ..._kube.flags import is_encryption_flag, same_value, spell_flag
from ..._kube.names import table
from ..._kube.releases import kubernetes_fact, version_doubt
from ..._model.check import Results, installer_flags, installer_settings, require_cluster, rests_on
from ..._model.cluster import Cluster, Evidence, Part
from ..._model.finding import Finding, NotApplicable, Severity
from ..._model.planned import WantedFlag
from ..._model.rehearsal import Setting
from ..._model.run import Run
from .common import flag_gaps, require_tasks, server_versions, staying_pods, unmet_flags, upgrade_check


def _is_kubeadms(component: str, name: str, value: str) -> bool:
    constant = kubernetes_fact("kubeadm_values")[component].get(name)
    return same_value(value, constant) if constant else name in kubernetes_fact("kubeadm_flags")[component].split()


def _running_doubt(cluster: Cluster, run: Run) -> Unknown | None:
    """Say why the data may not list kubeadm's own flags for the version that wrote the static pods."""
    return version_doubt(max(server_versions(cluster, run).values(), default=None))


def _coming_flags(cluster: Cluster, run: Run) -> Unknown | None:
    return None if run.operation.name == "verify" else installer_flags(cluster, run)


def _template_may_write(run: Run, host: str, component: str, name: str) -> bool:
    """Tell whether Kubespray's template may write this flag by itself."""
    if (written := run.written_flags(host, component)) is not None:
        return name in written
    if run.release is None or run.doubt is not None:
        return True
    names = [own for start, group in run.fact("switched_flags").items() if name.startswith(start) for own in group]
    switches = list(map(run.variables.variable, names))
    is_off = bool(switches) and not any(isinstance(switch, Unknown) or switch.value for switch in switches)
    return name in run.fact("template_flags")[component].split() and not is_off


def _not_asked_for(run: Run, host: str, component: str, flags: Mapping[str, str]) -> dict[str, str]:
    wanted = run.flags_of(host, component) if run.builds_from_inventory else []
    asked = {flag.flag for flag in wanted if flag.value is not False}
    return {
        name: value
        for name, value in flags.items()
        if not (name in asked or _is_kubeadms(component, name, value) or is_encryption_flag(name))
    }


@upgrade_check(
    "upgrade.flag_lost",
    "The upgrade keeps the flags that were added to a static pod by hand.",
    uses=[Part.HOSTS, Part.CONFIG_MAPS],
)
@rests_on(installer_flags, _running_doubt)
def flag_lost(cluster: Cluster, run: Run) -> Results:
    require_cluster(cluster)
    if not run.rebuilt:
        raise NotApplicable("the run upgrades no control-plane host")
    gaps = unknowns(*cluster.existing_hosts.values(), *cluster.control_plane_pods())
    yield from (gap for gap in gaps if gap.subject in run.rebuilt)
    stored, states = known(cluster.kubeadm_config), cluster.read_hosts
    if stored is None:
        raise Undecided("the cluster has no ConfigMap kube-system/kubeadm-config", "API")
    # A variable that cannot be resolved may ask for any flag.
    doubts = unknowns(*run.flags) if run.builds_from_inventory else []
    for host, component, _path, pod in staying_pods(cluster, run):
        flags = pod.flags
        patched = host in states and any(name.startswith(component) for name in states[host].patches)
        if host not in run.rebuilt or patched:
            continue
        recorded, own = known(stored.flags).get(component, {}), _not_asked_for(run, host, component, flags)
        if _running_doubt(cluster, run) is not None:  # A flag that is new to us may well be kubeadm's.
            own = {name: value for name, value in own.items() if name in table(component).added}
        lost = {name: value for name, value in own.items() if not same_value(value, recorded.get(name))}
        overwritten = {
            name: value
            for name, value in own.items()
            if run.builds_from_inventory and name not in lost and not _template_may_write(run, host, component, name)
        }
        if doubts and (lost or overwritten):
            yield from doubts
            continue
        if overwritten:  # Only info: a flag that was taken out of the inventory on purpose looks the same.
            yield Finding(
                Severity.INFO,
                host,
                f"The upgrade writes kubeadm-config and {component}'s static pod anew, without these flags.",
                [f"both have {spell_flag(name, flags)}, and the inventory does not ask for it" for name in overwritten],
                run.advice.keep_flags(component, safe_flags(overwritten), cluster.oldest_version),
            )
        if lost:
            yield Finding(
                Severity.WARNING,
                host,
                f"The upgrade writes {component}'s static pod anew, without the flags that only that file has.",
                [f"it has {spell_flag(name, flags)}; kubeadm-config has {spell_flag(name, recorded)}" for name in lost],
                run.advice.keep_flags(component, safe_flags(lost), cluster.oldest_version),
            )


def _repeated_message(component: str, flag: str) -> str:
    return f"kubeadm is given {component}'s --{flag} twice, and its patch release decides which value counts."


def _repeated_in_inventory(run: Run, wanted: WantedFlag, variable: str, value: str) -> Finding:
    extra = run.fact("extra_arguments")[wanted.component]
    own = variable if wanted.variable == extra else wanted.variable
    fix = f"Remove {wanted.flag} from {extra}, and use {own} for it."
    if own == WantedFlag.TEMPLATE:
        fix = f"Remove {wanted.flag} from {extra}. To change Kubespray's value, use kubeadm_patches."
    evidence = [f"{wanted}, which wins", f"{variable} asks for {spell_flag(wanted.flag, {wanted.flag: value})}"]
    return Finding(Severity.WARNING, wanted.host, _repeated_message(wanted.component, wanted.flag), evidence, fix)


@upgrade_check("upgrade.flag_repeated", "kubeadm is not given two values for one flag.", uses=[Part.CONFIG_MAPS])
@rests_on(_coming_flags)
def flag_repeated(cluster: Cluster, run: Run) -> Results:
    if Evidence.REPEATED_FLAGS in cluster.lacks:
        raise NotApplicable("the snapshot is from a release without this check")
    if not run.tasks_are_known:
        require_cluster(cluster)
    reported = set()
    for wanted in run.flags:
        if isinstance(wanted, Unknown):
            yield wanted
        elif wanted.overridden:
            reported.add((wanted.component, wanted.flag))
            yield _repeated_in_inventory(run, wanted, *wanted.overridden)
    if run.rebuilt and run.builds_from_inventory:  # The run writes the ConfigMap anew.
        return
    stored = known(cluster.kubeadm_config)
    if stored is None:
        return
    for component, flag, values in stored.repeated:
        if (component, flag) not in reported:
            fix = "Keep one of them:\n  kubectl -n kube-system edit configmap kubeadm-config"
            evidence = [f"its extraArgs have {listed(values)}"]
            yield Finding(
                Severity.WARNING, "kube-system/kubeadm-config", _repeated_message(component, flag), evidence, fix
            )


def _stranded_by_rehearsal(cluster: Cluster, run: Run) -> Results:
    """Yield the edits that only the installer's own template shows, beyond those of the bundled list."""
    rehearsal = run.rehearsal_if_any
    reported = {(host, wanted.component, wanted.variable) for host, wanted, _flags in unmet_flags(cluster, run)}
    stranded: dict[tuple[str, str, tuple[Setting, ...]], list[str]] = {}
    for found in differences(cluster, run, rehearsal) if rehearsal else ():
        settings = () if found.is_applied else tuple(found.settings)
        if settings and not any((found.host, found.program, one.name) in reported for one in settings):
            stranded.setdefault((found.host, found.program, settings), []).append(found.unapplied)
    if rehearsal and not (cluster.is_saved or builds_proxy(rehearsal)):
        yield from unknowns(cluster.kube_proxy_config)
    # A variable that gives a flag, and the volume for it, stands once.
    told = {(host, one.name) for host, _program, settings in stranded for one in settings}
    told |= {(host, variable) for host, _program, variable in reported}
    for found in unused_settings(cluster, run, rehearsal) if rehearsal else ():
        settings = tuple(found.settings)
        if settings and not any((found.host, one.name) in told for one in settings):
            stranded.setdefault((found.host, found.program, settings), []).append(found.unapplied)
    for (host, program, settings), unapplied in stranded.items():
        yield Finding(
            Severity.INFO if run.has_patches else Severity.WARNING,
            host,
            f"The run will end green, but {program} will not get this setting.",
            [*map(str, settings), *unapplied, "the run writes it for kubeadm, but never has kubeadm apply it"],
            run.advice.apply_flags(),
        )


def _never_read(cluster: Cluster, run: Run) -> Results:
    rehearsal = run.rehearsal_if_any
    yield from uncompared_files(cluster, run, rehearsal) if rehearsal else ()
    for unread in unread_files(cluster, run, rehearsal) if rehearsal else ():
        if settings := unread.settings:
            message = f"The run will end green, but {unread.program} will not get this setting."
            evidence = [*map(str, settings), f"the run changes {unread.path}", unread.reason]
            yield Finding(Severity.WARNING, unread.host, message, evidence, unread.fix(run))


@upgrade_check(
    "upgrade.setting_stranded",
    "The run brings each changed setting into effect.",
    uses=[Part.HOSTS, Part.CONFIG_MAPS, Part.ANSWERS],
)
@rests_on(installer_settings)
def setting_stranded(cluster: Cluster, run: Run) -> Results:
    require_tasks(run)
    require_cluster(cluster)
    yield from (never_read := list(_never_read(cluster, run)))
    if run.purpose not in ("cluster", "upgrade") or not run.selects_control_plane:
        if never_read:
            return
        raise NotApplicable("the run leaves the control plane alone")
    yield from _stranded_by_rehearsal(cluster, run)
    if run.rebuilt and run.builds_from_inventory:
        return
    yield from flag_gaps(cluster, run)
    stored = known(cluster.kubeadm_config) if run.rebuilt else None
    why = "cluster.yml does not rewrite the static pods of a host that has joined"
    if run.rebuilt:
        why = f"Kubespray {run.release} lets kubeadm upgrade from the ConfigMap kubeadm-config, not from the inventory"
    for host, wanted, flags in unmet_flags(cluster, run):
        if stored and wanted.is_met(known(stored.flags).get(wanted.component, {})):
            continue
        yield Finding(
            Severity.INFO if run.has_patches else Severity.WARNING,
            host,
            f"The run will end green, but {wanted.component} will not get this setting.",
            [str(wanted), f"its static pod has {spell_flag(wanted.flag, flags)}", why],
            run.advice.apply_flags(),
        )
