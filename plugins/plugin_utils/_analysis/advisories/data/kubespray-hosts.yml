---
# Defects that a host's files or a reset bring out.
advisories:
  - id: new_node_takes_other_calico_datastore
    operations: [scale, cluster]
    tags: [network]
    each_host: k8s_cluster
    when:
      - variables.kube_network_plugin == 'calico' && variables.calico_datastore != 'etcd'
      - plugin.calico_network_backend && plugin.calico_datastore != 'kdd'
      - host.is_new
    defaults: {calico_datastore: kdd}
    severity: error
    message: >-
      This cluster's Calico keeps its data in etcd. Kubespray finds that out from a file that only the old nodes have,
      so this new one gets no certificate for etcd, and its calico-node does not start.
    set: {calico_datastore: etcd}
    source: https://github.com/kubernetes-sigs/kubespray/issues/7156

  - id: crio_storage_file_left_incomplete
    releases: [">=2.18.0 <2.21.0"]
    defect:
      - file: roles/container-engine/cri-o/tasks/main.yaml
        has: /etc/containers/storage\.conf
        lacks: graphroot
    operations: [cluster, scale, upgrade]
    tags: [container-engine, crio]
    each_host: k8s_cluster
    when:
      - variables.container_manager == 'crio'
      - files."/usr/share/containers/storage.conf".exists && !(files."/etc/containers/storage.conf".exists)
    severity: error
    message: >-
      This host has its storage.conf under /usr/share. The run makes another under /etc with one option, which hides the
      first. CRI-O then has no folder for its images, and does not start.
    fix: |
      On the host, copy the whole file first:
        cp /usr/share/containers/storage.conf /etc/containers/storage.conf
    source: https://github.com/kubernetes-sigs/kubespray/issues/8953

  - id: ping_package_misnamed
    releases: [">=2.20.0 <2.21.0"]
    defect:
      - file: roles/kubernetes/preinstall/tasks/*verify-settings.yml
        has: "in \\['RedHat', 'Suse'\\] -%}\\n +iputils$"
    operations: [cluster, scale, upgrade]
    tags: [preinstall]
    each_host: all
    when:
      - is_set.access_ip && is_on(variables.ping_access_ip)
      - host.system.id == 'kylin'
    defaults: {ping_access_ip: true}
    severity: warning
    message: >-
      The Ansible that this release pins does not take Kylin for one of Red Hat's family. The run then asks for ping
      under Debian's name for the package, and fails.
    set: {ping_access_ip: false}
    source: https://github.com/kubernetes-sigs/kubespray/pull/9453

  - id: rsync_cannot_become_root
    operations: [cluster, scale, upgrade]
    tags: [download]
    each_host: k8s_cluster
    when:
      - is_on(variables.download_run_once) || is_on(variables.download_force_cache)
      - is_set.ansible_user && variables.ansible_user != 'root'
      - >-
        is_set.ansible_become_password || is_set.ansible_become_pass
        || (is_set.ansible_become_method && variables.ansible_become_method != 'sudo')
    defaults: {download_run_once: false, download_force_cache: false, ansible_user: root, ansible_become_method: sudo}
    severity: warning
    message: >-
      The run copies its downloads to this host with rsync, into a folder of root's. Ansible raises rsync's rights only
      if the become method is spelt `sudo`, and gives it no password. Otherwise the copy is refused.
    fix: Let the user run rsync through sudo without a password, or let each host download for itself.
    set: {download_run_once: false, download_force_cache: false}
    source: https://github.com/kubernetes-sigs/kubespray/issues/12536

  - id: containerd_keeps_unpacked_layers
    releases: [">=2.30.0"]
    defect:
      - file: roles/container-engine/containerd/templates/config.toml.j2
        has: "containerd_discard_unpacked_layers and containerd_version is version\\('2\\.1\\.0', '<'\\)"
    operations: [cluster, upgrade]
    tags: [container-engine, containerd]
    when:
      - is_set.containerd_discard_unpacked_layers && is_on(variables.containerd_discard_unpacked_layers)
      - variables.container_manager == 'containerd' && version_in(variables.containerd_version, '>=2.1')
    defaults: {containerd_discard_unpacked_layers: true}
    severity: warning
    message: >-
      containerd_discard_unpacked_layers has no effect from containerd 2.1 on. Each image that is pulled from now on
      also keeps its compressed layers on the disk.
    fix: See that the nodes have room for that, and remove the variable.
    source: https://github.com/kubernetes-sigs/kubespray/pull/12821

  - id: reset_keeps_dropping_policies
    releases: [">=2.18.0 <2.29.0"]
    defect:
      - file: roles/reset/tasks/main.yml
        has: 'flush: (true|yes)'
        lacks: 'policy: ACCEPT'
    operations: [reset]
    tags: [reset, iptables]
    when: is_on(variables.flush_iptables)
    defaults: {flush_iptables: true}
    severity: info
    message: >-
      The reset deletes every rule of iptables, and keeps the chains' policies. A host whose policy is DROP, as under
      ufw, is then cut off, from SSH too.
    fix: "If a host has such a firewall, turn it off first, or set:"
    set: {flush_iptables: false}
    source: https://github.com/kubernetes-sigs/kubespray/commit/51a1f0862

  - id: reset_deletes_dnsmasq_settings
    releases: [">=2.18.0 <2.29.0"]
    defect:
      - file: roles/reset/tasks/main.yml
        has: '- /etc/dnsmasq\.conf$'
    operations: [reset]
    tags: [reset, files]
    severity: info
    message: The reset deletes /etc/dnsmasq.conf and /etc/dnsmasq.d on each host, although Kubespray did not make them.
    fix: If a host runs a dnsmasq of your own, save those files first.
    source: https://github.com/kubernetes-sigs/kubespray/commit/3311ceaa7
