from __future__ import annotations

from collections.abc import Iterator

from ....module_utils._portable.paths import HISTORY
from ..._analysis.encryption.losses import present_configs
from ..._base.errors import unknowns
from ..._base.text import unique
from ..._kube.encryption.config import Config, Key
from ..._model.check import Results
from ..._model.cluster import Cluster, Part
from ..._model.control_plane import merged_history
from ..._model.encryption import PlannedServer
from ..._model.etcd import EtcdScan
from ..._model.finding import Finding, NotApplicable, Severity
from ..._model.history import retired_keys, with_retirements
from ..._model.run import Run
from ..._model.snapshot.evidence import Evidence
from .common import MIGRATE, encryption_check, intent_of, planned_members


def _writers(config: Config | None) -> list[Key]:
    return unique(map(config.writer, config.patterns)) if config else []


def _in_use(host: str, key: Key, evidence: str) -> Finding:
    return Finding(
        Severity.WARNING,
        host,
        f"The API server's file writes with {key}, which was retired and may have leaked.",
        [evidence],
        f"Run {MIGRATE}: it moves the data to another key.",
    )


def _brought_back(cluster: Cluster, run: Run, host: str, planned: PlannedServer, key: Key, evidence: str) -> Finding:
    census, intent, token = cluster.etcd_scan, intent_of(cluster, run, host), planned.token
    # The run may be the one that rebuilds a control plane over an old etcd, which needs this key.
    is_needless = isinstance(census, EtcdScan) and all(h.key.fingerprint != key.fingerprint for h in census.groups)
    if token and intent and intent.token_overrides:
        fix = "Leave kube_encrypt_token out of the extra vars."
    elif token and not cluster.installed:
        fix = f"Unless etcd has data under that key, remove {token.source}: Kubespray then makes a new one."
    elif token and not token.in_file:
        fix = f"Remove kube_encrypt_token from the inventory, and run {MIGRATE} first."
    else:
        fix = f"Run {MIGRATE} first: it gives every member, and the credentials file, a key that was not retired."
    return Finding(
        Severity.ERROR if is_needless else Severity.WARNING,
        host,
        f"After this run, the API server would write with {key}, which was retired and may have leaked.",
        [evidence, f"{token.source} holds it" if token else "the run takes it from a file on a control-plane host"],
        fix,
    )


def _last_holders(cluster: Cluster, run: Run) -> Iterator[Finding]:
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


@encryption_check(
    "encryption.retired_key",
    "No member writes with a key that a migration retired.",
    needs=[Part.PREDICTED_ENCRYPTION],
    uses=[Part.ETCD_SCAN],
)
def retired_key(cluster: Cluster, run: Run) -> Results:
    if Evidence.MIGRATION_HISTORY in cluster.lacks:
        raise NotApplicable("the snapshot lacks the migrations' history; save a new one")
    if cluster.is_openshift:
        raise NotApplicable("no migration runs on OpenShift 3")
    yield from unknowns(*(member.history for member in cluster.readable))
    retired = retired_keys(with_retirements(merged_history(cluster.readable), run.key_retirements()))
    present = present_configs(cluster, run)
    for host, planned in planned_members(cluster, run):
        for key in (key for key in _writers(planned.config) if key.fingerprint in retired):
            evidence = f"the migration {retired[key.fingerprint]} retired it"
            if key.fingerprint in {writer.fingerprint for writer in _writers(present.get(host))}:
                yield _in_use(host, key, evidence)
            else:
                yield _brought_back(cluster, run, host, planned, key, evidence)
    yield from _last_holders(cluster, run)
