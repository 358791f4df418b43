"""For each rule between values: settings that a program refuses, and nearly the same that it takes."""

from __future__ import annotations

from .mutations import SETTINGS, Case

HOOK = {
    "timeout": "3s",
    "subjectAccessReviewVersion": "v1",
    "matchConditionSubjectAccessReviewVersion": "v1",
    "failurePolicy": "Deny",
    "connectionInfo": {"type": "KubeConfigFile", "kubeConfigFile": "/opt/asked/kubeconfig"},
}
ISSUER, USER = {"url": "https://127.0.0.1:1", "audiences": ["a"]}, {"username": {"claim": "sub", "prefix": ""}}
STATIC, UNRESERVED = {"cpuManagerPolicy": "static"}, {"kubeReserved": {}, "systemReserved": {}}
BY_PRIORITY = {"shutdownGracePeriodByPodPriority": [{"priority": 0, "shutdownGracePeriodSeconds": 5}]}


def _networking(**ranges):
    return {"networking": {"serviceSubnet": "10.233.0.0/18", "podSubnet": "10.233.64.0/18", **ranges}}


def _rule(**more):
    return {"rules": [{"level": "None", **more}]}


# The name in settings.yml, and the keys that are replaced.
FILE_PAIRS = [
    ("kubelet", {"shutdownGracePeriod": "10s"}, {"shutdownGracePeriod": "20s"}),
    ("kubelet", {"shutdownGracePeriodCriticalPods": "1ms"}, {"shutdownGracePeriodCriticalPods": "1s"}),
    ("kubelet", BY_PRIORITY, {**BY_PRIORITY, "shutdownGracePeriod": "0s", "shutdownGracePeriodCriticalPods": "0s"}),
    ("kubelet", {"enforceNodeAllocatable": ["kube-reserved"]}, {"enforceNodeAllocatable": ["none"]}),
    ("kubelet", {"enforceNodeAllocatable": ["none", "pods"]}, {"enforceNodeAllocatable": []}),
    ("kubelet", {"cgroupsPerQOS": False}, {"cgroupsPerQOS": False, "enforceNodeAllocatable": []}),
    ("kubelet", {"reservedSystemCPUs": "0", "kubeReservedCgroup": "/kube.slice"}, {"reservedSystemCPUs": "0"}),
    ("kubelet", {**STATIC, **UNRESERVED}, STATIC),
    ("kubelet", {"cpuManagerPolicyOptions": {"full-pcpus-only": "true"}}, {"cpuManagerPolicyOptions": {}}),
    ("kubelet", {"memoryManagerPolicy": "Static"}, {"memoryManagerPolicy": "None"}),
    ("kubelet", {"imageGCHighThresholdPercent": 80}, {"imageGCHighThresholdPercent": 81}),
    ("kubelet", {"maxParallelImagePulls": 2}, {"maxParallelImagePulls": 2, "serializeImagePulls": False}),
    ("kubelet", {"evictionSoftGracePeriod": {}}, {"evictionSoftGracePeriod": {}, "evictionSoft": {}}),
    ("kubelet", {"evictionHard": {"memory.free": "1Mi"}}, {"evictionHard": {"memory.available": "0%"}}),
    ("kubelet", {"imageMaximumGCAge": "1m"}, {"imageMaximumGCAge": "3m"}),
    ("kubelet", {"memorySwap": {"swapBehavior": "UnlimitedSwap"}}, {"memorySwap": {"swapBehavior": "NoSwap"}}),
    ("kubeadm", _networking(serviceSubnet="10.0.0.0/11"), _networking(serviceSubnet="10.0.0.0/12")),
    ("kubeadm", _networking(serviceSubnet="10.0.0.0/29"), _networking(serviceSubnet="10.0.0.0/28")),
    ("kubeadm", _networking(podSubnet="10.64.0.0/25"), _networking(podSubnet="10.64.0.0/24")),
    ("kubeadm", _networking(podSubnet="10.64.0.0/16,10.65.0.0/16"), _networking(podSubnet="10.64.0.0/16,fd00::/56")),
    (
        "kubeadm",
        _networking(podSubnet="fd00::/112"),
        {
            **_networking(podSubnet="fd00::/112"),
            "controllerManager": {"extraArgs": [{"name": "allocate-node-cidrs", "value": "false"}]},
        },
    ),
    ("kube-apiserver", {"rules": []}, _rule()),
    ("kube-apiserver", _rule(nonResourceURLs=["/a"], namespaces=["b"]), _rule(namespaces=["b"])),
    ("kube-apiserver", _rule(nonResourceURLs=["/*/a"]), _rule(nonResourceURLs=["/a/*", "*"])),
    ("kube-apiserver", _rule(resources=[{"resourceNames": ["a"]}]), _rule(resources=[{"group": ""}])),
    (
        "the authentication file",
        {"jwt": [{"issuer": ISSUER, "claimMappings": {"username": {"claim": "sub"}}}]},
        {"jwt": [{"issuer": ISSUER, "claimMappings": USER}]},
    ),
    ("the authentication file", {"jwt": [{"issuer": ISSUER, "claimMappings": USER}] * 2}, {"jwt": []}),
    (
        "the authorization file",
        {"authorizers": [{"type": "Webhook", "name": "a"}]},
        {"authorizers": [{"type": "Webhook", "name": "a", "webhook": HOOK}]},
    ),
    ("kube-scheduler", {"leaderElection": {"leaseDuration": "10s"}}, {"leaderElection": {"leaseDuration": "11s"}}),
    ("kube-scheduler", {"profiles": [{"schedulerName": "a"}] * 2}, {"profiles": [{}]}),
    ("kube-proxy", {"ipvs": {"minSyncPeriod": "31s"}}, {"ipvs": {"minSyncPeriod": "30s"}}),
    ("kube-proxy", {"nodePortAddresses": ["192.0.2.1"]}, {"nodePortAddresses": ["primary"]}),
]
HOOK_FLAG = {"authorization-webhook-config-file": "/opt/asked/kubeconfig"}
FLAG_PAIRS = [
    ("kube-apiserver", {"oidc-client-id": "a"}, {"oidc-client-id": "a", "oidc-issuer-url": "https://127.0.0.1:1"}),
    ("kube-apiserver", {"authorization-mode": "RBAC,Webhook"}, {"authorization-mode": "RBAC,Webhook", **HOOK_FLAG}),
    ("kube-apiserver", {"authorization-mode": "RBAC", **HOOK_FLAG}, {"authorization-mode": "RBAC"}),
    ("kube-apiserver", {"audit-log-path": "-", "audit-log-maxage": "-1"}, {"audit-log-maxage": "-1"}),
    (
        "kube-apiserver",
        {"etcd-servers-overrides": "events"},
        {"etcd-servers-overrides": "/events#http://127.0.0.1:12379"},
    ),
    ("kube-controller-manager", {"leader-elect-renew-deadline": "2s"}, {"leader-elect-renew-deadline": "3s"}),
    (
        "kubelet",
        {"node-labels": "node-role.kubernetes.io/a="},
        {"node-labels": "node.kubernetes.io/a=,kubernetes.io/os=linux"},
    ),
    ("kubelet", {"kube-reserved": "memory=1GB"}, {"kube-reserved": "memory=1G, cpu=1m"}),
    ("kubelet", {"eviction-hard": "memory.free<1Mi"}, {"eviction-hard": "memory.available<1Mi"}),
    ("etcd", {"heartbeat-interval": "201"}, {"heartbeat-interval": "200"}),
]


def as_document(name: str, edit: dict) -> dict:
    return {**SETTINGS[name]["file"], **edit}


def as_cases() -> list[Case]:
    files = [
        {**SETTINGS[name], "file": as_document(name, edit), "edit": edit}
        for name, *edits in FILE_PAIRS
        for edit in edits
    ]
    flags = [{**SETTINGS[name], "flags": edit, "edit": edit} for name, *edits in FLAG_PAIRS for edit in edits]
    return [Case(settings, str(settings["edit"])) for settings in (*files, *flags)]
