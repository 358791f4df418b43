---
advisories:
  - id: coredns_service_loses_udp
    releases: [">=2.24.0 <2.24.2"]
    defect:
      - file: roles/kubernetes-apps/ansible/templates/coredns-svc.yml.j2
        has: 'targetPort: "dns-tcp"'
    operations: [cluster, upgrade]
    tags: [apps, coredns]
    when:
      - variables.dns_mode == 'coredns' || variables.dns_mode == 'coredns_dual'
      - version_in(now.kubernetes, '<1.28')
    severity: warning
    message: >-
      On a cluster that an earlier Kubespray installed, kubectl merges the new CoreDNS Service wrongly, and its UDP port
      ends up pointing to the pods' TCP port. Lookups over UDP at the Service's address then fail. Without nodelocaldns,
      those are all of the pods' lookups.
    fix: >-
      Before the run, delete the two targetPort lines from roles/kubernetes-apps/ansible/templates/coredns-svc.yml.j2.
    source: https://github.com/kubernetes-sigs/kubespray/issues/10860

  - id: cilium_1_14_writes_no_cni_file
    releases: [">=2.19.0 <2.24.2"]
    defect:
      - file: roles/network_plugin/cilium/templates/cilium/config.yml.j2
        lacks: 'write-cni-conf-when-ready: /host'
    operations: [cluster, upgrade]
    tags: [network, cilium]
    when:
      - variables.kube_network_plugin == 'cilium' && version_in(variables.cilium_version, '>=1.14')
      - '!(variables.cilium_config_extra_vars."write-cni-conf-when-ready")'
      - "!version_in(now.cilium, '>=1.14')"
    defaults: {cilium_config_extra_vars: {}}
    severity: error
    message: >-
      From 1.14 on, Cilium's agent writes the CNI configuration itself, and this release does not give it the right
      path. A new node gets no such file, and never becomes Ready.
    set: {cilium_version: v1.13.4}
    source: https://github.com/kubernetes-sigs/kubespray/pull/10966

  - id: ingress_nginx_elects_controller_idle
    releases: [">=2.23.0 <2.23.1", ">=2.24.0 <2.24.2"]
    defect:
      - file: roles/kubernetes-apps/ingress_controller/ingress_nginx/templates/role-ingress-nginx.yml.j2
        has: '\["leases"\]\n(.*#.*\n)* +resourceNames: \["ingress-controller-leader-'
      - file: roles/kubernetes-apps/ingress_controller/ingress_nginx/templates/ds-ingress-nginx-controller.yml.j2
        lacks: --election-id
    operations: [cluster, upgrade]
    tags: [ingress-controller, ingress-nginx]
    when:
      - is_on(variables.ingress_nginx_enabled)
      - "!matches(to_string(variables.ingress_nginx_extra_args), '--election-id')"
    defaults: {ingress_nginx_extra_args: []}
    severity: warning
    message: >-
      The Role of ingress-nginx names another Lease than the controller uses, so no leader is elected. Traffic flows,
      but no Ingress gets an address in its status.
    fix: "Name the Lease, with your ingress_nginx_class at its end:"
    set: {ingress_nginx_extra_args: [--election-id=ingress-controller-leader-nginx]}
    source: https://github.com/kubernetes-sigs/kubespray/issues/10276

  - id: ingress_nginx_service_selects_no_pods
    releases: [">=2.24.2 <2.25.0"]
    defect:
      - file: roles/kubernetes-apps/ingress_controller/ingress_nginx/templates/svc-ingress-nginx.yml.j2
        has: port-of
    operations: [cluster, upgrade]
    tags: [ingress-controller, ingress-nginx]
    when:
      - is_on(variables.ingress_nginx_enabled) && !is_on(variables.ingress_nginx_host_network)
    defaults: {ingress_nginx_host_network: false}
    severity: warning
    message: >-
      The Service ingress-nginx selects pods by a misspelt label, so it has no endpoints. The controller can be reached
      only at the nodes' own ports.
    fix: >-
      Change port-of to part-of in
      roles/kubernetes-apps/ingress_controller/ingress_nginx/templates/svc-ingress-nginx.yml.j2.
    source: https://github.com/kubernetes-sigs/kubespray/pull/10994

  - id: recovery_stops_at_an_offline_member
    releases: [">=2.18.0 <2.25.0"]
    defect:
      - file: roles/recover_control_plane/etcd/tasks/main.yml
        lacks: ignore_unreachable
    operations: [recover]
    when:
      - groups.broken_etcd && variables.etcd_deployment_type != 'kubeadm'
    severity: info
    message: >-
      While etcd has its quorum, the run logs in to each host of broken_etcd to delete its data. It stops if one cannot
      be reached.
    fix: >-
      If one is offline, add `ignore_unreachable: true` to the task 'Remove etcd data dir' in
      roles/recover_control_plane/etcd/tasks/main.yml.
    source: https://github.com/kubernetes-sigs/kubespray/pull/10660

  - id: kubelet_event_limit_cannot_be_lifted
    releases: [">=2.18.0 <2.25.0"]
    defect:
      - file: roles/kubernetes/node/templates/kubelet-config.v1beta1.yaml.j2
        has: 'if kubelet_event_record_qps %'
    operations: [cluster, upgrade, scale]
    tags: [node, kubelet]
    when:
      - variables.kubelet_event_record_qps == `0`
    defaults: {kubelet_event_record_qps: 5}
    severity: warning
    message: A kubelet_event_record_qps of 0 is left out of the kubelet's configuration, so its default limit stays.
    fix: "Use a high limit in its place:"
    set: {kubelet_event_record_qps: 1000}
    source: https://github.com/kubernetes-sigs/kubespray/pull/10826

  - id: crio_outside_the_reserved_slice
    releases: [">=2.21.0 <2.25.0"]
    defect:
      - file: roles/container-engine/cri-o/tasks/main.yaml
        lacks: kube_reserved
      - file: roles/kubernetes/node/defaults/main.yml
        has: kube_reserved_cgroups_for_service_slice
    operations: [cluster, upgrade, scale]
    tags: [container-engine, crio]
    when:
      - variables.container_manager == 'crio' && is_on(variables.kube_reserved)
    defaults: {kube_reserved: false}
    severity: warning
    message: >-
      With kube_reserved, the kubelet expects the runtime in the reserved slice, but the run leaves CRI-O in
      system.slice. What CRI-O uses is not counted against the reservation.
    fix: Give crio.service a drop-in that sets Slice to the value of kube_reserved_cgroups_for_service_slice.
    source: https://github.com/kubernetes-sigs/kubespray/issues/11027

  - id: calico_host_local_forgets_addresses
    releases: [">=2.18.0 <2.25.0"]
    defect:
      - file: roles/network_plugin/calico/templates/calico-node.yml.j2
        lacks: USE_POD_CIDR
    operations: [cluster, upgrade, scale]
    tags: [network, calico]
    when:
      - is_on(variables.calico_ipam_host_local)
      - variables.kube_network_plugin == 'calico' && variables.calico_datastore == 'kdd'
    severity: warning
    message: >-
      Each start of calico-node runs upgrade-ipam, which clears what host-local IPAM has recorded. A new pod can then
      get an address that is still in use.
    fix: Drain a node before its calico-node restarts, or delete the init container upgrade-ipam from the template.
    source: https://github.com/kubernetes-sigs/kubespray/pull/11022

  - id: calico_workers_cannot_set_their_as
    releases: [">=2.24.0 <2.25.0"]
    defect:
      - file: roles/network_plugin/calico/templates/calico-cr.yml.j2
        has: 'name: calico-cni-plugin'
        lacks: 'name: calico-cni-plugin\n([^-\n].*\n)+ +- nodes/status'
      - file: roles/network_plugin/calico/tasks/peer_with_router.yml
    operations: [cluster, upgrade, scale]
    tags: [network, calico]
    each_host: kube_node
    when:
      - is_on(variables.peer_with_router) && is_set.local_as && !(groups.calico_rr)
      - variables.kube_network_plugin == 'calico' && variables.calico_datastore == 'kdd'
      - version_in(variables.calico_version, '>=3.26') && !contains(host.groups, 'kube_control_plane')
    defaults: {peer_with_router: false}
    severity: error
    message: >-
      A worker sets its own AS number with the account calico-cni-plugin, which may not update a Node's status. The run
      fails at 'Configure node asNumber for per node peering'.
    fix: >-
      Allow update on nodes/status in the ClusterRole calico-cni-plugin, in
      roles/network_plugin/calico/templates/calico-cr.yml.j2.
    source: https://github.com/kubernetes-sigs/kubespray/issues/11076

  - id: calico_workers_cannot_label_their_node
    releases: [">=2.24.0 <2.25.0"]
    defect:
      - file: roles/network_plugin/calico/templates/calico-cr.yml.j2
        has: 'name: calico-cni-plugin'
        lacks: 'name: calico-cni-plugin\n([^-\n].*\n)+ +- nodes/status'
    operations: [cluster, upgrade, scale]
    tags: [network, calico]
    each_host: k8s_cluster
    when:
      - >-
        (is_on(variables.peer_with_calico_rr) && is_set.calico_group_id) ||
        (contains(host.groups, 'calico_rr') && operation.name != 'scale')
      - variables.kube_network_plugin == 'calico' && variables.calico_datastore == 'kdd'
      - version_in(variables.calico_version, '>=3.26') && !contains(host.groups, 'kube_control_plane')
    defaults: {peer_with_calico_rr: false}
    severity: error
    message: >-
      A route reflector, or a node in its group, labels itself with the account calico-cni-plugin, which may not update
      a Node's status. The run fails there.
    fix: >-
      Allow update on nodes/status in the ClusterRole calico-cni-plugin, in
      roles/network_plugin/calico/templates/calico-cr.yml.j2.
    source: https://github.com/kubernetes-sigs/kubespray/issues/10842

  - id: calico_as_number_drops_the_tunnel
    releases: [">=2.18.0 <2.25.0"]
    defect:
      - file: roles/network_plugin/calico/tasks/*.yml
        has: asNumber for per node peering
        lacks: Patch node asNumber
    operations: [cluster, upgrade]
    tags: [network, calico]
    each_host: k8s_cluster
    when:
      - is_on(variables.peer_with_router) && is_set.local_as && !(groups.calico_rr)
      - variables.kube_network_plugin == 'calico' && contains(['Always', 'CrossSubnet'], variables.calico_vxlan_mode)
      - "!(host.is_new)"
    defaults: {peer_with_router: false}
    severity: warning
    message: >-
      To set the AS number, the run replaces Calico's record of this node, and with it the address of its VXLAN tunnel.
      Pods on other nodes can lose their way to it.
    fix: Restart calico-node on this node as soon as that task has run.
    source: https://github.com/kubernetes-sigs/kubespray/pull/11097

  - id: calico_api_server_cannot_read_bgp_filters
    releases: [">=2.19.0 <2.25.0"]
    defect:
      - file: roles/network_plugin/calico/templates/calico-apiserver.yml.j2
        lacks: bgpfilters
    operations: [cluster, upgrade]
    tags: [network, calico]
    when:
      - is_on(variables.calico_apiserver_enabled) && variables.kube_network_plugin == 'calico'
      - version_in(variables.calico_version, '>=3.26')
    severity: warning
    message: >-
      Calico's API server offers bgpfilters from 3.26 on, but its ClusterRole does not let it read them. Every request
      for them is refused, also from tools that list all kinds of objects.
    fix: Add bgpfilters beside bgppeers in roles/network_plugin/calico/templates/calico-apiserver.yml.j2.
    source: https://github.com/kubernetes-sigs/kubespray/pull/11089

  - id: calico_cluster_id_is_no_address
    releases: [">=2.19.0 <2.25.0"]
    defect:
      - file: roles/network_plugin/calico/tasks/*.yml
        has: cluster_id is defined
        lacks: cluster_id is \S*ipv4
    operations: [cluster, upgrade]
    tags: [network, calico_rr]
    each_host: calico_rr
    when:
      - is_set.cluster_id && !matches(variables.cluster_id, '^\d+(\.\d+){3}$')
    defaults: {cluster_id: null}
    severity: error
    message: >-
      cluster_id is not an IPv4 address. Calico refuses it as the route reflector's id, and the run fails after ten
      attempts.
    set: {cluster_id: 1.0.0.1}
    source: https://github.com/kubernetes-sigs/kubespray/pull/11112

  - id: docker_removal_takes_container_selinux
    releases: [">=2.19.0 <2.25.0"]
    defect:
      - file: roles/container-engine/docker/tasks/reset.yml
        has: '\^containerd\*'
    operations: [cluster, upgrade]
    tags: [container-engine, validate-container-engine]
    each_host: k8s_cluster
    when:
      - variables.container_manager != 'docker'
      - matches(host.node.containerRuntimeVersion, '^docker')
      - contains(host.system.like, 'rhel') || contains(host.system.like, 'fedora')
    severity: warning
    message: >-
      With Docker, the run removes every package whose name starts with "container". That takes container-selinux too,
      and whatever depends on it.
    fix: Install container-selinux again after the run.
    source: https://github.com/kubernetes-sigs/kubespray/pull/11075

  - id: docker_meets_retired_buster_backports
    releases: [">=2.18.0 <2.24.2"]
    defect:
      - file: roles/container-engine/docker/tasks/main.yml
        lacks: buster-backports
      - file: [roles/kubespray-defaults/defaults/main.yaml, roles/kubespray-defaults/defaults/main/main.yml]
        has: '^kube_version: v1\.2[2-9]'
    operations: [cluster, upgrade, scale]
    tags: [container-engine, docker]
    each_host: k8s_cluster
    when:
      - variables.container_manager == 'docker'
      - host.system.id == 'debian' && host.system.version == '10'
    severity: warning
    message: >-
      Debian 10's cloud images list buster-backports, which has left the mirrors. If this host does, apt fails when the
      run adds Docker's repository.
    fix: Remove buster-backports from /etc/apt/sources.list.
    source: https://github.com/kubernetes-sigs/kubespray/pull/11088

  - id: etcd_tracing_samples_nothing
    releases: [">=2.24.0 <2.25.0"]
    defect:
      - file: roles/etcd/templates/etcd.env.j2
        has: TRACING_SAMPLE_RATE
    operations: [cluster, upgrade]
    tags: [etcd]
    each_host: etcd
    when:
      - is_on(variables.etcd_experimental_enable_distributed_tracing) && variables.etcd_deployment_type != 'kubeadm'
      - "!(variables.etcd_extra_vars.ETCD_EXPERIMENTAL_DISTRIBUTED_TRACING_SAMPLING_RATE)"
    defaults: {etcd_experimental_enable_distributed_tracing: false, etcd_extra_vars: {}}
    severity: warning
    message: >-
      The run passes the sampling rate of etcd's traces under a name that etcd does not read, so it has no effect.
    set: {etcd_extra_vars: {ETCD_EXPERIMENTAL_DISTRIBUTED_TRACING_SAMPLING_RATE: 100}}
    source: https://github.com/kubernetes-sigs/kubespray/pull/11175

  - id: containerd_extra_args_move_to_the_top
    releases: [">=2.25.0"]
    defect:
      - file: roles/container-engine/containerd/templates/config*.toml.j2
        has: 'containerd_extra_args(.*\n)+\[grpc\]'
    operations: [cluster, upgrade]
    tags: [container-engine, containerd]
    when:
      - is_set.containerd_extra_args && matches(variables.containerd_extra_args, '\A\s*[\w"]')
      - variables.container_manager == 'containerd' && version_in(now.kubernetes, '<1.29')
    defaults: {containerd_extra_args: null}
    severity: warning
    message: >-
      From Kubespray 2.25 on, containerd_extra_args is written at the top of containerd's configuration, not at its end.
      Yours starts with a key, which used to belong to the file's last table and now belongs to none.
    fix: If that key is not meant for the top level, put the header of its table before it.
    source: https://github.com/kubernetes-sigs/kubespray/pull/11013

  - id: crio_registry_with_a_path
    releases: [">=2.19.0 <2.25.0"]
    defect:
      - file: roles/container-engine/cri-o/tasks/main.yaml
        has: "item.location\\) \\| regex_replace\\(':', "
    operations: [cluster, upgrade, scale]
    tags: [container-engine, crio]
    when:
      - variables.container_manager == 'crio'
      - variables.crio_registries[?matches(prefix || location, '/')]
    defaults: {crio_registries: []}
    severity: error
    message: >-
      An entry of crio_registries has a slash in its prefix, or in its location and no prefix. The run makes a file name
      of that, and fails because the folder does not exist.
    fix: Use only the registry's host there, or write that file in /etc/containers/registries.conf.d yourself.
    source: https://github.com/kubernetes-sigs/kubespray/pull/11030

  - id: ubuntu_24_dns_forwards_to_itself
    releases: [">=2.18.0 <2.25.0"]
    defect:
      - file: roles/kubernetes/node/vars/ubuntu-24.yml
        absent: true
      - file: roles/kubernetes/node/vars/ubuntu-2?.yml
    operations: [cluster, upgrade, scale]
    tags: [node, kubelet]
    each_host: k8s_cluster
    when:
      - "!(variables.upstream_dns_servers) && !(is_set.kube_resolv_conf)"
      - variables.dns_mode == 'coredns' || variables.dns_mode == 'coredns_dual'
      - host.system.id == 'ubuntu' && host.system.version == '24.04'
    severity: warning
    message: >-
      This release does not know Ubuntu 24.04, and gives pods the resolv.conf that points to systemd-resolved's local
      stub. The cluster's DNS then forwards to itself, and crashes.
    set: {kube_resolv_conf: /run/systemd/resolve/resolv.conf}
    source: https://github.com/kubernetes-sigs/kubespray/pull/11132

  - id: crio_1_28_2_checksum_wrong
    releases: [">=2.24.0 <2.25.0"]
    defect:
      - file: roles/kubespray?defaults/*/main/checksums.yml
        has: 'v1\.28\.2: c8002a62'
    operations: [cluster, upgrade, scale]
    tags: [container-engine, crio]
    when:
      - variables.container_manager == 'crio' && variables.crio_version == 'v1.28.2'
      - "!(is_set.crio_archive_checksums || is_set.crio_archive_checksum)"
    defaults: {crio_version: null}
    severity: error
    message: This release has a wrong checksum for the archive of CRI-O 1.28.2, so its download fails.
    set: {crio_version: v1.28.1}
    source: https://github.com/kubernetes-sigs/kubespray/pull/10999
