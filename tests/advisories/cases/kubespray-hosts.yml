---
new_node_takes_other_calico_datastore:
  fires: {new_hosts: [w2], plugin: {calico_network_backend: vxlan}}
  near_misses:
    - plugin: {calico_datastore: kdd}
    - plugin: {calico_network_backend: null}
    - new_hosts: []
crio_storage_file_left_incomplete:
  fires: {variables: {container_manager: crio}, files: {/usr/share/containers/storage.conf: "[storage]"}}
  near_misses:
    - files: {/etc/containers/storage.conf: "[storage]"}
    - files: {/usr/share/containers/storage.conf: null}
    - variables: {container_manager: containerd}
ping_package_misnamed:
  fires: {system: {id: kylin, version: V10}, variables: {access_ip: 192.0.2.7}}
  near_misses: [{system: {id: rocky, id_like: [rhel], version: "8.6"}}]
rsync_cannot_become_root:
  fires: {variables: {download_run_once: true, ansible_user: deploy, ansible_become_method: su}}
  near_misses:
    - variables: {ansible_become_method: sudo}
    - variables: {ansible_user: root}
containerd_keeps_unpacked_layers:
  fires: {variables: {containerd_discard_unpacked_layers: true, containerd_version: 2.2.1}}
  near_misses:
    - variables: {containerd_version: 2.0.7}
    - variables: {containerd_discard_unpacked_layers: false}
reset_keeps_dropping_policies:
  fires: {}
  near_misses: [{operation: upgrade}, {tags: [files]}]
reset_deletes_dnsmasq_settings:
  fires: {}
  near_misses: [{operation: upgrade}, {tags: [iptables]}]
