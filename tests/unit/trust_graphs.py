"""Graphs read from laid-out hosts by the real host code, without Ansible in between."""

import json

from plugins.module_utils._portable.certificates import read_trust
from plugins.module_utils._portable.host import Host
from plugins.module_utils._portable.pem import public_view
from plugins.plugin_utils._model.check import select
from plugins.plugin_utils._model.encryption import PredictedEncryption
from plugins.plugin_utils._model.operation import Operation
from plugins.plugin_utils._observe.certificate_layouts import KubeadmLayout, OpenShiftLayout
from plugins.plugin_utils._observe.certificates import read_hosts
from plugins.plugin_utils._report.report import judge
from plugins.plugin_utils.snapshot.snapshot import Snapshot
from plugins.plugin_utils.trust.section import TRUST, Trust, graph_of
from tests.lab import layouts


def read(cluster, clocks=None, replies=None, kubelet=()):
    """`clocks` has the seconds by which hosts are ahead, and `replies` collects all that left them."""

    def answer(name, request):
        wanted = json.loads(json.dumps(request.wire["arguments"]["wanted"]))
        reply = read_trust(Host(None, {"root": str(cluster.hosts[name].folder)}), wanted)
        (replies if replies is not None else []).append((name, json.dumps(reply)))
        return {**reply, "kubelet": list(kubelet), "clock": reply["clock"] + (clocks or {}).get(name, 0)}

    openshift = isinstance(cluster, layouts.OpenShift)
    layout = OpenShiftLayout() if openshift else KubeadmLayout()
    usual = dict.fromkeys(cluster.hosts, layout.usual(master=False))
    hosts = read_hosts(
        lambda asked: {n: [answer(n, it) for it in batch] for n, batch in asked.items()}, usual, layout.describe
    )
    return graph_of(hosts, openshift)


def serving_secret(name, pair):
    namespace, _slash, name = name.partition("/")
    return {
        "namespace": namespace,
        "name": name,
        "tls.crt": public_view(pair.certificate_pem),
        "tls.key": public_view(pair.key_pem),
    }


def report(now, after=None, operation="cluster", **plan):
    """Without trust.not_served: no server runs."""
    installer = "openshift3" if now.openshift else "kubeadm"
    run = operation if isinstance(operation, Operation) else Operation(installer, operation)
    plan.setdefault("first_member", next((it.name for it in now.masters), ""))
    snapshot = Snapshot(run, {}, PredictedEncryption(()), sections={TRUST.name: Trust(now, after or now, **plan)})
    return judge(snapshot, [it for it in select(["trust.*"], "preflight") if it.id != "trust.not_served"])


def found(report):
    assert not [outcome for outcome in report.outcomes if outcome.status == "unknown"], report.outcomes
    return {(it.id.removeprefix("trust."), it.finding.severity.value, it.finding.subject) for it in report.findings}


def text_of(report):
    return " ".join(f"{it.finding.message} {' '.join(it.finding.evidence)} {it.finding.fix}" for it in report.findings)
