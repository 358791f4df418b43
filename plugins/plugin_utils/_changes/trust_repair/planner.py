"""What one node needs, from the graph alone."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from ....module_utils._portable.paths import UNFINISHED_NODE
from ..._analysis.trust.graph import Graph, Link, doubts, issued_by
from ..._analysis.trust.trust import CA, CA_BUNDLE, CA_KEY, CLIENT_BUNDLE, Redeploy, signer_of
from ..._base.errors import Refusal
from ..._base.text import unique
from ..._kube.openshift import MASTER, words
from ..._kube.x509.certificates import CLIENT, SERVER, Pem
from ..._kube.x509.chains import Flaw, verify
from ..._model.trust import BundlePurpose, CertificateRole, HostTrust, KeyPair, Kubeconfig, KubeletCredentials

ADMIN = f"{MASTER}/admin.kubeconfig"


@dataclass
class NodeRepair:
    host: HostTrust
    kubelet: KubeletCredentials
    causes: list[str] = field(default_factory=list)
    # What the node is to trust the API servers by, and the kubeconfigs that get it.
    authorities: str = ""
    embed: list[str] = field(default_factory=list)
    write: dict[str, str] = field(default_factory=dict)
    # By destination, the file of the same host that takes its place.
    copy: dict[str, str] = field(default_factory=dict)
    remove: list[str] = field(default_factory=list)
    # Those that the kubelet must make again, with the ones that an interrupted repair removed.
    awaited: list[str] = field(default_factory=list)
    # The API's address for a new bootstrap kubeconfig. Empty if it needs none.
    bootstrap_from: str = ""
    restarts: bool = False

    @property
    def steps(self) -> list[str]:
        steps = [f"copy {source} to {path}" for path, source in self.copy.items()]
        steps += [f"refresh the CAs in {path}" for path in [*self.embed, *self.write]]
        if self.bootstrap_from:
            steps.append(f"write {self.kubelet.bootstrap}")
        steps += [f"remove {path}" for path in self.remove]
        if self.restarts:
            steps.append("restart the kubelet, approve its verified requests, and wait until it is Ready")
        return steps


def graphs_for(now: Graph) -> list[Graph]:
    """Return the graphs that a node must work in: now and, on OpenShift, after the redeploy drops retired CAs."""
    whole = now.openshift and all(not now.masters[0].pem(path).absent for path in (CA, CA_KEY, CA_BUNDLE))
    return [now, Redeploy().after_certificates(now)] if whole else [now]


class NodePlanner:
    def __init__(self, graphs: Sequence[Graph], name: str) -> None:
        self._graphs, self._now, self._host = graphs, graphs[0], graphs[0].hosts[name]

    def _failing(self, only_now: bool = False) -> Iterator[tuple[Link, dict[Flaw, bool]]]:
        """Yield each failing link, with its flaws: whether the leaf has it, and not a CA or the bundle."""
        for graph in self._graphs[:1] if only_now else self._graphs:
            for link in graph.links_of(graph.hosts[self._host.name]):
                if (verdict := graph.verdict(link)) and verdict.flaws:
                    yield link, {flaw: culprit is verdict.chain[0] for flaw, culprit in verdict.flaws.items()}

    def _bad_bundle(self, path: str | None) -> str:
        if path is None:
            return ""
        pem = self._host.pem(path)
        if not pem.leaf:
            return f"{path} {pem.problem or 'holds no certificate'}"
        for link, flaws in self._failing():
            if (link.verifier, link.bundle) == (self._host.name, path):
                if Flaw.AUTHORITY in flaws:
                    return f"{path} lacks the CA of {link.pair.role.value}"
                if flaws.get(Flaw.TIME) is False:
                    return f"the CA in {path} has expired"
        return ""

    def _bad_pair(self, pair: KeyPair | None, only_now: bool = False) -> str:
        if pair is None:
            return ""
        host, leaf = self._host, self._host.pem(pair.certificate).leaf
        if not leaf or not host.pem(pair.key).keys or host.has_wrong_key(pair):
            return f"{pair.certificate} is not a certificate with its key"
        if leaf.not_after < self._now.masters[0].clock:  # Not by the node's own clock, which may be what is wrong.
            return f"{pair.certificate} has expired"
        for link, flaws in self._failing(only_now):
            if (link.presenter, link.pair) == (host.name, pair):
                if Flaw.AUTHORITY in flaws or flaws.get(Flaw.TIME) is False:
                    return f"{pair.certificate} is from a retired CA"
                if Flaw.USAGE in flaws:
                    return f"{pair.certificate} may not be used by a {link.usage}"
        return ""

    def _bundle_for(self, role: CertificateRole, usage: str, candidates: Sequence[Pem]) -> str:
        """Return the first bundle that accepts this certificate of every API server. Bundles are never joined."""
        presented = [
            (master.pem(pair.certificate).certificates, master.clock)
            for graph in self._graphs
            for master in graph.masters
            if (pair := master.pair(role))
        ]
        for pem in candidates:
            verdicts = (
                verify(chain, pem.certificates, usage, clock, "", self._now.openshift)
                for chain, clock in presented
                if chain
            )
            if pem.leaf and not any(verdict.flaws for verdict in verdicts):
                return pem.text
        raise Refusal(
            f"No bundle of the control plane accepts {role.value} on all members, so no change to {self._host.name} "
            "can help. Mend the control plane first: belay.k8s.verify says how."
        )

    def _server_bundles(self) -> list[Pem]:
        masters = self._now.masters
        purposes = (BundlePurpose.PODS, BundlePurpose.API_CLIENTS)
        own = [master.bundles.get(purpose) for master in masters for purpose in purposes]
        admins = [master.pem(admin.authorities) for master in masters for admin in master.kubeconfigs[:1]]
        return [*(master.pem(path) for path in (CA_BUNDLE, *own) for master in masters), *admins]

    def _client_bundles(self) -> list[Pem]:
        """Return the bundles for clients. One for servers may hold a public CA, whose customers would be admitted."""
        masters = self._now.masters
        own = [master.pem(master.bundles.get(BundlePurpose.API_CLIENTS)) for master in masters]
        return [*(master.pem(path) for path in (CA, CLIENT_BUNDLE) for master in masters), *own]

    def _require_signer(self, purpose: BundlePurpose = BundlePurpose.API_CLIENTS, usage: str = CLIENT) -> None:
        now = self._now
        signers = [signer for master in now.masters if (signer := signer_of(master))]
        verifiers = [master for master in now.masters if purpose in master.bundles]
        bundles = [(master.pem(master.bundles[purpose]).certificates, master.clock) for master in verifiers]
        pairs = [(master, master.pair(CertificateRole.SIGNER)) for master in now.masters]
        if not signers and all(BundlePurpose.PODS in master.bundles for master in now.masters):
            why = "the CA's key is on no member"
        elif unfit := [master.name for master, pair in pairs if pair and master.has_wrong_key(pair)]:
            why = f"{unfit[0]} cannot sign, since its key is not its CA's"
        elif any(
            verify([issued_by(signer, clock)], roots, usage, clock, "", now.openshift).flaws
            for signer in signers
            for roots, clock in bundles
        ):
            why = "an API server would refuse what the signer issues"
        else:
            return
        raise Refusal(f"{self._host.name} needs a new certificate, but {why}. Nothing was changed on it.")

    def _server(self, kubelet: KubeletCredentials) -> str:
        found = [self._host.kubeconfig(path) for path in (kubelet.kubeconfig, kubelet.bootstrap)]
        if not self._host.is_master:
            workers = [host for host in self._now.hosts.values() if not host.is_master]
            found += [worker.kubeconfig(worker.kubelet.kubeconfig) for worker in workers if worker.kubelet]
        server = next((kubeconfig.server for kubeconfig in found if kubeconfig and kubeconfig.server), "")
        if not (server and kubelet.bootstrap):
            lacks = "--bootstrap-kubeconfig" if server else "a kubeconfig that names the API server"
            raise Refusal(f"{self._host.name} must bootstrap again, but its kubelet lacks {lacks}.")
        return server

    def _admin_is_retired(self) -> bool:
        """Tell whether the next redeploy drops the CA of admin.kubeconfig, so that no copy of it can outlast that."""
        admin, last = self._host.kubeconfig(ADMIN), self._graphs[-1].hosts[self._host.name]
        chain = self._host.pem(admin.pair.certificate).certificates if admin and admin.pair else ()
        roots = last.pem(last.bundles.get(BundlePurpose.API_CLIENTS)).certificates
        return bool(chain) and Flaw.AUTHORITY in verify(chain, roots, CLIENT, last.clock, "", True).flaws

    def _copy_admin(self, repair: NodeRepair, *paths: str) -> None:
        if cause := self._bad_credentials(self._host.kubeconfig(ADMIN), ADMIN):
            raise Refusal(
                f"{self._host.name} needs a copy of its admin.kubeconfig, but {cause}. Redeploy the certificates first."
            )
        repair.copy.update(dict.fromkeys(paths, ADMIN))

    def _bad_credentials(self, kubeconfig: Kubeconfig | None, path: str) -> str:
        if kubeconfig is None or self._host.pem(path).problem:
            return f"{path} {self._host.pem(path).problem}"
        return self._bad_pair(kubeconfig.pair, only_now=self._admin_is_retired())

    def _plan_client(self, repair: NodeRepair) -> None:
        host, kubelet = self._host, repair.kubelet
        own, bootstrap = host.kubeconfig(kubelet.kubeconfig), host.kubeconfig(kubelet.bootstrap)
        client = host.pair(CertificateRole.KUBELET_TO_API)
        if cause := self._bad_credentials(own, kubelet.kubeconfig) or self._bad_pair(client):
            self._require_signer()
            repair.causes.append(cause)
            repair.restarts = True
            repair.remove.append(kubelet.current("client"))
            repair.awaited += [path for path in repair.remove if path in host.files]
            if self._now.openshift and host.is_master:
                # As the installer does. With no kubeconfig, its kubelet could not start the API server after a reboot.
                self._copy_admin(repair, kubelet.kubeconfig, kubelet.bootstrap)
            else:
                # With the key of a request that is pending, it would wait on that one, which we do not approve.
                repair.remove += [kubelet.kubeconfig, f"{kubelet.cert_dir}/kubelet-client.key.tmp"]
                repair.awaited.append(kubelet.kubeconfig)
                repair.bootstrap_from = self._server(kubelet)
            return
        if (
            self._now.openshift
            and host.is_master
            and bootstrap
            and (cause := self._bad_credentials(bootstrap, bootstrap.path))
        ):
            repair.causes.append(cause)
            self._copy_admin(repair, bootstrap.path)
        elif self._now.openshift and bootstrap and (problem := host.pem(bootstrap.path).problem):
            repair.causes.append(f"{bootstrap.path} {problem}")
            repair.bootstrap_from, bootstrap = self._server(kubelet), None
        for kubeconfig in filter(None, (own, bootstrap)):
            if kubeconfig.path not in repair.copy and (cause := self._bad_bundle(kubeconfig.authorities)):
                repair.causes.append(cause)
                repair.embed.append(kubeconfig.path)
                repair.restarts |= kubeconfig is own

    def _is_shared(self, path: str) -> bool:
        """Tell whether the control plane uses this file too. One with the same content may be a link to it."""
        host = self._host
        used = [other for purpose, other in host.bundles.items() if purpose is not BundlePurpose.KUBELET_CLIENTS]
        used += [pair.certificate for pair in host.pairs if pair.role is CertificateRole.SIGNER]
        return host.is_master and any(other == path or host.pem(other) == host.pem(path) for other in used)

    def _plan_server(self, repair: NodeRepair) -> None:
        host = self._host
        path, serving = host.bundles.get(BundlePurpose.KUBELET_CLIENTS), host.pair(CertificateRole.KUBELET)
        if path and (cause := self._bad_bundle(path)):
            if self._is_shared(path):
                raise Refusal(f"On {host.name}, {cause}. The control plane uses it too, so it is left to you.")
            repair.causes.append(cause)
            repair.write[path] = self._bundle_for(CertificateRole.API_TO_KUBELET, CLIENT, self._client_bundles())
            repair.restarts = True
        if serving and serving.rotates and (cause := self._bad_pair(serving)):
            self._require_signer(BundlePurpose.KUBELETS, SERVER)
            repair.causes.append(cause)
            repair.remove.append(serving.certificate)
            repair.awaited.append(serving.certificate)
            repair.restarts = True

    def _removed_before(self, kubelet: KubeletCredentials) -> list[str]:
        noted = words(self._host.unfinished[UNFINISHED_NODE].get("removed"))
        paths = (kubelet.kubeconfig, kubelet.current("client"), kubelet.current("server"))
        return [path for path in paths if path in noted]

    def plan(self, resuming: bool = True, member: bool = False) -> NodeRepair | None:
        """Return the repair, or None if there is no broken node. A `member` is in the inventory's control plane."""
        host = self._host
        if unread := doubts(host):
            raise Refusal(f"{host.name} cannot be judged: {unread[0]}.")
        if host.kubelet is None:
            return None
        repair = NodeRepair(host, host.kubelet)
        self._plan_client(repair)
        self._plan_server(repair)
        if resuming and UNFINISHED_NODE in host.unfinished:
            repair.causes.append("an earlier repair was not seen to succeed")
            repair.restarts = True
            repair.awaited = unique([*repair.awaited, *self._removed_before(host.kubelet)])
        if repair.causes and member and not host.is_master:  # Its CA would be taken for a worker's copy.
            raise Refusal(f"On {host.name}, {repair.causes[0]}, but its API server's configuration cannot be read.")
        repair.embed += list(repair.copy)
        if repair.embed or repair.bootstrap_from:
            repair.authorities = self._bundle_for(CertificateRole.API, SERVER, self._server_bundles())
        return repair if repair.causes else None
