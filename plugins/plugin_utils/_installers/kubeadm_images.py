"""The images that kubeadm, the kubelets and their runtimes pull in an install, an upgrade or a join."""

from __future__ import annotations

from collections.abc import Iterable

from .._base.errors import NOT_READ, Unknown, attempted, known
from .._base.text import listed
from .._kube.kubeadm_config import KUBE_PROXY, PROGRAMS, KubeadmConfig, StoredImages
from .._kube.releases import host_fact
from .._model.cluster import LACKING
from .._model.finding import NotApplicable
from .._model.machine import Machine, Software
from .._model.operation import JOINING
from .._model.run import Run, node_names
from .._model.traffic import Fetch, FetchKind

_MAY_BE_BROUGHT = "your playbook may bring the image, or change where it comes from"
_DAEMON_SET = f"kube-system/{KUBE_PROXY}"
# By the name that a Node gives its runtime.
_DAEMONS = {"containerd": "containerd", "cri-o": "crio", "docker": "docker"}


class KubeadmImages:
    def __init__(self, run: Run, nodes: Iterable[str], exact_target: str) -> None:
        """`exact_target` is belay_kube_version, if that names a patch."""
        self._run, self._nodes, self._exact_target = run, list(nodes), exact_target
        self._is_upgrade = run.operation.name == "upgrade"

    def _stored(self) -> tuple[StoredImages, str]:
        """Return where the images come from, and the tag of those of Kubernetes."""
        cluster, stored = self._run.cluster, self._run.cluster.kubeadm_config
        if cluster.is_first_install:
            raise NotApplicable("before a first install, only your playbook knows their repository")
        if not (self._is_upgrade or self._run.operation.name in JOINING):
            raise NotApplicable("the run is neither an upgrade nor a join")
        if self._is_upgrade and not self._exact_target:
            raise NotApplicable("belay_kube_version does not name the target with its patch")
        if stored is None:
            raise NotApplicable("the cluster has no ConfigMap kube-system/kubeadm-config")
        if isinstance(stored, KubeadmConfig) and stored.images in (NOT_READ, Unknown(LACKING)):
            raise NotApplicable("the snapshot does not have their repository. Save a new one")
        version = self._exact_target if self._is_upgrade else known(known(stored).kubernetes_version)
        if not version:
            raise NotApplicable("the ConfigMap kube-system/kubeadm-config has no kubernetesVersion")
        return known(known(stored).images), f"v{version.lstrip('vV').replace('+', '_')}"

    def _has_joined(self, host: str) -> bool:
        read = self._run.cluster.read_hosts.get(host)
        return bool(read and read.kubelet.joined)

    def _lacks_runtime(self, host: str) -> bool:
        """The mirrors and the proxy come with the runtime, so a probe before that would go another way."""
        machines = self._run.cluster.machines
        machine = None if isinstance(machines, Unknown) else machines.get(host)
        if self._has_joined(host) or not (isinstance(machine, Machine) and isinstance(machine.software, Software)):
            return False
        return not any(machine.software.has_unit(runtime["unit"]) for runtime in host_fact("runtimes").values())

    @property
    def _pulling(self) -> list[str]:
        return [host for host in self._nodes if self._has_joined(host) == self._is_upgrade]

    def _running_proxy(self) -> list[str]:
        """Return the image of kube-proxy's DaemonSet. A network plugin may have taken its place."""
        daemons = self._run.cluster.workloads_of("DaemonSet")
        return [image for one in daemons if one.full_name == _DAEMON_SET for image in one.images[:1]]

    def _sandbox(self, host: str) -> Fetch | None:
        """containerd starts each pod from the image in its own settings, whichever repository kubeadm is given."""
        needs = self._run.needs.get(host)
        if needs is None or not (needs.joins and needs.uses_own_containerd):
            return None
        containerd = known(needs.machine.software).containerd
        if not containerd.sandbox_image:
            return None
        arguments = {"tool": "crictl", "daemon": "containerd", "image": containerd.sandbox_image}
        place = f"containerd for every pod's sandbox, as {containerd.config} says"
        return Fetch(FetchKind.IMAGE, containerd.sandbox_image, arguments, place=place, doubt=_MAY_BE_BROUGHT)

    def _sandboxes(self) -> dict[str, Fetch]:
        found = {host: attempted(self._sandbox, host) for host in self._nodes}
        return {host: fetch for host, fetch in found.items() if isinstance(fetch, Fetch)}

    def fetches(self) -> dict[str, list[Fetch]]:
        sandboxes = self._sandboxes()
        try:
            found = self._of_kubeadm()
        except NotApplicable:
            if not sandboxes:
                raise
            found = {}
        return {**found, **{host: [*found.get(host, ()), fetch] for host, fetch in sandboxes.items()}}

    def _of_kubeadm(self) -> dict[str, list[Fetch]]:
        (stored, tag), cluster = self._stored(), self._run.cluster
        proxy = [f"{stored.repository}/{KUBE_PROXY}:{tag}"] if stored.has_proxy else []
        of_control_plane = [*(f"{stored.repository}/{name}:{tag}" for name in PROGRAMS), *proxy, *stored.pinned]
        running = self._running_proxy()
        of_workers = proxy if self._is_upgrade and running else running
        hosts = [host for host in self._pulling if not self._lacks_runtime(host)]
        names, found = node_names(filter(self._has_joined, hosts), cluster, self._run), {}
        for host in hosts:
            runtime = known(cluster.nodes)[names[host]].runtime_name if host in names else ""
            shared = {"tool": "crictl", "daemon": _DAEMONS.get(runtime, "")}
            images = of_control_plane if host in self._run.control_plane else of_workers
            found[host] = [
                Fetch(FetchKind.IMAGE, one, {**shared, "image": one}, doubt=_MAY_BE_BROUGHT) for one in images
            ]
        return found

    def left_out(self) -> str:
        try:
            stored, _tag = self._stored()
        except NotApplicable as reason:
            images = "all images but containerd's for sandboxes" if self._sandboxes() else "all images"
            return f"the files and packages that your playbook fetches, and {images}: {reason}"
        usual = [name for name in ("etcd", "coredns", "pause") if not any(f"/{name}:" in one for one in stored.pinned)]
        text = f"the files and packages that your playbook fetches, and the images of {listed(usual)}"
        bare = [host for host in self._pulling if self._lacks_runtime(host)]
        return f"{text}. Nor any image on {listed(bare)}, where there is no runtime yet" if bare else text
