from __future__ import annotations

from collections.abc import Iterator

from ..._analysis.trust.graph import Graph, serving_pair
from ..._base.errors import Unknown
from ..._base.text import listed, pasted
from ..._kube.x509.chains import Flaw, covers
from ..._model.check import Finding, check
from ..._model.trust import CertificateRole
from ...snapshot.snapshot import Snapshot
from ...trust.section import TRUST
from .common import Fault, judged, trust_of


def _fix(snapshot: Snapshot, role: CertificateRole, name: str) -> str:
    if role is not CertificateRole.API:
        return f"Issue the certificate again with {name} among its names."
    if snapshot.operation.installer == "openshift3":
        return "Name it in openshift_master_cluster_hostname, and run playbooks/redeploy-certificates.yml."
    if snapshot.operation.installer == "kubespray":
        setting = pasted({"supplementary_addresses_in_ssl_keys": [name]})
        return f"Run cluster.yml, which issues it again unless the CA is external. Add to this list:\n{setting}"
    return (
        f"Add {name} to apiServer.certSANs in kubeadm's configuration, move apiserver.crt and its key away, and run "
        "`kubeadm init phase certs apiserver` with that configuration."
    )


@check(
    "trust.name_missing", "Each server's certificate has the names that it is, or will be, called by.", needs=[TRUST]
)
def name_missing(snapshot: Snapshot) -> Iterator[Finding | Unknown]:
    def faults(graph: Graph) -> Iterator[Fault]:
        # By host, pair and name: who calls it so, and whether that is only a risk.
        lacking = {}
        for host in graph.masters:
            for name in trust_of(snapshot).names:
                pair = serving_pair(host, name)
                leaf = host.pem(pair.certificate).leaf if pair else None
                if pair and leaf and not covers(leaf, name, graph.openshift):
                    lacking[host.name, pair, name] = ("the inventory gives it", snapshot.operation.name != "verify")
        for link, verdict in sorted(graph.verdicts.items(), key=lambda item: not item[0].dormant):
            if Flaw.NAME in verdict.flaws:
                lacking[link.presenter, link.pair, link.name] = (f"{link.judged_by} calls it so", link.dormant)
        for (presenter, pair, name), (why, minor) in lacking.items():
            sans = graph.hosts[presenter].pem(pair.certificate).certificates[0].sans or ()
            evidence = [why, f"{pair.certificate} is for {listed(sans) or 'no name'}"]
            text = f"the certificate of {pair.role.value} is not valid for {name}"
            yield Fault(presenter, (pair.certificate, name), text, evidence, _fix(snapshot, pair.role, name), minor)

    return judged(snapshot, faults)
