---
advisories:
  - id: calico_controllers_cannot_read_tiers
    releases: [">=2.27.0 <2.28.0"]
    defect:
      - file: roles/kubernetes-apps/policy_controller/calico/templates/calico-kube-cr.yml.j2
        lacks: tiers
      - file: roles/kubespray?defaults/*/main/checksums.yml
        has: '^calico_crds_archive_checksums:\n(.*\n){0,3} +v?3\.29\.'
    operations: [cluster, upgrade]
    tags: [apps, policy-controller]
    when:
      - variables.kube_network_plugin == 'calico'
      - variables.calico_datastore == 'kdd'
      - version_in(variables.calico_version, '>=3.29')
      - is_on(variables.enable_network_policy)
    defaults: {enable_network_policy: true}
    severity: warning
    message: >-
      The ClusterRole of calico-kube-controllers has no rule for tiers, which Calico uses from 3.29 on. The run ends
      green, but the controller is refused whenever it reads or creates a tier.
    fix: >-
      Bind a ClusterRole that creates and reads tiers in crd.projectcalico.org to the service account
      kube-system/calico-kube-controllers, and waive this advisory.
    source: https://github.com/kubernetes-sigs/kubespray/issues/11942

  - id: cilium_objects_not_adopted_by_helm
    releases: [">=2.28.1 <2.30.0"]
    defect:
      - file: roles/network_plugin/cilium/tasks/main.yml
        has: cilium_remove_old_resources
    operations: [cluster, upgrade]
    tags: [network, cilium]
    when:
      - variables.kube_network_plugin == 'cilium' || is_on(variables.cilium_deploy_additionally)
      - daemonsets[?namespace == 'kube-system' && name == 'cilium' && labels."app.kubernetes.io/managed-by" != 'Helm']
      - "!is_on(variables.cilium_remove_old_resources)"
    defaults: {cilium_remove_old_resources: false}
    severity: error
    message: >-
      Cilium was installed from plain manifests, and this release installs it with Helm. Helm does not adopt objects
      that it did not make, so the run fails at Cilium's install.
    fix: >-
      Have the old objects removed first, for one run only. Pods lose their network until Cilium is back:
    set: {cilium_remove_old_resources: true}
    fixed: false
    source: https://github.com/kubernetes-sigs/kubespray/issues/12252

  - id: cilium_cannot_move_to_helm
    releases: [">=2.28.0 <2.28.1", ">=2.30.0"]
    defect:
      - file: roles/network_plugin/cilium/templates/values.yaml.j2
      - file: roles/network_plugin/cilium/tasks/main.yml
        lacks: cilium_remove_old_resources
    operations: [cluster, upgrade]
    tags: [network, cilium]
    when:
      - variables.kube_network_plugin == 'cilium' || is_on(variables.cilium_deploy_additionally)
      - daemonsets[?namespace == 'kube-system' && name == 'cilium' && labels."app.kubernetes.io/managed-by" != 'Helm']
    severity: error
    message: >-
      Cilium was installed from plain manifests, and this release installs it with Helm. Helm does not adopt objects
      that it did not make, and this release cannot remove them, so the run fails at Cilium's install.
    fix: >-
      Move Cilium to Helm with one run of Kubespray 2.28.1 to 2.29.1 and `cilium_remove_old_resources: true`. Pods lose
      their network until Cilium is back.
    source: https://github.com/kubernetes-sigs/kubespray/issues/12252

  - id: cilium_cannot_write_cni_folder
    releases: [">=2.28.0"]
    defect:
      - file: roles/network_plugin/cilium/templates/values.yaml.j2
      - file: roles/network_plugin/cni/defaults/main.yml
        has: 'cni_bin_owner: .*kube_owner'
    operations: [cluster, upgrade, scale]
    tags: [network, cilium]
    when:
      - variables.kube_network_plugin == 'cilium' || is_on(variables.cilium_deploy_additionally)
      - variables.kube_owner && (variables.cni_bin_owner || variables.kube_owner) != 'root'
      - "!is_on(variables.cilium_extra_values.securityContext.privileged)"
      - "!matches(variables.cilium_install_extra_flags, 'securityContext.privileged=true')"
    defaults: {kube_owner: kube, cni_bin_owner: null, cilium_extra_values: {}, cilium_install_extra_flags: ''}
    severity: error
    # With none, no task sets the folder's owner.
    error_when: variables.kube_network_plugin != 'none'
    message: >-
      The run gives /opt/cni/bin to a user other than root. Cilium's agent is not privileged, so it cannot write there,
      and its pods do not start.
    set: {kube_owner: root}
    source: https://github.com/kubernetes-sigs/kubespray/blob/v2.30.0/docs/CNI/cilium.md

  - id: removed_member_stays_in_events_etcd
    releases: [">=2.18.0"]
    defect:
      - file: roles/remove-node/remove-etcd-node/tasks/main.yml
        lacks: events|2383
    operations: [remove_node]
    each_host: etcd
    when:
      - is_on(variables.etcd_events_cluster_enabled) || is_on(variables.etcd_events_cluster_setup)
      - variables.etcd_deployment_type != 'kubeadm'
    defaults: {etcd_events_cluster_enabled: false, etcd_events_cluster_setup: false}
    severity: error
    error_when: length(groups.etcd) == `2`
    message: >-
      The run removes this member from the main etcd cluster only. It stays a member of the events cluster, where it
      counts against the quorum, and a replacement under its name or address cannot start. An events cluster of two
      members loses its quorum.
    fix: >-
      Before the run, remove it from the events cluster yourself: on another etcd host, use `etcdctl member list` and
      `etcdctl member remove` with --endpoints https://127.0.0.1:2383. Then waive this advisory.
    source: https://github.com/kubernetes-sigs/kubespray/issues/11143

  - id: cilium_disables_multus
    releases: [">=2.19.0"]
    defect:
      - file: roles/network_plugin/cilium/defaults/main.yml
        has: '^cilium_cni_exclusive:'
    operations: [cluster, upgrade]
    tags: [network, cilium, multus]
    when:
      - variables.kube_network_plugin == 'cilium' && is_on(variables.kube_network_plugin_multus)
      - is_on(variables.cilium_cni_exclusive) && variables.cilium_extra_values.cni.exclusive != `false`
    defaults: {kube_network_plugin_multus: false, cilium_cni_exclusive: true, cilium_extra_values: {}}
    severity: warning
    message: >-
      Cilium renames every other file in /etc/cni/net.d, that of Multus too. Pods then start without their further
      networks, and nothing reports it.
    set: {cilium_cni_exclusive: false}
    source: https://github.com/k8snetworkplumbingwg/multus-cni/issues/972

  - id: recovery_knows_no_stacked_etcd
    releases: [">=2.18.0"]
    defect:
      - file: roles/recover_control_plane/etcd/tasks/*.yml
        has: admin-
        lacks: kubeadm
    operations: [recover]
    when: stacks_etcd && groups.broken_etcd
    severity: warning
    message: >-
      The recovery calls etcd with the certificates of a host deployment, which kubeadm's static pods do not have. It
      cannot tell whether etcd has a quorum, nor remove the broken members.
    fix: >-
      While etcd has a quorum, remove each broken host with remove-node.yml, and add it again with cluster.yml. Without
      one, restore a snapshot by hand.
    source: https://github.com/kubernetes-sigs/kubespray/issues/7667

  - id: recovery_needs_removed_etcdctl_command
    releases: [">=2.31.0"]
    defect:
      - file: roles/recover_control_plane/etcd/tasks/recover_lost_quorum.yml
        has: etcdctl snapshot restore
      - file: roles/kubespray?defaults/*/main/checksums.yml
        has: '^etcd_binary_checksums:\n.*\n +3\.6\.'
    operations: [recover]
    when: groups.broken_etcd && !stacks_etcd && version_in(variables.etcd_version, '>=3.6')
    severity: warning
    message: >-
      If etcd has lost its quorum, the recovery deletes the surviving member's data and then calls `etcdctl snapshot
      restore`, which etcd 3.6 no longer has. It fails there, with only the snapshot in /tmp left.
    fix: |
      Copy the surviving member's data folder to a safe place first. Then, in the checkout:
        sed -i 's/etcdctl snapshot restore/etcdutl snapshot restore/' roles/recover_control_plane/etcd/tasks/recover_lost_quorum.yml
    source: https://github.com/kubernetes-sigs/kubespray/blob/v2.31.0/roles/recover_control_plane/etcd/tasks/recover_lost_quorum.yml

  - id: kube_proxy_removed_without_replacement
    operations: [cluster]
    when:
      - is_on(variables.kube_proxy_remove) && operation.first_install
      - >-
        variables.kube_network_plugin == 'flannel'
        || (variables.kube_network_plugin == 'calico' && !is_on(variables.calico_bpf_enabled))
      - "!is_on(variables.cilium_deploy_additionally)"
    defaults: {kube_proxy_remove: false, calico_bpf_enabled: false}
    severity: warning
    message: >-
      The run installs no kube-proxy, and this network plugin does not take its place. Until you install something that
      does, no Service has a working address, not even that of the API.
    set: {kube_proxy_remove: false}
    source: https://github.com/kubernetes-sigs/kubespray/blob/v2.31.0/roles/kubespray_defaults/defaults/main/main.yml

  - id: cilium_skips_a_minor
    operations: [cluster, upgrade]
    tags: [network, cilium]
    when:
      - variables.kube_network_plugin == 'cilium' || is_on(variables.cilium_deploy_additionally)
      - (minors_between(now.cilium, variables.cilium_version) || `0`) > `1`
      - "!is_on(variables.cilium_remove_old_resources)"
    defaults: {cilium_remove_old_resources: false}
    severity: warning
    message: >-
      The run takes Cilium past a minor. Cilium tests upgrades only from one minor to the next, so connections may break,
      and there is no supported way back.
    fix: Run once for each minor in between, with its latest patch in cilium_version.
    source: https://docs.cilium.io/en/stable/operations/upgrade/

  - id: cilium_deleted_at_every_run
    releases: [">=2.28.1 <2.30.0"]
    defect:
      - file: roles/network_plugin/cilium/tasks/remove_old_resources.yml
        has: 'kind: DaemonSet, name: cilium'
    operations: [cluster, upgrade]
    tags: [network, cilium]
    when:
      - is_on(variables.cilium_remove_old_resources)
      - variables.kube_network_plugin == 'cilium' || is_on(variables.cilium_deploy_additionally)
      - daemonsets[?namespace == 'kube-system' && name == 'cilium' && labels."app.kubernetes.io/managed-by" == 'Helm']
    defaults: {cilium_remove_old_resources: false}
    severity: warning
    message: >-
      Cilium has already moved to Helm, but cilium_remove_old_resources is still on. The run deletes the running agents,
      their accounts and their configuration again, and pods lose their network until Cilium is back.
    set: {cilium_remove_old_resources: false}
    source: https://github.com/kubernetes-sigs/kubespray/blob/v2.29.1/roles/network_plugin/cilium/tasks/remove_old_resources.yml

  - id: kube_vip_too_old_for_its_manifest
    releases: [">=2.30.0"]
    defect:
      - file: roles/kubernetes/node/templates/manifests/kube-vip.manifest.j2
        has: '"subnet" if kube_vip_version'
    operations: [cluster, upgrade]
    tags: [node, kube-vip]
    each_host: kube_control_plane
    when:
      - is_set.kube_vip_image_tag && is_on(variables.kube_vip_enabled)
      - version_in(variables.kube_vip_image_tag, '<0.9') && version_in(variables.kube_vip_version, '>=0.9')
    defaults: {kube_vip_enabled: false, kube_vip_image_tag: null, kube_vip_version: 1.0.3}
    severity: warning
    message: >-
      kube_vip_image_tag names a kube-vip before 0.9, but the run writes its manifest for kube_vip_version. It gets the
      length of its address's prefix as vip_subnet in place of vip_cidr, and may not bring the address up.
    fix: Give the version in kube_vip_version, without a v, and remove kube_vip_image_tag.
    source: https://github.com/kubernetes-sigs/kubespray/pull/12835

  - id: anonymous_binding_removed_without_waiting
    releases: [">=2.25.0"]
    defect:
      - file: roles/kubernetes/control-plane/tasks/kubeadm-setup.yml
        has: '^- name: Remove binding to anonymous user\n  command: .*\n  when: .*\n\n'
    operations: [upgrade]
    tags: [master, control-plane]
    when: is_on(variables.remove_anonymous_access)
    defaults: {remove_anonymous_access: false}
    severity: info
    message: >-
      Soon after it has upgraded the first control-plane host's runtime and kubelet, the run calls that host's API server
      once, without waiting for it. If the server is not back, the run fails at "Remove binding to anonymous user", and
      the node stays cordoned.
    fix: If it fails there, uncordon the node and run it again.
    source: https://github.com/kubernetes-sigs/kubespray/issues/13410

  - id: image_export_lacks_layers
    releases: [">=2.18.1 <2.24.0", ">=2.27.1"]
    defect:
      - file: roles/download/tasks/set_container_facts.yml
        has: 'image_save_command_on_localhost: .*/ctr -n k8s\.io image export'
      - file: ["roles/kubespray?defaults/*/main/download.yml", roles/download/defaults/main.yml, roles/download/defaults/main/main.yml]
        has: '^nerdctl_image_pull_command: .*/nerdctl '
    operations: [cluster, upgrade, scale]
    tags: [download]
    when:
      - is_on(variables.download_run_once) && is_on(variables.download_localhost)
      - (variables.container_manager_on_localhost || variables.container_manager) == 'containerd'
      - is_on(variables.download_container) && !is_on(variables.skip_downloads)
    defaults:
      download_run_once: false
      download_localhost: false
      container_manager_on_localhost: null
      download_container: true
      skip_downloads: false
    severity: warning
    message: >-
      The run pulls images on the controller with nerdctl, and exports them with ctr. If the controller has containerd 2.1
      or later, ctr may ask for content that nerdctl did not fetch, and the run fails with "content digest not found".
    fix: Let a node download the images, or keep the controller at a containerd before 2.1.
    source: https://github.com/kubernetes-sigs/kubespray/issues/13235

  - id: etcd_members_stop_together_before_3_6
    releases: [">=2.31.0"]
    defect:
      - file: roles/etcd/tasks/clean_v2_store.yml
        has: 'name: Stop etcd\n +service:'
      - file: playbooks/install_etcd.yml
        lacks: 'serial:'
    operations: [cluster, upgrade]
    tags: [etcd]
    when:
      - length(groups.etcd) > `1` && !stacks_etcd
      - version_in(now.etcd, '<3.6') && version_in(planned.etcd, '>=3.6')
    severity: info
    message: >-
      Before it installs etcd 3.6, the run stops all members and then starts them again. Requests to the API fail until
      they have a quorum again.
    fix: Upgrade at a quiet time.
    source: https://github.com/kubernetes-sigs/kubespray/blob/v2.31.0/roles/etcd/tasks/clean_v2_store.yml

  - id: gateway_api_too_large_to_apply
    releases: [">=2.30.0"]
    defect:
      - file: roles/kubernetes-apps/common_crds/gateway_api/tasks/main.yml
        has: '^  kube:'
        lacks: server.side
      - file: roles/kubespray_defaults/vars/main/checksums.yml
        has: '^gateway_api_experimental_crds_checksums:\n  no_arch:\n    1\.([4-9]|\d\d)\.'
    operations: [cluster]
    tags: [gateway_api]
    when:
      - is_on(variables.gateway_api_enabled) && variables.gateway_api_channel == 'experimental'
      - version_in(variables.gateway_api_version, '>=1.4')
    defaults: {gateway_api_enabled: false, gateway_api_channel: standard, gateway_api_version: 1.4.1}
    severity: error
    message: >-
      From Gateway API 1.4 on, the experimental definition of HTTPRoute does not fit into the annotation that `kubectl
      apply` writes. The API refuses it, and the run stops before it installs the network plugin.
    fix: "Apply the definitions yourself with `kubectl apply --server-side`, and set:"
    set: {gateway_api_enabled: false}
    source: https://github.com/kubernetes-sigs/kubespray/issues/13086

  - id: cilium_gets_no_ipsec_key
    releases: [">=2.28.0"]
    defect:
      - file: roles/network_plugin/cilium/templates/values.yaml.j2
        has: cilium_encryption_enabled
      - file: [roles/network_plugin/cilium/templates/*.j2, roles/network_plugin/cilium/templates/*/*.j2]
        lacks: cilium_ipsec_key
    operations: [cluster, upgrade]
    tags: [network, cilium]
    when:
      - variables.kube_network_plugin == 'cilium'
      - is_on(variables.cilium_encryption_enabled) && variables.cilium_encryption_type == 'ipsec'
    defaults: {cilium_encryption_enabled: false, cilium_encryption_type: ipsec}
    severity: error
    error_when: operation.first_install
    message: >-
      The run demands cilium_ipsec_key, but writes it to no Secret. Cilium's agents do not start, and a new key has no
      effect, unless you make the Secret cilium-ipsec-keys in kube-system yourself.
    fix: "Create that Secret before Cilium is installed, and waive this. Or use WireGuard:"
    set: {cilium_encryption_type: wireguard}
    source: https://github.com/kubernetes-sigs/kubespray/pull/13055

  - id: calico_assigns_ipv4_without_that_stack
    releases: [">=2.28.0"]
    defect:
      - file: roles/network_plugin/calico/templates/calico-config.yml.j2
        has: 'if ipv4_stack %\}\n +"assign_ipv4": "true"'
    operations: [cluster]
    tags: [network, calico]
    when:
      - variables.kube_network_plugin == 'calico' && !is_on(variables.ipv4_stack)
      - '!is_on(variables.calico_ipam_host_local)'
    defaults: {ipv4_stack: true, calico_ipam_host_local: false}
    severity: warning
    message: >-
      The run does not tell Calico that IPv4 is off. Calico makes an IPv4 pool of its own, and gives each pod an address
      from it.
    fix: Apply the change of Kubespray's pull request 13225 to your checkout.
    source: https://github.com/kubernetes-sigs/kubespray/pull/13225

  - id: metallb_controller_tolerations_ignored
    releases: [">=2.22.0"]
    defect:
      - file: roles/kubernetes-apps/metallb/defaults/main.yml
        has: ^metallb_controller_tolerations
      - file: roles/kubernetes-apps/metallb/templates/*.j2
        lacks: metallb_controller_tolerations
    operations: [cluster, upgrade]
    tags: [metallb]
    when: is_on(variables.metallb_enabled) && variables.metallb_controller_tolerations
    defaults: {metallb_enabled: false, metallb_controller_tolerations: []}
    severity: warning
    message: No template reads metallb_controller_tolerations. MetalLB's controller does not start on a node with those taints.
    fix: Move the list to metallb_config.controller.tolerations.
    source: https://github.com/kubernetes-sigs/kubespray/pull/13384

  - id: reset_needs_the_cni_archive
    releases: [">=2.19.0"]
    defect:
      - file: roles/reset/tasks/main.yml
        has: 'include_role:\n +name: "network_plugin/\{\{ kube_network_plugin \}\}"'
      - file: roles/network_plugin/flannel/meta/main.yml
        has: network_plugin/cni
    operations: [reset]
    tags: [reset, network]
    when: contains(['flannel', 'kube-router'], variables.kube_network_plugin)
    severity: warning
    message: >-
      Before it removes the plugin's interfaces, the reset unpacks the archive of the CNI plugins again. It fails on a
      host that no longer has that file in local_release_dir, as after a reboot that empties /tmp.
    fix: Delete the dependency on network_plugin/cni from the plugin's meta/main.yml for the reset.
    source: https://github.com/kubernetes-sigs/kubespray/pull/12766

  - id: upgrade_given_a_phase_of_init
    releases: [">=2.29.0"]
    defect:
      - file: roles/kubernetes/control-plane/templates/kubeadm-config.v1beta4.yaml.j2
        has: ^apply:\n(?:(?!node:).*\n)*?.*for skip_phase in kubeadm_init_phases_skip
    operations: [upgrade]
    tags: [master, control-plane]
    when:
      - is_set.kubeadm_init_phases_skip || is_set.kubeadm_init_phases_skip_default
      - >-
        matches(variables.kubeadm_init_phases_skip || variables.kubeadm_init_phases_skip_default,
        'mark-control-plane|upload-certs|kubelet-start|kubelet-finalize|show-join-command')
      - version_in(planned.kubernetes, '>=1.32')
    defaults: {kubeadm_init_phases_skip: [], kubeadm_init_phases_skip_default: [addon/coredns]}
    severity: warning
    message: >-
      The phases that `kubeadm init` skips are given to `kubeadm upgrade` too. It does not have one of yours, and refuses
      a phase that it does not know.
    fix: Take that phase out of the list for the upgrade.
    source: https://github.com/kubernetes-sigs/kubespray/pull/13066

  - id: argocd_image_has_no_registry_under_crio
    releases: [">=2.19.0"]
    defect:
      - file: roles/container-engine/cri-o/templates/unqualified.conf.j2
      - file: roles/kubernetes-apps/argocd/tasks/main.yml
        lacks: docker\.io
    operations: [cluster, upgrade]
    tags: [apps, argocd]
    when:
      - is_on(variables.argocd_enabled)
      - variables.container_manager == 'crio'
      - "!(variables.crio_registries[?is_on(unqualified)])"
      - version_in(variables.argocd_version, '<3.0')
    defaults: {argocd_enabled: false, argocd_version: 2.14.5, crio_registries: []}
    severity: warning
    message: >-
      Argo CD's manifest names the image of Redis without a registry, and the run gives CRI-O none in which to look for
      such names. The run ends green, but that pod cannot pull its image.
    fix: "Give CRI-O a registry for short names, beside any that you have:"
    set: {crio_registries: [{prefix: docker.io, location: docker.io, unqualified: true}]}
    source: https://github.com/kubernetes-sigs/kubespray/issues/13303
