"""Format 2 of the snapshot: every key that is stored of a Cluster. docs/snapshot.schema.json is written from this.

A key never changes. If its field is renamed, give the new name with the shape. A key that is added must be
`or_unknown` or `added_later`, since earlier files lack it.
"""

from __future__ import annotations

from ..._kube.encryption.config import Config, Entry, Key
from ..._kube.encryption.kms import KmsSettings
from ..._kube.encryption.reader import ConfigFile
from ..._kube.encryption.validation import Problem
from ..._kube.kubeadm_config import ComponentConfig, KubeadmConfig, RepeatedFlag, StoredEtcd, StoredImages
from ..._kube.kubelet import KubeletFlag, KubeletSettings
from ..._kube.node import Node
from ..._kube.static_pod import Mount, StaticPod
from ..._kube.x509.certificates import Certificate, Pem
from ..cluster import Cluster
from ..control_plane import ControlPlaneHost, HostFile, ServerStatus
from ..etcd import EtcdMember, EtcdScan, FoundKeys, StoredGroup
from ..history import FinishedMigration
from ..host import EtcdInstallation, Host, KernelSettings, Routes, Traces
from ..kms import KmsPlugin, PluginState
from ..kubeadm import KubeadmState, MirrorPod, StoredDocument
from ..objects import ApiService, DisruptionBudget, DnsAnswers, Namespace, NetworkPlugin, Webhooks
from ..trust import BundlePurpose, CertificateRole, HostTrust, KeyPair, Kubeconfig, KubeletCredentials
from .format_2_health import HEALTH, PROGRAMS
from .format_2_machines import MACHINE
from .format_2_probes import PLUGIN_PORTS, PROBES
from .format_2_records import OPTIONAL_TEXT, TEXT_BY_NAME, TEXTS, WORKLOAD, record
from .shapes import (
    NUMBER,
    OBJECT,
    SWITCH,
    TEXT,
    VERSION,
    added_later,
    by_name,
    choice,
    converted,
    many,
    or_null,
    or_unknown,
)

_OBJECTS = many(OBJECT, list)

# The control plane and its encryption.

_KMS_SETTINGS = record("KmsSettings", KmsSettings, endpoint=TEXT, timeout=TEXT, cachesize=or_null(NUMBER))
_KEY = record(
    "Key", Key, provider=TEXT, name=TEXT, fingerprint=TEXT, version=TEXT, settings=added_later(or_null(_KMS_SETTINGS))
)
_ENTRY = record("EncryptionEntry", Entry, resources=TEXTS, keys=many(_KEY))
_PROBLEM = record("Problem", Problem, text=TEXT, since=VERSION, needs_gate=TEXT, only_with_reload=SWITCH)
_CONFIG_FILE = record(
    "EncryptionFile",
    ConfigFile,
    digest=TEXT,
    config=record("EncryptionConfig", Config, entries=many(_ENTRY)),
    problems=many(_PROBLEM),
    header=TEXT,
    parses=SWITCH,
    followed_by_more=SWITCH,
    mid_migration=SWITCH,
    ansible_fault=TEXT,
)
_NAMED_CERTIFICATE = converted(
    TEXTS, lambda named: (*named[:2], *named[2]), lambda words: (words[0], words[1], words[2:]), "two files and names"
)
_STATIC_POD = record(
    "StaticPod",
    StaticPod,
    name=TEXT,
    version=or_null(VERSION),
    flags=TEXT_BY_NAME,
    unresolved_flags=("unresolved", TEXTS),
    encryption_configs=("config_paths", TEXTS),
    mounts=many(record("Mount", Mount, name=TEXT, host_path=TEXT, path=TEXT)),
    named_certificates=many(_NAMED_CERTIFICATE),
    anonymous_probes=TEXTS,
    api_references=added_later(TEXTS),
    no_proxy=OPTIONAL_TEXT,
)
_SERVER_STATUS = record(
    "ServerStatus",
    ServerStatus,
    **dict.fromkeys(("ready", "answers", "can_be_asked"), SWITCH),
    **dict.fromkeys(("problem", "version", "process", "loaded_digest"), OPTIONAL_TEXT),
    **dict.fromkeys(("started", "reloaded", "watched_for"), or_null(NUMBER)),
    encrypts=or_null(SWITCH),
)
_TRACES = record(
    "Traces",
    Traces,
    **dict.fromkeys(
        ("moved_manifests", "serving_certificates", "kubeconfigs", "encryption_files", "kubelet_configs"), TEXTS
    ),
    api_server_runs=SWITCH,
    etcd_data=OPTIONAL_TEXT,
    etcd_holds_kubernetes=or_null(SWITCH),
    etcd_holds_ciphertext=or_null(SWITCH),
)
_MIGRATION = record(
    "Migration",
    FinishedMigration,
    id=TEXT,
    backup_folder=TEXT,
    label=OPTIONAL_TEXT,
    purged=SWITCH,
    key=TEXT,
    retired=many(TEXT, list),
)
_CONTROL_PLANE_HOST = record(
    "ControlPlaneHost",
    ControlPlaneHost,
    name=TEXT,
    api_server=("pod", or_null(_STATIC_POD)),
    files=by_name(or_unknown(or_null(record("HostFile", HostFile, config=_CONFIG_FILE, modified=NUMBER)))),
    server=_SERVER_STATUS,
    patches=TEXTS,
    has_migration_journal=SWITCH,
    traces=_TRACES,
    history=or_unknown(many(_MIGRATION)),
    kms_sockets=or_unknown(TEXTS),
)
_KMS_PLUGIN = record(
    "KmsPluginState",
    PluginState,
    plugin=record("KmsPlugin", KmsPlugin, host=TEXT, provider=("key", _KEY), socket=TEXT, out_of_reach=TEXT),
    **dict.fromkeys(("problem", "doubt", "key_id"), TEXT),
    cannot_unwrap=TEXT_BY_NAME,
    static_pods=TEXTS,
)

# Any host.

_KUBELET = record(
    "KubeletSettings",
    KubeletSettings,
    has_unit=SWITCH,
    flags=many(record("KubeletFlag", KubeletFlag, file=TEXT, name=TEXT, value=TEXT)),
    configs=or_unknown(by_name(OBJECT)),
    filter_settings=many(TEXTS),
    joined=SWITCH,
    api_host=OPTIONAL_TEXT,
    kubeadm_files=or_unknown(TEXTS),
)
_HOST = record(
    "Host",
    Host,
    name=TEXT,
    hostname=TEXT,
    static_pods=by_name(or_unknown(_STATIC_POD)),
    kubelet=_KUBELET,
    kernel=or_unknown(record("KernelSettings", KernelSettings, now=TEXT_BY_NAME, boot=many(TEXTS))),
    etcd=or_null(
        record(
            "EtcdInstallation",
            EtcdInstallation,
            deployment_type=TEXT,
            name=OPTIONAL_TEXT,
            data_dir=OPTIONAL_TEXT,
            data_dir_on_host=added_later(OPTIONAL_TEXT),
        )
    ),
    has_etcd_ca_key=SWITCH,
    containerd_root=OPTIONAL_TEXT,
    own_containerd=SWITCH,
    patches=TEXTS,
    downloads=TEXTS,
    snapshot_restorers=or_unknown(TEXTS),
    programs=or_unknown(PROGRAMS),
    runc=or_null(VERSION),
    no_proxy=or_unknown(OPTIONAL_TEXT),
    deprecated_requests=or_unknown(many(TEXT_BY_NAME)),
)

# Certificates.

_CERTIFICATE = record(
    "Certificate",
    Certificate,
    **dict.fromkeys(("fingerprint", "subject", "issuer", "key", "common_name", "der", "signer"), TEXT),
    not_before=NUMBER,
    not_after=NUMBER,
    sans=or_null(TEXTS),
    usages=or_null(TEXTS),
    can_sign=SWITCH,
)
_PEM = record(
    "PemFile",
    Pem,
    certificates=many(_CERTIFICATE),
    keys=TEXTS,
    public_keys=TEXTS,
    skipped=NUMBER,
    problem=TEXT,
    doubt=TEXT,
    absent=SWITCH,
    digest=OPTIONAL_TEXT,
)
_ROLE = choice(CertificateRole)
_PAIR = record(
    "KeyPair",
    KeyPair,
    role=_ROLE,
    certificate=TEXT,
    key=TEXT,
    sni=or_null(TEXTS),
    rotates=SWITCH,
    self_made=SWITCH,
    dormant=SWITCH,
)
_KUBECONFIG = record(
    "Kubeconfig",
    Kubeconfig,
    path=TEXT,
    server=TEXT,
    name=TEXT,
    authorities=OPTIONAL_TEXT,
    pair=or_null(_PAIR),
    dormant=SWITCH,
)
_HOST_TRUST = record(
    "HostCertificates",
    HostTrust,
    name=TEXT,
    clock=NUMBER,
    hostname=TEXT,
    files=by_name(_PEM),
    pairs=many(_PAIR),
    bundles=by_name(TEXT, keys=choice(BundlePurpose)),
    kubeconfigs=many(_KUBECONFIG),
    urls=by_name(TEXTS, keys=_ROLE),
    served=TEXT_BY_NAME,
    kubelet=or_null(
        record("KubeletCredentials", KubeletCredentials, kubeconfig=TEXT, bootstrap=TEXT, cert_dir=TEXT, address=TEXT)
    ),
    service_address=TEXT,
    calls_kubelets_by_address=SWITCH,
    **dict.fromkeys(("proxy_names", "token_signers", "token_verifiers"), TEXTS),
    unfinished=by_name(OBJECT),
)

# etcd.

_STORED_GROUPS = many(
    record(
        "StoredGroup",
        StoredGroup,
        resource=TEXT,
        key=_KEY,
        count=NUMBER,
        size=NUMBER,
        newest_revision=NUMBER,
        examples=TEXTS,
        estimated=SWITCH,
        key_id=added_later(TEXT),
        opened_on=added_later(TEXTS),
        closed_on=added_later(converted(TEXT_BY_NAME, dict, lambda answers: tuple(answers.items()), "texts by host")),
    )
)
_ETCD_MEMBER = record(
    "EtcdMember",
    EtcdMember,
    id=TEXT,
    name=TEXT,
    addresses=TEXTS,
    version=or_null(VERSION),
    problem=TEXT,
    learner=SWITCH,
    alarms=TEXTS,
    size=NUMBER,
    quota=or_null(NUMBER),
)

# The API.

_KUBEADM_CONFIG = record(
    "KubeadmConfig",
    KubeadmConfig,
    api_server=_STATIC_POD,
    api_version=TEXT,
    cluster_name=TEXT,
    flags=or_unknown(by_name(TEXT_BY_NAME)),
    networking=or_unknown(TEXT_BY_NAME),
    etcd_version=or_null(VERSION),
    repeated=many(record("RepeatedFlag", RepeatedFlag, program=TEXT, name=TEXT, arguments=TEXTS)),
    feature_gates=or_unknown(TEXTS),
    endpoint=or_unknown(TEXT),
    kubernetes_version=or_unknown(TEXT),
    etcd=or_unknown(record("StoredEtcd", StoredEtcd, data_dir=TEXT, endpoints=TEXTS, flags=added_later(TEXTS))),
    images=or_unknown(record("StoredImages", StoredImages, repository=TEXT, pinned=TEXTS, has_proxy=SWITCH)),
)
_STORED_DOCUMENT = record("StoredDocument", StoredDocument, unparsable=TEXT, undecodable=TEXTS, invalid=TEXTS)
_KUBEADM_STATE = record(
    "KubeadmState",
    KubeadmState,
    documents=by_name(or_unknown(or_null(_STORED_DOCUMENT))),
    mirror_pods=or_unknown(many(record("MirrorPod", MirrorPod, program=TEXT, node=TEXT, address=TEXT))),
    denied=or_unknown(TEXTS),
)
_COMPONENT_CONFIG = record(
    "ComponentConfig",
    ComponentConfig,
    feature_gates=or_unknown(TEXTS),
    server_tls_bootstrap=or_unknown(SWITCH),
    settings=or_unknown(OBJECT),
)
_NODE = converted(OBJECT, lambda node: node.source, Node.read, "a Node")
_NAMESPACE = record(
    "Namespace",
    Namespace,
    name=TEXT,
    labels=TEXT_BY_NAME,
    phase=TEXT,
    terminating_seconds=NUMBER,
    conditions=TEXT_BY_NAME,
)
_APISERVICE = record(
    "ApiService",
    ApiService,
    **dict.fromkeys(("name", "namespace", "service", "reason", "message"), TEXT),
    selector=or_null(TEXT_BY_NAME),
)
_BUDGET = record(
    "DisruptionBudget",
    DisruptionBudget,
    namespace=TEXT,
    name=TEXT,
    pods=TEXT_BY_NAME,
    **dict.fromkeys(("healthy", "needed", "expected"), NUMBER),
    overlaps=SWITCH,
    operated=SWITCH,
)
_WEBHOOKS = record(
    "Webhooks",
    Webhooks,
    configurations=by_name(_OBJECTS),
    bindings=_OBJECTS,
    **dict.fromkeys(("policies", "services", "endpoint_slices"), or_unknown(_OBJECTS)),
    client_certificate=or_unknown(OPTIONAL_TEXT),
    pods=by_name(or_unknown(_OBJECTS)),
    handshakes=by_name(TEXTS),
    dry_runs=by_name(OBJECT),
)
_DNS_ANSWERS = record(
    "DnsAnswers",
    DnsAnswers,
    **dict.fromkeys(("servers", "search", "given_servers", "given_search"), TEXTS),
    addresses=by_name(or_null(TEXTS)),
)

CLUSTER_SHAPE = record(
    "Cluster",
    Cluster,
    control_plane=by_name(or_unknown(_CONTROL_PLANE_HOST)),
    lost=TEXTS,
    is_openshift=SWITCH,
    hosts=by_name(or_unknown(_HOST)),
    machines=or_unknown(by_name(or_unknown(MACHINE))),
    routes=by_name(or_unknown(record("Routes", Routes, ipv4=OPTIONAL_TEXT, ipv6=OPTIONAL_TEXT))),
    cni_files=by_name(or_unknown(TEXTS)),
    certificates=by_name(or_unknown(_HOST_TRUST)),
    etcd_traces=by_name(or_unknown(_TRACES)),
    answers=or_unknown(by_name(or_unknown(by_name(OBJECT)))),
    etcd_scan=or_unknown(or_null(record("EtcdScan", EtcdScan, groups=_STORED_GROUPS, revisions=many(NUMBER)))),
    etcd_members=or_unknown(many(_ETCD_MEMBER)),
    found_keys=or_unknown(
        record("FoundKeys", FoundKeys, groups=_STORED_GROUPS, places=by_name(many(TEXT, list)), not_searched=TEXTS)
    ),
    kms_plugins=or_unknown(many(_KMS_PLUGIN)),
    kubeadm_config=or_unknown(or_null(_KUBEADM_CONFIG)),
    kubelet_config=or_unknown(_COMPONENT_CONFIG),
    kube_proxy_config=or_unknown(_COMPONENT_CONFIG),
    kubeadm=or_unknown(_KUBEADM_STATE),
    pod_security=or_unknown(OBJECT),
    planned_pod_security=or_unknown(OBJECT),
    nodes=or_unknown(by_name(_NODE)),
    namespaces=or_unknown(by_name(_NAMESPACE)),
    workloads=by_name(or_unknown(many(WORKLOAD))),
    storage_classes=or_unknown(_OBJECTS),
    unavailable_apiservices=or_unknown(many(_APISERVICE)),
    network_plugin=or_unknown(
        record("NetworkPlugin", NetworkPlugin, settings=TEXT_BY_NAME, versions=by_name(VERSION), pools=by_name(OBJECT))
    ),
    plugin_ports=or_unknown(PLUGIN_PORTS),
    budgets=or_unknown(many(_BUDGET)),
    helm_releases=or_unknown(by_name(or_null(many(TEXTS)))),
    resources=or_unknown(OBJECT),
    webhooks=or_unknown(_WEBHOOKS),
    serving_certificates=or_unknown(OBJECT),
    coredns_hosts=or_unknown(by_name(many(TEXT, list))),
    dns_answers=or_unknown(_DNS_ANSWERS),
    health=or_unknown(HEALTH),
    probes=or_unknown(PROBES),
)
