"""Everything that a guard may ask of a host. None of it changes anything."""

from __future__ import absolute_import, division, print_function

import sys

from .api import api_get, api_list
from .apiserver import server_status
from .dispatch import by_name, echo
from .etcd_agreement import etcd_agreement
from .etcd_census import etcd_census
from .files import find_files, read_file
from .identity import host_identity
from .key_files import encryption_files_in
from .serving import serving_state
from .traces import cluster_traces
from .trust_read import read_trust
from .trust_secrets import serving_secrets

# These run on Python 2.7 too, for OpenShift 3.
READS = by_name(
    api_get,
    api_list,
    cluster_traces,
    echo,
    encryption_files_in,
    etcd_agreement,
    etcd_census,
    find_files,
    host_identity,
    read_file,
    read_trust,
    server_status,
    serving_secrets,
    serving_state,
)

if sys.version_info >= (3,):
    from .admission import api_certificate, try_webhooks
    from .discovery import stored_resources
    from .etcd_admin import etcd_cluster_id, etcd_health, etcd_keys
    from .etcd_room import etcd_largest_value
    from .kubelet_setup import kubelet_setup
    from .lease import migration_state
    from .mounts import irreplaceable_files
    from .pod_dns import dns_lookup
    from .pod_templates import pod_templates
    from .restart import running_pods
    from .surroundings import kernel_settings, proxy_settings
    from .upgrade_reads import UPGRADE_READS

    READS.update(
        by_name(
            api_certificate,
            dns_lookup,
            etcd_cluster_id,
            etcd_health,
            etcd_keys,
            etcd_largest_value,
            irreplaceable_files,
            kernel_settings,
            kubelet_setup,
            migration_state,
            pod_templates,
            proxy_settings,
            running_pods,
            stored_resources,
            try_webhooks,
        )
    )
    READS.update(UPGRADE_READS)
