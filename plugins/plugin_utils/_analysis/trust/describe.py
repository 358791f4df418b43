"""The graph as plain data, for trust_info, the snapshot and the report."""

from __future__ import annotations

from typing import Any

from ..._kube.x509.certificates import rfc3339
from .graph import Graph


def describe_certificates(graph: Graph) -> list[dict[str, Any]]:
    found = []
    for host in graph.hosts.values():
        paths = [it.certificate for it in host.all_pairs if not it.self_made]
        paths += [*host.bundles.values(), *(it.authorities for it in host.kubeconfigs if it.authorities)]
        found += [
            {
                "host": host.name,
                "path": path,
                "subject": it.subject,
                "issuer": it.issuer,
                "fingerprint": it.fingerprint,
                "is_ca": it.can_sign,
                "sans": list(it.sans or ()),
                "not_before": rfc3339(it.not_before),
                "not_after": rfc3339(it.not_after),
                "days_left": int((it.not_after - host.clock) // 86400),
            }
            for path in dict.fromkeys(paths)
            for it in host.pem(path).certificates
        ]
    return found


def describe_links(graph: Graph) -> list[dict[str, Any]]:
    return [
        {
            "presenter": link.presenter,
            "certificate": link.pair.certificate,
            "usage": link.usage,
            "name": link.name or None,
            "judge": link.judge,
            "bundle": link.bundle,
            "trusted": not verdict.flaws,
            "flaws": sorted(flaw.value for flaw in verdict.flaws),
        }
        for link, verdict in graph.verdicts.items()
    ]
