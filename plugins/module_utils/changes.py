"""Everything that the collection may change on a host or in the cluster."""

from __future__ import absolute_import, division, print_function

import sys

from .api import api_patch, api_send
from .dispatch import by_name
from .serving import approve_requests
from .trust_node import edit_node, finish_node, kubeconfig_token, restart_kubelet
from .trust_secrets import restore_secret, retire_secret
from .writes import put_record

# These run on Python 2.7 too, for OpenShift 3.
CHANGES = by_name(
    api_patch,
    api_send,
    approve_requests,
    edit_node,
    finish_node,
    kubeconfig_token,
    put_record,
    restart_kubelet,
    restore_secret,
    retire_secret,
)
# What each request runs within.
GUARD = None

if sys.version_info >= (3,):
    from .admission_edit import edit_webhook_configurations
    from .etcd_admin import etcd_compact, etcd_defragment, etcd_snapshot
    from .etcd_room import etcd_make_room
    from .lease import leased, release_lease, take_lease
    from .restart import restart_server, wait_for_server
    from .rewrite import rewrite_slice
    from .rewrite_survey import rewrite_survey
    from .writes import back_up, remove_backup, write_files

    GUARD = leased
    CHANGES.update(
        by_name(
            back_up,
            edit_webhook_configurations,
            etcd_compact,
            etcd_defragment,
            etcd_make_room,
            etcd_snapshot,
            release_lease,
            remove_backup,
            restart_server,
            rewrite_slice,
            rewrite_survey,
            take_lease,
            wait_for_server,
            write_files,
        )
    )
