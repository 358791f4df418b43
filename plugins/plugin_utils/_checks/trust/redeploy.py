"""What openshift-ansible's certificate plays stop at, or leave behind."""

from __future__ import annotations

from collections.abc import Iterator

from ..._analysis.trust.graph import Graph
from ..._analysis.trust.trust import CA, CA_BUNDLE, CA_KEY, Redeploy, Trust, trust_of
from ..._base.errors import Unknown
from ..._kube.openshift import MASTER_CONFIG
from ..._kube.x509.certificates import day
from ..._kube.x509.chains import Flaw
from ..._model.check import PREFLIGHT, Results
from ..._model.cluster import Cluster
from ..._model.finding import Finding, NotApplicable, Severity
from ..._model.run import Run
from ..._model.trust import CLUSTER, BundlePurpose
from .common import DAY, REPAIR, Fault, failing_links, gaps, renews_secret, report_faults, trust_check


def _installer_expiry_check(trust: Trust, days: float) -> Results:
    for host in (host for host in trust.now.hosts.values() if host.name != CLUSTER):
        paths = [pair.certificate for pair in host.all_pairs if not (pair.rotates or pair.dormant)]
        leaves = {path: leaf for path in paths if (leaf := host.pem(path).leaf)}
        due = [(leaf.not_after, path) for path, leaf in leaves.items() if leaf.not_after < host.clock + days * DAY]
        if due:
            # Only a warning: this is the run that renews them.
            yield Finding(
                Severity.WARNING,
                host.name,
                f"This release stops at any certificate that expires within {days:g} days, before it renews them.",
                [f"{min(due)[1]} is valid until {day(min(due)[0])[:10]}"],
                "Give this run:\n  -e openshift_certificate_expiry_fail_on_warn=false",
            )


@trust_check("trust.redeploy_stops", "openshift-ansible's certificate plays can finish.", stages=PREFLIGHT)
def redeploy_stops(cluster: Cluster, run: Run) -> Results:
    trust = trust_of(cluster, run)
    if not run.operation.name.startswith("redeploy_"):
        raise NotApplicable("the run redeploys no certificates")
    if cluster.has_no_api_server:
        for master in cluster.control_plane:
            message = "No master has a configuration, so there are no certificates to redeploy."
            fix = "Check that this is the right inventory, and the right belay_root if you set one."
            yield Finding(Severity.ERROR, master, message, [f"{MASTER_CONFIG} does not exist"], fix)
    yield from gaps(trust.now)
    if trust.installer_window is not None:
        yield from _installer_expiry_check(trust, trust.installer_window)
    if trust.redeploy is None or run.operation.name == "redeploy_ca":
        return
    first = trust.now.masters[0]
    for path in (path for path in (CA, CA_KEY, CA_BUNDLE) if first.pem(path).absent):
        message = f"{path} is missing, so the play would create a CA that nothing trusts."
        fix = "Restore it from another master."
        yield Finding(Severity.ERROR, first.name, message, ["this is the first master"], fix)
    if trust.redeploy.can("refuses_unfinished_roll") and not trust.redeploy.finishes_roll:
        message = "The play will refuse to start, because it takes a CA roll to be unfinished."
        fix = "Give this run:\n  -e openshift_redeploy_openshift_ca=true"
        for host in trust.now.masters:
            if (client_ca := host.bundles.get(BundlePurpose.API_CLIENTS)) != CA:
                yield Finding(Severity.ERROR, host.name, message, [f"servingInfo.clientCA is {client_ca}"], fix)


def _signer_fix(plan: Redeploy) -> str:
    if not plan.finishes_roll:
        keep = f"use openshift-ansible {plan.first_with('keeps_service_signer')} or later"
    elif plan.can("can_keep_service_signer_in_a_roll"):
        keep = "set openshift_redeploy_service_signer=false"
    else:
        newer = plan.first_with("can_keep_service_signer_in_a_roll")
        keep = f"use openshift-ansible {newer} or later with openshift_redeploy_service_signer=false"
    return f"To keep the signer, {keep}. Otherwise waive this, and run {REPAIR} afterwards."


@trust_check("trust.serving_secret", "OpenShift's serving Secrets come from the current service signer.")
def serving_secret(cluster: Cluster, run: Run) -> Results:
    trust = trust_of(cluster, run)
    if not cluster.is_openshift:
        raise NotApplicable("only OpenShift has a service signer")

    def faults(graph: Graph) -> Iterator[Fault]:
        plan = trust.redeploy if graph is not trust.now else None
        for link, _verdict, _others in failing_links(graph, Flaw.AUTHORITY, lambda link: link.presenter == CLUSTER):
            name = link.pair.certificate.rpartition(" ")[2]
            if plan is None or not renews_secret(trust, link.pair.certificate):
                yield Fault(
                    name,
                    name,
                    "this Secret is from an earlier service signer, so its clients refuse it, as with a 502",
                    [f"{link.bundle} holds {graph.hosts[link.verifier].pem(link.bundle)}"],
                    _signer_fix(plan) if plan else f"Run {REPAIR}.",
                    minor=plan is not None and run.operation.name == "redeploy_ca",
                )

    yield from report_faults(cluster, run, faults)
    yield from (Unknown(gap.reason, "API") for gap in trust.now.gaps if gap.subject == CLUSTER)
