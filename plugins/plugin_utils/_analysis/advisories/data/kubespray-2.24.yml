---
advisories:
  - id: calico_etcd_nodes_share_a_name
    releases: [">=2.23.0 <2.23.2"]
    defect:
      - file: roles/network_plugin/calico/templates/calico-config.yml.j2
        has: calico_baremetal_nodename
    operations: [cluster, upgrade]
    tags: [network, calico]
    each_host: k8s_cluster
    when:
      - variables.kube_network_plugin == 'calico' && variables.calico_datastore == 'etcd'
      - length(groups.k8s_cluster) > `1`
    severity: error
    message: >-
      Calico's configuration gives every node the name of the first control-plane host. New pods on all nodes then get
      addresses from that host's block, and cannot be reached. The run ends green.
    source: https://github.com/kubernetes-sigs/kubespray/issues/10436

  - id: calico_host_local_cannot_be_off
    releases: [">=2.18.0 <2.23.2"]
    defect:
      - file: roles/network_plugin/calico/templates/*.j2
        has: calico_ipam_host_local is defined
    operations: [cluster, upgrade, scale]
    tags: [network, calico]
    when:
      - is_set.calico_ipam_host_local && !is_on(variables.calico_ipam_host_local)
      - variables.kube_network_plugin == 'calico'
    severity: warning
    message: >-
      This release turns host-local IPAM on whenever calico_ipam_host_local is set, even to false. A later release reads
      the value, and so moves the running cluster to Calico's own IPAM.
    fix: For a new cluster, remove the variable. For one that was installed with it, set it to true.
    source: https://github.com/kubernetes-sigs/kubespray/pull/10639

  - id: calico_host_local_turns_off
    releases: [">=2.23.2"]
    defect:
      - file: roles/network_plugin/calico/templates/calico-config.yml.j2
        has: 'if calico_ipam_host_local %'
    operations: [cluster, upgrade]
    tags: [network, calico]
    when:
      - is_set.calico_ipam_host_local && !is_on(variables.calico_ipam_host_local)
      - variables.kube_network_plugin == 'calico' && version_in(now.calico, '<3.26')
    severity: warning
    message: >-
      Before Kubespray 2.23.2, setting calico_ipam_host_local to false turned host-local IPAM on. If this cluster dates
      from then, the run moves it to Calico's own IPAM.
    fix: "If a node's /etc/cni/net.d/10-calico.conflist names host-local, keep that with:"
    set: {calico_ipam_host_local: true}
    source: https://github.com/kubernetes-sigs/kubespray/pull/10639

  - id: kube_vip_ignores_services_election
    releases: [">=2.21.0 <2.24.0"]
    defect:
      - file: roles/kubernetes/node/templates/manifests/kube-vip.manifest.j2
        has: 'name: enableServicesElection'
    operations: [cluster, upgrade]
    tags: [node, kube-vip]
    when:
      - is_on(variables.kube_vip_enableServicesElection) && is_on(variables.kube_vip_enabled)
    defaults: {kube_vip_enableServicesElection: false, kube_vip_enabled: false}
    severity: warning
    message: >-
      kube_vip_enableServicesElection has no effect, because the run passes it under a name that kube-vip does not read.
      No leader is elected for each Service.
    source: https://github.com/kubernetes-sigs/kubespray/pull/10433

  - id: etcdctl_wrapper_has_wrong_paths
    releases: [">=2.23.0 <2.24.0"]
    defect:
      - file: roles/etcdctl_etcdutl/templates/etcdctl.sh.j2
        has: 'etcd_cert_dir \}\}/etcd/ca.crt'
    operations: [cluster, upgrade]
    tags: [etcd, etcdctl]
    when:
      - variables.etcd_deployment_type != 'kubeadm'
    severity: info
    message: The script etcdctl.sh that the run installs names certificates that do not exist, so it does not work.
    fix: Call etcdctl itself, with ca.pem and the host's admin certificate from etcd_cert_dir.
    source: https://github.com/kubernetes-sigs/kubespray/pull/10467

  - id: cilium_command_is_an_archive
    releases: [">=2.23.0 <2.24.0"]
    defect:
      - file: roles/network_plugin/cilium/tasks/install.yml
        has: downloads.ciliumcli.dest
    operations: [cluster, upgrade]
    tags: [network, cilium]
    when:
      - variables.kube_network_plugin == 'cilium' || is_on(variables.cilium_deploy_additionally)
    severity: info
    message: The run installs the archive of the command cilium in place of the command. Cilium itself works.
    fix: Unpack that file, and put the program in its place.
    source: https://github.com/kubernetes-sigs/kubespray/pull/10575

  - id: kata_cannot_find_virtiofsd
    releases: [">=2.23.0 <2.24.0"]
    defect:
      - file: roles/container-engine/kata-containers/templates/configuration-qemu.toml.j2
        lacks: libexec/virtiofsd
      - file: [roles/download/defaults/main.yml, roles/download/defaults/main/main.yml]
        has: '^kata_containers_version: 3'
    operations: [cluster, upgrade, scale]
    tags: [container-engine, kata-containers]
    each_host: k8s_cluster
    when:
      - is_on(variables.kata_containers_enabled)
      - version_in(variables.kata_containers_version, '>=2.5')
    defaults: {kata_containers_enabled: false, kata_containers_version: 3.1.3}
    severity: error
    error_when: host.is_new
    message: >-
      Kata's configuration names virtiofsd at the path that it had before Kata 2.5. The run ends green, but on a new
      host no pod can start under Kata.
    set: {kata_containers_version: 2.4.1}
    source: https://github.com/kubernetes-sigs/kubespray/pull/10466

  - id: reset_restarts_network_anyway
    releases: [">=2.18.0 <2.24.0"]
    defect:
      - file: roles/reset/tasks/main.yml
        has: '- reset_restart_network$'
    operations: [remove_node, reset]
    tags: [reset, services, network]
    when:
      - type(variables.reset_restart_network) == 'string' && matches(variables.reset_restart_network, '^(false|no)$')
    defaults: {reset_restart_network: true}
    severity: warning
    message: >-
      reset_restart_network is a text, as `-e name=value` makes it, and this release takes it for true. The run
      restarts the network of each host that it removes.
    fix: "Give it as a boolean, in JSON or in a file:"
    set: {reset_restart_network: false}
    source: https://github.com/kubernetes-sigs/kubespray/pull/10512

  - id: control_plane_loses_its_taint
    releases: [">=2.21.0 <2.23.1"]
    defect:
      - file: roles/upgrade/pre-upgrade/tasks/main.yml
        lacks: legacy taints
      - file: roles/kubespray-defaults/defaults/main.yaml
        has: '^kube_version: v1\.2[5-7]'
    operations: [upgrade]
    when:
      - version_in(now.kubernetes, '<1.25') && version_in(planned.kubernetes, '>=1.25')
      - >-
        nodes[?taints[?key == 'node-role.kubernetes.io/master']
        && !(taints[?key == 'node-role.kubernetes.io/control-plane'])]
    severity: warning
    message: >-
      A control-plane node has only the old taint, which kubeadm removes in the upgrade to 1.25. The run does not add
      the new one, so any pod can then be scheduled there.
    fix: >-
      Before the run, give each such node the new taint:
      `kubectl taint node NODE node-role.kubernetes.io/control-plane:NoSchedule`.
    source: https://github.com/kubernetes-sigs/kubespray/pull/10532

  - id: cloud_pods_refuse_the_old_taint
    releases: [">=2.24.0"]
    defect:
      - file: roles/kubernetes-apps/external_cloud_controller/vsphere/templates/*-ds.yml.j2
        lacks: node-role.kubernetes.io/master
    operations: [cluster, upgrade]
    tags: [external-cloud-controller, apps]
    when:
      - contains(['openstack', 'vsphere'], variables.external_cloud_provider) || is_on(variables.vsphere_csi_enabled)
      - version_in(now.kubernetes, '>=1.25')
      - nodes[?taints[?key == 'node-role.kubernetes.io/master']]
    severity: warning
    message: >-
      A node still has the taint node-role.kubernetes.io/master. The cloud controller and vSphere's driver run only on
      the control plane and no longer tolerate that taint, so their new pods cannot be scheduled there.
    fix: >-
      Check that those nodes have the taint node-role.kubernetes.io/control-plane, and then remove the old one:
      `kubectl taint node NODE node-role.kubernetes.io/master-`.
    source: https://github.com/kubernetes-sigs/kubespray/pull/10464

  - id: hubble_metrics_announce_wrong_port
    releases: [">=2.20.0 <2.24.0"]
    defect:
      - file: roles/network_plugin/cilium/templates/hubble/service.yml.j2
        has: 'prometheus.io/port: "9091"'
      - file: roles/network_plugin/cilium/defaults/main.yml
        has: cilium_hubble_scrape_port
    operations: [cluster, upgrade]
    tags: [network, cilium]
    when:
      - is_on(variables.cilium_enable_hubble_metrics)
      - is_on(variables.cilium_enable_hubble) && is_on(variables.cilium_hubble_install)
      - version_in(variables.cilium_version, '>=1.12') && to_string(variables.cilium_hubble_scrape_port) != '9091'
    defaults:
      cilium_enable_hubble: false
      cilium_enable_hubble_metrics: false
      cilium_hubble_install: false
      cilium_hubble_scrape_port: null
    severity: warning
    message: >-
      The Service hubble-metrics tells Prometheus to scrape port 9091, but Hubble listens on another. A Prometheus that
      follows the annotation gets no metrics.
    set: {cilium_hubble_scrape_port: 9091}
    source: https://github.com/kubernetes-sigs/kubespray/pull/10519

  - id: hubble_relay_lacks_cluster_name
    releases: [">=2.19.0 <2.24.0"]
    defect:
      - file: roles/network_plugin/cilium/templates/hubble/config.yml.j2
        has: peer-service
        lacks: cluster-name
    operations: [cluster, upgrade]
    tags: [network, cilium]
    when:
      - is_on(variables.cilium_hubble_tls_generate)
      - is_on(variables.cilium_enable_hubble) && is_on(variables.cilium_hubble_install)
      - variables.cilium_cluster_name != 'default'
    defaults:
      cilium_cluster_name: default
      cilium_enable_hubble: false
      cilium_hubble_install: false
      cilium_hubble_tls_generate: false
    severity: warning
    message: >-
      Hubble's certificates carry your cilium_cluster_name, but its relay is not told that name. It may refuse the
      agents' certificates, and show no flows.
    fix: After the run, add cluster-name to the ConfigMap hubble-relay-config, and restart the relay.
    source: https://github.com/kubernetes-sigs/kubespray/pull/10614

  - id: containerd_cannot_find_runc
    releases: [">=2.18.0 <2.24.0"]
    defect:
      - file: roles/container-engine/containerd/defaults/main.yml
        lacks: '[bB]inaryName'
    operations: [cluster, upgrade, scale]
    tags: [container-engine, containerd]
    each_host: k8s_cluster
    when:
      - is_set.bin_dir && !matches(variables.bin_dir, '^(/usr(/local)?)?/s?bin/?$')
      - variables.container_manager == 'containerd' && !(is_set.runc_bin_dir || is_set.containerd_runc_runtime)
      - host.system.id != 'flatcar'
    severity: warning
    message: >-
      The run installs runc into bin_dir, but containerd looks for it only in systemd's PATH. Unless the host has
      another runc there, no container starts.
    set: {runc_bin_dir: /usr/local/bin}
    source: https://github.com/kubernetes-sigs/kubespray/pull/10154

  - id: renewal_timer_invalid_from_seventh_host
    releases: [">=2.18.0 <2.24.0"]
    defect:
      - file: roles/kubernetes/control-plane/defaults/main/main.yml
        has: 'index\(inventory_hostname\)'
    operations: [cluster, upgrade]
    tags: [master]
    each_host: kube_control_plane
    when:
      - contains(groups.kube_control_plane[6:], host.name)
      - is_on(variables.auto_renew_certificates) && !(is_set.auto_renew_certificates_systemd_calendar)
    defaults: {auto_renew_certificates: false}
    severity: error
    message: >-
      The timer that renews certificates is set ten minutes later on each control-plane host. The seventh gets 03:60,
      which systemd refuses, and the run fails.
    fix: "Set the time yourself, if you can to a different one for each host:"
    set: {auto_renew_certificates_systemd_calendar: "Mon *-*-1,2,3,4,5,6,7 03:00:00"}
    source: https://github.com/kubernetes-sigs/kubespray/pull/10596

  - id: crio_removal_adds_a_dead_repository
    releases: [">=2.21.0 <2.24.0"]
    defect:
      - file: roles/container-engine/cri-o/tasks/reset.yml
        has: 'crio_download_crio.*\n +state: present'
      - file: roles/container-engine/cri-o/tasks/cleanup.yaml
    operations: [cluster, upgrade]
    tags: [container-engine, validate-container-engine]
    each_host: k8s_cluster
    when:
      - variables.container_manager != 'crio'
      - matches(host.node.containerRuntimeVersion, '^cri-o') && contains(host.system.like, 'debian')
    severity: warning
    message: >-
      To change the runtime, the run drains this node and stops its kubelet. It then adds CRI-O's old apt repository
      where it should remove it, and fails if apt cannot read that.
    fix: Drain the node and stop and disable crio.service yourself before the run, which then skips the removal.
    source: https://github.com/kubernetes-sigs/kubespray/pull/10197

  - id: crio_install_fetches_a_retired_key
    releases: [">=2.21.0 <2.24.0"]
    defect:
      - file: roles/container-engine/cri-o/tasks/cleanup.yaml
        has: Release\.key
    operations: [cluster, upgrade, scale]
    tags: [container-engine, crio]
    each_host: k8s_cluster
    when:
      - variables.container_manager == 'crio' && !(is_set.crio_download_base)
      - contains(host.system.like, 'debian')
    severity: warning
    message: >-
      The run downloads the key of CRI-O's retired apt repository, only to remove it. It fails if the host is offline,
      or if that key is gone for this system, as it is for several.
    fix: Delete the import of cleanup.yaml from roles/container-engine/cri-o/tasks/main.yaml.
    source: https://github.com/kubernetes-sigs/kubespray/pull/10702

  - id: assertion_unsafe_for_patched_ansible
    releases: [">=2.23.0 <2.23.2"]
    defect:
      - file: roles/kubernetes/preinstall/tasks/0040-verify-settings.yml
        has: "groups.get\\('\\{\\{ item"
      - file: requirements.txt
        has: '^ansible==7'
        lacks: '^ansible-core'
    operations: [cluster, upgrade, scale]
    tags: [preinstall, asserts]
    when:
      - "!is_on(variables.ignore_assert_errors)"
    severity: info
    message: >-
      Under ansible-core 2.14.12 or later, which this release's requirements.txt installs today, the run stops at its
      first assertion with "Conditional is marked as unsafe".
    fix: Install ansible-core 2.14.11 in Kubespray's virtualenv.
    source: https://github.com/kubernetes-sigs/kubespray/issues/10688

  - id: api_servers_restart_together_for_etcd
    releases: [">=2.18.0 <2.24.0"]
    defect:
      - file: roles/kubernetes/control-plane/tasks/kubeadm-fix-apiserver.yml
        has: --etcd-servers=
    operations: [cluster]
    tags: [master]
    each_host: etcd
    when:
      - "!(operation.first_install) && variables.etcd_deployment_type != 'kubeadm'"
      - host.joins_etcd && length(control_plane[?installed]) > `1`
    severity: warning
    message: >-
      A new etcd host changes --etcd-servers, and the run edits that on all control-plane hosts at once. Every API
      server restarts at the same time, and the API can be down for a minute or more.
    fix: Plan for that outage, or use upgrade-cluster.yml, which takes one host at a time.
    source: https://github.com/kubernetes-sigs/kubespray/issues/9696

  - id: coredns_rollout_has_no_free_node
    releases: [">=2.18.0 <2.24.0"]
    defect:
      - file: roles/kubernetes-apps/ansible/templates/coredns-deployment.yml.j2
        has: 'maxUnavailable: 0(.*\n)+ +podAntiAffinity:\n +required'
    operations: [upgrade]
    tags: [apps, coredns]
    when:
      - variables.dns_mode == 'coredns' || variables.dns_mode == 'coredns_dual'
      - (deployments[?namespace == 'kube-system' && name == 'coredns'].replicas | [0]) >= length(nodes)
    severity: info
    message: >-
      Every node has a CoreDNS pod, and a new one may neither share a node nor replace an old one first. If the run
      changes CoreDNS, the new pod stays Pending and the old ones go on serving.
    fix: After the run, delete the old CoreDNS pods one at a time.
    source: https://github.com/kubernetes-sigs/kubespray/pull/10748

  - id: suse_ntp_service_misnamed
    releases: [">=2.20.0 <2.24.0"]
    defect:
      - file: roles/kubernetes/preinstall/tasks/0081-ntp-configurations.yml
        has: 'RedHat.\]? -%\}\n +ntpd'
    operations: [cluster, upgrade, scale]
    tags: [preinstall, bootstrap-os]
    each_host: all
    when:
      - is_on(variables.ntp_enabled) && variables.ntp_package != 'chrony'
      - contains(host.system.like, 'suse')
    defaults: {ntp_enabled: false, ntp_package: null}
    severity: error
    message: The run starts the service ntp, which SUSE calls ntpd, and fails.
    set: {ntp_package: chrony}
    source: https://github.com/kubernetes-sigs/kubespray/pull/10786

  - id: suse_pyyaml_package_misnamed
    releases: [">=2.23.0 <2.24.0"]
    defect:
      - file: roles/kubernetes-apps/helm/vars/suse.yml
        has: python3-pyyaml
    operations: [cluster, upgrade]
    tags: [apps, helm, kubelet-csr-approver]
    each_host: kube_control_plane
    when:
      - is_on(variables.helm_enabled) || is_on(variables.kubelet_csr_approver_enabled)
      - variables.pyyaml_package != 'python3-PyYAML' && contains(host.system.like, 'suse')
    defaults: {helm_enabled: false, pyyaml_package: null}
    severity: warning
    message: Before Helm, the run installs python3-pyyaml. SUSE calls that package python3-PyYAML, so the task can fail.
    fix: Add `-e pyyaml_package=python3-PyYAML` to the run. A value in the inventory is overridden.
    source: https://github.com/kubernetes-sigs/kubespray/pull/10794

  - id: kubelet_tag_skips_the_hosts_facts
    releases: [">=2.18.0 <2.24.0"]
    defect:
      - file: roles/kubernetes/node/tasks/main.yml
        has: 'facts\.yml\n +tags:\n +- facts\n\n'
    operations: [cluster, upgrade, scale]
    tags: [kubelet]
    each_host: k8s_cluster
    when:
      - contains(operation.tags, 'kubelet') && !(operation.tags[?@ == 'node' || @ == 'facts' || @ == 'all'])
      - "!(is_set.kube_resolv_conf) && contains(['ubuntu', 'fedora'], host.system.id)"
    severity: warning
    message: >-
      With only the tag kubelet, the run does not load this system's own settings. It points the kubelet to
      /etc/resolv.conf, which names systemd-resolved's local stub, and pods that use the node's DNS can no longer
      resolve.
    fix: Run with `--tags facts,kubelet`.
    source: https://github.com/kubernetes-sigs/kubespray/pull/10423

  - id: crio_removal_lacks_repository_variables
    releases: [">=2.24.0"]
    defect:
      - file: roles/container-engine/cri-o/tasks/reset.yml
        has: crio_download_base
      - file: roles/container-engine/cri-o/defaults/main.yml
        lacks: '^crio_download_base:'
    operations: [cluster, upgrade]
    tags: [container-engine, validate-container-engine]
    each_host: k8s_cluster
    when:
      - variables.container_manager != 'crio' && !(is_set.crio_download_base && is_set.crio_download_crio)
      - matches(host.node.containerRuntimeVersion, '^cri-o') && contains(host.system.like, 'debian')
    severity: error
    message: >-
      To change the runtime, the run drains this node and stops its kubelet. It then fails to remove CRI-O's old apt
      repositories, because the variables that name them are not defined, and leaves the node down.
    fix: "Define them. They are only looked for in apt's lists:"
    set:
      crio_download_base: download.opensuse.org/repositories/devel:kubic:libcontainers:stable
      crio_download_crio: "http://download.opensuse.org/repositories/devel:kubic:libcontainers:stable:/cri-o:/"
    source: https://github.com/kubernetes-sigs/kubespray/pull/10702
