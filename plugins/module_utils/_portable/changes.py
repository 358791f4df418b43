"""Everything that the collection may change on a host or in the cluster."""

from __future__ import absolute_import, division, print_function

from .dispatch import operations_in

# Ansible packs every file that an import names, whether or not it runs. A host compiles only those that it needs.
PACKED = False
if PACKED:
    # pylint: disable=unused-import
    from .._changes import (
        canary,
        credential_trials,
        credentials,
        endpoints,
        etcd_admin,
        etcd_data,
        etcd_room,
        etcd_scratch,
        host_files,
        lease,
        outage,
        programs,
        restart,
        rewrite,
        rewrite_survey,
        webhooks,
        work_folders,
    )
    from .._reads import etcd_contents, etcd_services
    from . import api, node_repair, serving_certs, serving_secrets, writes

CHANGES = operations_in(
    {
        "_portable.api": ["api_patch", "api_send"],
        "_portable.node_repair": ["edit_node", "finish_node", "kubeconfig_token", "restart_kubelet"],
        "_portable.serving_certs": ["approve_requests"],
        "_portable.serving_secrets": ["restore_secret", "retire_secret"],
        "_portable.writes": ["back_up", "put_record", "remove_backup", "write_files"],
        "_changes.canary": ["remove_canaries", "run_canaries"],
        "_changes.credential_trials": [
            "end_trials",
            "pods_with_tokens_of",
            "token_secrets",
            "trial_claims",
            "try_credentials",
        ],
        "_changes.credentials": ["can_make_keys", "edit_credentials", "finish_edit", "make_keys", "read_private_key"],
        "_changes.endpoints": ["pin_name", "repoint_kubeadm_file", "repoint_object"],
        "_changes.etcd_admin": ["etcd_compact", "etcd_defragment", "etcd_snapshot"],
        "_changes.etcd_data": [
            "discard_staged_data",
            "etcd_abilities",
            "etcd_clear_alarms",
            "exchange_data",
            "stage_data",
        ],
        "_changes.etcd_room": ["etcd_make_room"],
        "_changes.etcd_scratch": ["start_scratch_etcd", "stop_scratch_etcd"],
        "_changes.host_files": ["collect_files", "public_views", "put_files", "put_staged_files"],
        "_changes.lease": ["release_lease", "take_lease"],
        "_changes.outage": ["load_units", "outage_obstacle", "start_programs", "stop_programs"],
        "_changes.programs": [
            "note_restarts",
            "program_state",
            "restart_program",
            "switch_timer",
            "update_trust_store",
            "wait_for_program",
        ],
        "_changes.restart": ["restart_server", "wait_for_server"],
        "_changes.rewrite": ["rewrite_slice"],
        "_changes.rewrite_survey": ["rewrite_survey"],
        "_changes.webhooks": ["edit_webhook_configurations"],
        "_changes.work_folders": [
            "describe_place",
            "list_backups",
            "measure_files",
            "publish_work",
            "read_pieces",
            "remove_work",
            "require_room",
            "write_pieces",
        ],
        # Only a backup or a restore asks these, so a guard's module need not carry them.
        "_reads.etcd_contents": ["etcd_contents", "etcd_differences"],
        "_reads.etcd_services": ["etcd_services"],
    }
)
# What each request runs within. A migration, which takes the lease, needs Python 3.
GUARD = operations_in({"_changes.lease": ["leased"]}).get("leased")
