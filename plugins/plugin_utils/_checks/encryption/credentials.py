"""Whether the key that the inventory holds is the cluster's."""

from __future__ import annotations

import shlex

from ....module_utils._portable.paths import HISTORY
from ..._analysis.encryption.losses import Cause, Loss, losses, present_configs
from ..._base.errors import Unknown, unknowns
from ..._base.text import listed, unique
from ..._kube.encryption.config import Config, Key
from ..._model.check import Results, require_cluster
from ..._model.cluster import Cluster, Evidence, Part
from ..._model.control_plane import merged_history
from ..._model.encryption import NEW_KEY, EncryptionVariables, PlannedServer, Token
from ..._model.etcd import EtcdScan
from ..._model.finding import Finding, NotApplicable, Severity
from ..._model.history import retired_keys, with_retirements
from ..._model.run import Run
from .common import (
    MIGRATE,
    encryption_check,
    loss_check,
    may_hold_ciphertext,
    member_of,
    planned_members,
    requested_for,
    require_kubespray,
    resources_of,
    stored_evidence,
    stored_groups,
)


def _token_evidence(token: Token) -> str:
    if token.fingerprint == NEW_KEY:
        return f"{token.source} does not exist, so Kubespray would make up a key"
    if token.vaulted:
        return f"{token.source} is vaulted, and Kubespray does not decrypt it"
    return f"{token.source} holds {token.fingerprint}"


def _token_fix(cluster: Cluster, token: Token, requested: EncryptionVariables) -> str:
    if requested.token_overrides:
        return "Leave kube_encrypt_token out of the extra vars: Kubespray then keeps the key that the hosts have."
    paths = (member.pod.host_path for member in cluster.installed if member.pod and member.active_file is not None)
    return (
        "Keep a copy of the old value, and put the live key into "
        f"{token.source if token.in_file else 'kube_encrypt_token'}. "
        f"On a control-plane host that has it, this prints it:\n  grep -o 'secret[\": ]\\+[A-Za-z0-9+/=]\\{{22,\\}}' "
        f"{shlex.quote(next(filter(None, paths), requested.path))} | head -n 1 | sed 's/.*[\": ]//' | base64 -d"
    )


def _written_over(cluster: Cluster, loss: Loss, token: Token, requested: EncryptionVariables) -> Finding:
    now, fix = member_of(cluster, loss.host).pod, _token_fix(cluster, token, requested)
    if requested.token_overrides:
        why = "an extra var outranks the key on the hosts"
    elif now and now.host_path not in (None, requested.path):
        why = f"the upgrade moves the flag from {now.host_path} to {requested.path}, and reads no key from the former"
        fix = f"Run {MIGRATE} first: it moves the file to where Kubespray keeps it."
    else:
        why = "with this --limit, --tags and order of hosts, Kubespray reads no host's key before it writes this file"
    names = resources_of(loss.groups)
    message = f"This run would write a key that is not the live one, and {names} would be unreadable there."
    evidence = [_token_evidence(token), stored_evidence(cluster, loss.key, loss.groups), why]
    return Finding(Severity.ERROR, loss.host, message, evidence, fix)


def _over_surviving_etcd(cluster: Cluster, run: Run) -> Results:
    """Report a new key over an etcd that outlived its API servers. That etcd cannot be scanned."""
    if cluster.installed or not may_hold_ciphertext(cluster):
        return
    certain = not cluster.is_first_install
    if not (certain or cluster.hosts_with_etcd_data):
        return
    sign = "the run rebuilds a cluster"
    if cluster.hosts_with_etcd_data:
        sign = f"etcd has a data folder on {listed(cluster.hosts_with_etcd_data)}"
    for host, planned in planned_members(run):
        if planned.token and planned.token.fingerprint == NEW_KEY:
            yield Finding(
                Severity.ERROR if certain else Severity.WARNING,
                host,
                "No control-plane host has a key, and whatever etcd still holds encrypted would be unreadable with a "
                "new one.",
                [_token_evidence(planned.token), sign],
                f"Restore {planned.token.source} from a backup. If etcd holds nothing of value, waive this.",
            )


def _unread_etcd_hosts(cluster: Cluster, run: Run) -> list[Unknown]:
    """Return the unread etcd hosts that could hold data, if the run makes up a key and no other host rules that out."""
    makes_up_a_key = any(
        planned.token and planned.token.fingerprint == NEW_KEY for _host, planned in planned_members(run)
    )
    if not (makes_up_a_key and may_hold_ciphertext(cluster)):
        return []
    return [traces for traces in cluster.etcd_traces.values() if isinstance(traces, Unknown)]


def _unused_but_stale(cluster: Cluster, run: Run) -> Results:
    stored = {group.key.fingerprint for group in stored_groups(cluster)}
    for host, config in present_configs(cluster, run).items():
        requested = requested_for(run, host)
        if not (requested and isinstance(requested.token, Token) and requested.resources):
            continue
        token, live = requested.token, config.writer(requested.resources[0])
        # A token that opens stored data may be the last copy of that key, and must not be replaced.
        if live.fingerprint and token.fingerprint not in (NEW_KEY, live.fingerprint, *stored) and not token.vaulted:
            yield Finding(
                Severity.WARNING,
                host,
                "The controller's copy of the key is not the live one. This run does not use it, but one that adds a "
                "control-plane host under --limit would.",
                [_token_evidence(token), f"the hosts write with {live}"],
                _token_fix(cluster, token, requested),
            )


@loss_check("encryption.credentials_mismatch", "kube_encrypt_token and its credentials file hold the live key.")
def credentials_mismatch(cluster: Cluster, run: Run) -> Results:
    require_kubespray(run)
    unread = _unread_etcd_hosts(cluster, run)
    if not (cluster.hosts_with_etcd_data or unread):
        require_cluster(cluster)
    yield from unread
    yield from _over_surviving_etcd(cluster, run)
    for loss in losses(cluster, run, Cause.TOKEN):
        if loss.planned.token and (requested := requested_for(run, loss.host)):
            yield _written_over(cluster, loss, loss.planned.token, requested)
    if not any(planned.token for _host, planned in planned_members(run)):
        yield from _unused_but_stale(cluster, run)


def _writers(config: Config | None) -> list[Key]:
    return unique(map(config.writer, config.patterns)) if config else []


def _retired_brought_back(
    cluster: Cluster, run: Run, host: str, planned: PlannedServer, key: Key, evidence: str
) -> Finding:
    scan, requested, token = cluster.etcd_scan, requested_for(run, host), planned.token
    # The run may be the one that rebuilds a control plane over an old etcd, which needs this key.
    is_needless = isinstance(scan, EtcdScan) and all(group.key.fingerprint != key.fingerprint for group in scan.groups)
    if token and requested and requested.token_overrides:
        fix = "Leave kube_encrypt_token out of the extra vars."
    elif token and not cluster.installed:
        fix = f"Unless etcd has data under that key, remove {token.source}: Kubespray then makes a new one."
    elif token and not token.in_file:
        fix = f"Remove kube_encrypt_token from the inventory, and run {MIGRATE} first."
    else:
        fix = f"Run {MIGRATE} first: it gives every member, and the credentials file, a key that was not retired."
    message = f"After this run, the API server would write with {key}, which was retired and may have leaked."
    source = f"{token.source} holds it" if token else "the run takes it from a file on a control-plane host"
    return Finding(Severity.ERROR if is_needless else Severity.WARNING, host, message, [evidence, source], fix)


def _history_removed(cluster: Cluster, run: Run) -> Results:
    removed, retired = run.operation.removed, set(retired_keys(merged_history(cluster.readable)))
    staying = [member for member in cluster.readable if member.name not in removed]
    if staying and retired - set(retired_keys(merged_history(staying))):
        for host in (member.name for member in cluster.readable if member.name in removed):
            yield Finding(
                Severity.WARNING,
                host,
                "This run removes the only hosts that know which keys were retired.",
                [f"the other members lack {HISTORY}, or part of it"],
                f"Run {MIGRATE} first: it copies that file to every member.",
            )


@encryption_check("encryption.retired_key", "No API server writes with a retired key.", uses=[Part.ETCD_SCAN])
def retired_key(cluster: Cluster, run: Run) -> Results:
    if Evidence.MIGRATION_HISTORY in cluster.lacks:
        raise NotApplicable("the snapshot lacks the migrations' history; save a new one")
    if cluster.is_openshift:
        raise NotApplicable("no migration runs on OpenShift 3")
    yield from unknowns(*(member.history for member in cluster.readable))
    retired = retired_keys(with_retirements(merged_history(cluster.readable), run.key_retirements()))
    present = present_configs(cluster, run)
    for host, planned in planned_members(run):
        for key in (key for key in _writers(planned.config) if key.fingerprint in retired):
            evidence = f"the migration {retired[key.fingerprint]} retired it"
            if key.fingerprint in {writer.fingerprint for writer in _writers(present.get(host))}:
                message = f"The API server's file writes with {key}, which was retired and may have leaked."
                fix = f"Run {MIGRATE}: it moves the data to another key."
                yield Finding(Severity.WARNING, host, message, [evidence], fix)
            else:
                yield _retired_brought_back(cluster, run, host, planned, key, evidence)
    yield from _history_removed(cluster, run)
