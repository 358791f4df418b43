"""Everything that a guard may ask of a host. None of it changes anything."""

from __future__ import absolute_import, division, print_function

from .dispatch import operations_in

# Ansible packs every file that an import names, whether or not it runs. A host compiles only those that it needs.
PACKED = False
if PACKED:
    # pylint: disable=unused-import
    from .._changes import lease, restart
    from .._reads import (
        access,
        cluster_health,
        daemon_settings,
        discovery,
        disruption_budgets,
        endpoints,
        etcd_copies,
        etcd_members,
        installation,
        kms,
        kubelet,
        logs,
        manifests,
        network_plugin,
        pod_dns,
        programs,
        questions,
        sources,
        webhooks,
    )
    from . import (
        api,
        apiserver,
        certificates,
        dispatch,
        etcd_agreement,
        etcd_scan,
        files,
        identity,
        key_files,
        machine,
        machine_network,
        machine_software,
        machine_storage,
        path_probes,
        probe_ending,
        serving_certs,
        serving_secrets,
        traces,
        workloads,
    )

READS = operations_in(
    {
        "_portable.api": ["api_get", "api_list"],
        "_portable.apiserver": ["server_status"],
        "_portable.certificates": ["read_trust"],
        "_portable.dispatch": ["echo"],
        "_portable.etcd_agreement": ["etcd_agreement"],
        "_portable.etcd_scan": ["etcd_census"],
        "_portable.files": ["find_files", "read_file"],
        "_portable.identity": ["host_identity"],
        "_portable.key_files": ["encryption_files_in"],
        "_portable.machine": ["machine_kernel", "machine_system"],
        "_portable.machine_network": ["machine_network"],
        "_portable.machine_software": ["machine_software"],
        "_portable.machine_storage": ["machine_storage"],
        "_portable.path_probes": ["probe_paths"],
        "_portable.probe_ending": ["end_probes"],
        "_portable.serving_certs": ["serving_certificates", "serving_state"],
        "_portable.serving_secrets": ["serving_secrets"],
        "_portable.traces": ["cluster_traces"],
        "_reads.access": ["denied_access"],
        "_reads.cluster_health": ["cluster_health", "server_state", "unavailable_apiservices"],
        "_reads.daemon_settings": ["daemon_settings"],
        "_reads.discovery": ["deprecated_requests", "helm_releases", "stored_resources"],
        "_reads.disruption_budgets": ["blocking_budgets"],
        "_reads.endpoints": ["endpoint_callers", "endpoint_files", "endpoint_objects", "try_endpoint"],
        "_reads.etcd_copies": ["etcd_copy_holds"],
        "_reads.etcd_members": [
            "etcd_cluster_id",
            "etcd_health",
            "etcd_keys",
            "etcd_largest_value",
            "snapshot_restorers",
        ],
        "_reads.installation": [
            "installed_state",
            "irreplaceable_files",
            "kernel_settings",
            "program_version",
            "proxy_settings",
        ],
        "_reads.kms": ["kms_keys_in_use", "kms_probe", "kms_unwrap"],
        "_reads.kubelet": ["kubelet_files"],
        "_reads.logs": ["component_logs"],
        "_reads.manifests": ["try_manifests"],
        "_reads.network_plugin": ["network_state"],
        "_reads.pod_dns": ["dns_lookup"],
        "_reads.programs": ["running_programs"],
        "_reads.questions": ["answer_questions"],
        "_reads.sources": ["probe_sources"],
        "_reads.webhooks": ["api_certificate", "try_webhooks"],
        "_portable.workloads": ["list_workloads"],
        "_changes.lease": ["migration_state"],
        "_changes.restart": ["running_pods"],
    }
)
