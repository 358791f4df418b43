"""What breaks when the API server refuses anonymous requests."""

from __future__ import annotations

from ..._base.errors import unknowns
from ..._kube.documents import mappings
from ..._kube.flags import GO_FALSE
from ..._kube.kubeadm_config import KubeadmConfig
from ..._kube.releases import first_version_with
from ..._kube.static_pod import APISERVER
from ..._model.check import Results, installer_steps, require_cluster, rests_on
from ..._model.cluster import Cluster, Part
from ..._model.finding import Finding, NotApplicable, Severity
from ..._model.host import ControlPlanePod
from ..._model.operation import JOINING
from ..._model.run import Run
from .common import error_if, hardening_check, setting

FLAG, VARIABLE, EXTRA = "anonymous-auth", "kube_api_anonymous_auth", "kube_kubeadm_apiserver_extra_args"
# An AuthenticationConfiguration may take the flag's place.
IN_FILE = "kube_apiserver_authentication_config_anonymous"
HEALTH_PATHS = ("/healthz", "/livez", "/readyz")
PROBES = "The API server will answer its own probes with 401, so the kubelet restarts it again and again."
HEALTH_ONLY = (
    f"From Kubernetes {first_version_with('anonymous_paths').series}, an AuthenticationConfiguration can allow "
    "anonymous requests to /livez, /readyz and /healthz alone."
)


def _turned_off_by(run: Run) -> str:
    """Return the variable that closes a path which is probed, if any does."""
    variables = run.variables
    if (extra := run.extra_api_server_flag(FLAG)) is not None:
        return EXTRA if extra in GO_FALSE else ""
    has_file = variables.value("kube_apiserver_use_authentication_config_file") and run.require_release()
    own = variables.mapping(IN_FILE) if has_file and run.fact("has_authentication_config") else {}
    paths = {condition.get("path") for condition in mappings(own.get("conditions"))}
    if paths and not paths.issuperset(HEALTH_PATHS):
        return IN_FILE
    if own and str(own.get("enabled", False)) not in GO_FALSE:
        return ""
    # By default the file follows the variable.
    if own and VARIABLE not in variables.inputs(IN_FILE):
        return IN_FILE
    return VARIABLE if str(variables.value(VARIABLE)) in GO_FALSE else ""


def _turned_off_in_inventory(run: Run) -> Finding:
    variable = _turned_off_by(run)
    if not variable:
        raise NotApplicable("anonymous requests stay on")
    evidence = [
        f"{variable} turns anonymous requests off",
        "the probes of the static pod, and Kubespray's wait for /healthz, carry no credentials",
    ]
    if not run.applies_configuration:
        evidence.append("this run leaves the static pods as they are; the next upgrade does not")
    if variable == IN_FILE:
        health = {"enabled": True, "conditions": [{"path": path} for path in HEALTH_PATHS]}
        fix = setting("Leave the health paths open, beside any others that you need", {IN_FILE: health})
        return Finding(error_if(run.applies_configuration), IN_FILE, PROBES, evidence, fix)
    values = {VARIABLE: True}
    advice = f"Remove {FLAG} from {EXTRA}, and set" if variable == EXTRA else "Set"
    if run.release is not None and run.fact("can_remove_anonymous_access"):
        values["remove_anonymous_access"] = True
        advice += " these, which leave only the health and version paths open"
    return Finding(error_if(run.applies_configuration), variable, PROBES, evidence, setting(advice, values))


@hardening_check(
    "hardening.anonymous_auth",
    "Neither a probe nor a join depends on anonymous requests that are turned off.",
    uses=[Part.HOSTS, Part.CONFIG_MAPS],
)
@rests_on(installer_steps)
def anonymous_auth(cluster: Cluster, run: Run) -> Results:
    if run.tasks_are_known:
        yield _turned_off_in_inventory(run)
        return
    require_cluster(cluster)
    pods = list(cluster.control_plane_pods())
    stored = cluster.kubeadm_config if run.operation.name == "upgrade" else None
    yield from (*cluster.unread, *unknowns(*pods, stored))
    servers = [own for own in pods if isinstance(own, ControlPlanePod) and own.program == APISERVER]
    servers = [server for server in servers if server.pod.flags.get(FLAG) in GO_FALSE]
    is_stored = isinstance(stored, KubeadmConfig) and stored.api_server.flags.get(FLAG) in GO_FALSE
    if is_stored:
        # A patch may replace the probes, and where the operator keeps patches is not known.
        mended = any(not server.pod.anonymous_probes for server in servers)
        evidence = [f"kubeadm-config has {FLAG}: false", "the upgrade writes HTTP probes, unless a patch replaces them"]
        fix = f"Remove {FLAG}. {HEALTH_ONLY}\n  kubectl -n kube-system edit configmap kubeadm-config"
        yield Finding(error_if(not mended), "kube-system/kubeadm-config", PROBES, evidence, fix)
    for host, _program, path, pod in servers:
        flag = f"{path} has --{FLAG}=false"
        if pod.anonymous_probes and not is_stored:
            evidence = [flag, f"these are HTTP requests without credentials: {', '.join(pod.anonymous_probes)}"]
            fix = f"Remove the flag. {HEALTH_ONLY}\n  sed -i '/--{FLAG}=/d' {path}"
            yield Finding(Severity.WARNING, host, PROBES, evidence, fix)
        elif run.operation.name in JOINING:
            yield Finding(
                Severity.INFO if run.operation.name == "cluster" else Severity.WARNING,
                host,
                "A node that joins with token discovery is refused, because it reads cluster-info without credentials.",
                [flag, "how your playbook joins its nodes cannot be seen"],
                "Join with a kubeconfig that holds the cluster's CA and a token, and then waive this finding:\n"
                "  kubeadm join --discovery-file /etc/kubernetes/discovery.conf",
            )
