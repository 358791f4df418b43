"""Resource names as an encryption configuration writes them, and the folders of etcd that hold them."""

from __future__ import annotations

# Built-in resources are stored without their group, and the API may be down when we need to know it.
_BUILT_IN = {
    "admissionregistration.k8s.io": (
        "mutatingadmissionpolicies mutatingadmissionpolicybindings mutatingwebhookconfigurations "
        "validatingadmissionpolicies validatingadmissionpolicybindings validatingwebhookconfigurations"
    ),
    "apps": "controllerrevisions daemonsets deployments replicasets statefulsets",
    "autoscaling": "horizontalpodautoscalers",
    "batch": "cronjobs jobs",
    "certificates.k8s.io": "certificatesigningrequests clustertrustbundles podcertificaterequests",
    "coordination.k8s.io": "leasecandidates leases",
    "discovery.k8s.io": "endpointslices",
    "flowcontrol.apiserver.k8s.io": "flowschemas prioritylevelconfigurations",
    "internal.apiserver.k8s.io": "storageversions",
    "networking.k8s.io": "clustercidrs ingressclasses ipaddresses networkpolicies servicecidrs",
    "node.k8s.io": "runtimeclasses",
    "policy": "poddisruptionbudgets",
    "rbac.authorization.k8s.io": "clusterrolebindings clusterroles rolebindings roles",
    "resource.k8s.io": (
        "deviceclasses devicetaintrules podschedulingcontexts resourceclaimparameters resourceclaims "
        "resourceclaimtemplates resourceclasses resourceclassparameters resourceslices"
    ),
    "scheduling.k8s.io": "podgroups priorityclasses workloads",
    "storage.k8s.io": (
        "csidrivers csinodes csistoragecapacities storageclasses volumeattachments volumeattributesclasses"
    ),
    "storagemigration.k8s.io": "storageversionmigrations",
}
_RESOURCE_IN_FOLDER = {
    **{name: f"{name}.{group}" for group, names in _BUILT_IN.items() for name in names.split()},
    "controllers": "replicationcontrollers",
    "ingress": "ingresses.networking.k8s.io",
    "masterleases": "apiserveripinfo",
    "minions": "nodes",
    "peerserverleases": "peerapiserverleases",
    "podsecuritypolicy": "podsecuritypolicies.policy",
    "ranges/secondaryserviceips": "serviceipallocations",
    "ranges/serviceips": "serviceipallocations",
    "ranges/servicenodeports": "servicenodeportallocations",
    "services/endpoints": "endpoints",
    "services/specs": "services",
}
_CORE = (
    "configmaps endpoints events limitranges namespaces nodes persistentvolumeclaims persistentvolumes pods "
    "podtemplates replicationcontrollers resourcequotas secrets serviceaccounts services"
)
# The API server's own records. Only a wildcard covers them, and only the server can write them again.
WITHOUT_API = frozenset(
    {"apiserveripinfo", "peerapiserverleases", "serviceipallocations", "servicenodeportallocations"}
)
# These groups serve objects that are stored under another group's name.
ALIAS_GROUPS = ("events.k8s.io", "extensions")
BUILT_IN_RESOURCES = frozenset(
    {
        *_CORE.split(),
        *_RESOURCE_IN_FOLDER.values(),
        "apiservices.apiregistration.k8s.io",
        "customresourcedefinitions.apiextensions.k8s.io",
    }
)


def group_of(resource: str) -> str:
    return resource.partition(".")[2]


def is_wildcard(pattern: str) -> bool:
    return pattern.startswith("*.")


def is_custom(resource: str) -> bool:
    """Tell whether it is a custom resource. CRDs and APIServices count, since they gained encryption with those."""
    return "." in group_of(resource) and resource not in _RESOURCE_IN_FOLDER.values()


def normalised(pattern: str) -> str:
    """Drop the dot of an empty group: to the API server, `secrets.` is `secrets`."""
    return pattern[:-1] if pattern.endswith(".") and pattern.count(".") == 1 and pattern != "*." else pattern


def resource_in(folder: str) -> str:
    group, slash, name = folder.partition("/")
    return _RESOURCE_IN_FOLDER.get(folder) or (f"{name}.{group}" if slash else folder)


def folder_of(resource: str) -> str:
    name, _dot, group = resource.partition(".")
    known = (folder for folder, stored in _RESOURCE_IN_FOLDER.items() if stored == resource)
    return next(known, f"{group}/{name}" if group else name)
