from __future__ import annotations

from ..._analysis.encryption.losses import present_configs
from ..._analysis.encryption.resources import listed_resources, needs_discovery, resources_in_etcd
from ..._base.errors import Unknown, unknowns
from ..._kube.encryption.config import Config, Entry
from ..._kube.encryption.resource_names import UnmatchedName, unmatched_names
from ..._kube.encryption.resources import normalised
from ..._model.check import Results
from ..._model.cluster import Cluster, Part
from ..._model.finding import Finding, NotApplicable, Severity
from ..._model.run import Run
from ..._model.snapshot.evidence import Evidence
from .common import MIGRATE, changes_control_plane, encryption_check, intent_of


def _severity(cluster: Cluster, run: Run, name: UnmatchedName, listed: list[str], is_live: bool) -> Severity:
    if not name.is_mistake:
        return Severity.INFO
    if name.meant is None or Config((Entry(tuple(listed), ()),)).pattern_for(name.meant):
        return Severity.WARNING
    # A mistake that the cluster already lives with does not stop an upgrade.
    is_introduced = changes_control_plane(cluster, run) and not is_live
    return Severity.ERROR if is_introduced or run.operation.name == "verify" else Severity.WARNING


def _finding(cluster: Cluster, run: Run, host: str, name: UnmatchedName, listed: list[str], is_live: bool) -> Finding:
    intent = intent_of(cluster, run, host)
    evidence = ["the API server's file lists it"] if is_live else []
    correction = f"Write {name.meant} in its place" if name.meant else "Leave it out"
    if intent and intent.enabled and name.name in map(normalised, intent.resources):
        evidence.append(intent.evidence["kube_encryption_resources"])
        fix = f"{correction} in kube_encryption_resources" + (f", and run {MIGRATE}." if is_live else ".")
    elif intent and intent.enabled:
        fix = f"Run {MIGRATE}: it gives the file the names in kube_encryption_resources."
    else:
        fix = f"Run {MIGRATE} with the file's list in belay_encryption_resources. {correction} there."
    if not name.is_mistake:
        fix = "If you expected it to exist, compare the name with `kubectl api-resources -o name`."
    return Finding(_severity(cluster, run, name, listed, is_live), host, str(name), evidence, fix)


@encryption_check(
    "encryption.resource_unknown",
    "Every name among the resources to encrypt matches a resource.",
    needs=[Part.PREDICTED_ENCRYPTION],
    uses=[Part.RESOURCES, Part.ETCD_SCAN],
)
def resource_unknown(cluster: Cluster, run: Run) -> Results:
    if Evidence.SERVED_RESOURCES in cluster.lacks:
        raise NotApplicable("the snapshot lacks the API's resources; save a new one")
    if cluster.is_openshift:
        raise NotApplicable("OpenShift 3's resources are not modelled")
    discovery = cluster.resources if needs_discovery(cluster, run) and not cluster.is_first_install else None
    yield from unknowns(discovery)
    stored, present = resources_in_etcd(cluster, run), present_configs(cluster, run)
    for host, listed in listed_resources(cluster, run).items():
        for name in unmatched_names(listed, None if isinstance(discovery, Unknown) else discovery, stored):
            if name.is_mistake or not isinstance(discovery, Unknown):
                yield _finding(cluster, run, host, name, listed, name.name in present.get(host, Config()).patterns)
