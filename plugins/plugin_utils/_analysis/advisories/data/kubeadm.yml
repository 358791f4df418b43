---
advisories:
  - id: kubeadm_waits_for_unchanged_etcd
    installer: [kubespray, kubeadm]
    operations: [upgrade]
    when:
      - version_in(now.kubernetes, '>=1.28.0 <1.28.3')
      - stacks_etcd
      - version_in(planned.kubernetes, '>=1.28.3')
    severity: warning
    message: >-
      kubeadm 1.28.0 to 1.28.2 wrote default values into etcd's static pod, and later versions do not. If etcd's version
      stays the same, kubeadm takes that for a change, waits five minutes for a restart that never comes, and fails.
    fix: >-
      If etcd's version stays the same, give `kubeadm upgrade` the flag --etcd-upgrade=false. Or first remove the default
      values, such as dnsPolicy, restartPolicy and schedulerName, from /etc/kubernetes/manifests/etcd.yaml.
    source: https://github.com/kubernetes/kubeadm/issues/2957

  - id: kubeadm_resets_kubelet_configuration
    installer: kubeadm
    operations: [upgrade]
    when: version_in(planned.kubernetes, '>=1.30.0 <1.30.1')
    severity: warning
    message: >-
      kubeadm 1.30.0 does not download the kubelet's configuration in an upgrade. It writes the defaults to
      /var/lib/kubelet/config.yaml, so every setting of your own is lost.
    set: {belay_kube_version: 1.30.1}
    fix: "Upgrade to a later patch, and name it:"
    source: https://github.com/kubernetes/kubernetes/pull/124497

  - id: kubeadm_looks_for_node_by_hostname
    installer: kubeadm
    operations: [upgrade]
    each_host: k8s_cluster
    when:
      - version_in(planned.kubernetes, '>=1.34.0 <1.34.2')
      - "!contains(host.groups, 'kube_control_plane')"
      - host.node_name && host.hostname && host.node_name != host.hostname
    severity: error
    message: >-
      On a worker, this version of `kubeadm upgrade node` takes the host's name for that of its Node. They differ here,
      so it finds no Node, and fails.
    set: {belay_kube_version: 1.34.2}
    fix: "Upgrade to a later patch, and name it:"
    source: https://github.com/kubernetes/kubeadm/issues/3244

  - id: upgrade_restarts_stateful_sets
    installer: [kubespray, kubeadm]
    operations: [upgrade]
    when:
      - version_in(now.kubernetes, '<1.34')
      - version_in(planned.kubernetes, '>=1.34.0 <1.34.2')
    severity: warning
    message: >-
      The controller manager of Kubernetes 1.34.0 and 1.34.1 takes existing StatefulSets for changed. It rolls out their
      pods anew as soon as the control plane is upgraded.
    fix: Upgrade to Kubernetes 1.34.2 or later.
    source: https://github.com/kubernetes/kubernetes/pull/135087

  - id: kubeadm_refuses_empty_flags_file
    installer: kubeadm
    operations: [upgrade]
    each_host: k8s_cluster
    when:
      - version_in(planned.kubernetes, '>=1.35.0 <1.35.1')
      - matches(files."/var/lib/kubelet/kubeadm-flags.env".text, '^KUBELET_KUBEADM_ARGS=" *"\s*$')
    severity: error
    message: >-
      kubeadm gives this host's kubelet no flag, and kubeadm 1.35.0 takes that for a damaged file. The upgrade fails in
      its last phase.
    set: {belay_kube_version: 1.35.1}
    fix: "Upgrade to a later patch, and name it:"
    source: https://github.com/kubernetes/kubeadm/issues/3279

  - id: kubeadm_job_needs_the_only_node
    installer: kubeadm
    operations: [upgrade]
    when:
      - version_in(planned.kubernetes, '>=1.30.0 <1.30.1')
      - length(nodes) == `1`
    severity: warning
    message: >-
      kubeadm 1.30.0 runs a Job before it upgrades, even where no node takes pods. If your playbook drains the only node
      first, the upgrade fails.
    set: {belay_kube_version: 1.30.1}
    fix: "Upgrade to a later patch, and name it:"
    source: https://github.com/kubernetes/kubeadm/issues/3049

  - id: kubeadm_does_not_know_this_coredns
    installer: kubeadm
    operations: [upgrade]
    when:
      - image_tags."kube-system/coredns"
      - >-
        !matches(image_tags."kube-system/coredns", '^v?\d+\.\d+\.\d+$')
        || (version_in(image_tags."kube-system/coredns", '>=1.12') && version_in(now.kubernetes, '<1.32'))
        || (version_in(image_tags."kube-system/coredns", '>=1.13') && version_in(now.kubernetes, '<1.34'))
    severity: warning
    message: >-
      kubeadm takes CoreDNS's version from its image's tag, and does not know this one. It cannot migrate the Corefile:
      it stops at its check CoreDNSMigration, or goes on and puts its own image under the Corefile as it is.
    fix: >-
      Put back the image of CoreDNS that kubeadm installed. If you manage CoreDNS yourself, have the upgrade skip the
      phase addon/coredns and ignore the checks CoreDNSMigration and CoreDNSUnsupportedPlugins.
    source: https://github.com/kubernetes/kubernetes/issues/84326

  - id: new_api_server_cannot_reach_kubelets
    installer: [kubespray, kubeadm]
    operations: [cluster, scale]
    each_host: kube_control_plane
    when:
      - '!(operation.first_install) && host.is_new'
      - >-
        (version_in(now.kubernetes, '>=1.33 <1.33.12') && version_in(planned.kubernetes, '>=1.33.12'))
        || (version_in(now.kubernetes, '>=1.34 <1.34.8') && version_in(planned.kubernetes, '>=1.34.8'))
        || (version_in(now.kubernetes, '>=1.35 <1.35.5') && version_in(planned.kubernetes, '>=1.35.5'))
        || (version_in(now.kubernetes, '>=1.36 <1.36.1') && version_in(planned.kubernetes, '>=1.36.1'))
    severity: warning
    message: >-
      This patch of kubeadm gives the new API server a client certificate that needs the ClusterRoleBinding
      kubeadm:apiserver-kubelet-client. A join does not create it, and the cluster's older kubeadm did not. Kubelets will
      refuse `kubectl logs` and `kubectl exec` through this server.
    fix: Upgrade the cluster first, or add the host with the version that the cluster has.
    source: https://github.com/kubernetes/kubernetes/pull/138957

  - id: upgrade_removes_ceph_volumes
    installer: [kubespray, kubeadm]
    operations: [upgrade]
    when:
      - version_in(now.kubernetes, '<1.31') && version_in(planned.kubernetes, '>=1.31')
      - storage_classes[?contains(['kubernetes.io/rbd', 'ceph.com/rbd', 'ceph.com/cephfs'], provisioner)]
    severity: warning
    message: >-
      A StorageClass makes volumes of the type rbd or cephfs, which kubelets no longer mount from Kubernetes 1.31 on. A
      pod with such a volume does not start on an upgraded node.
    fix: Move those volumes to Ceph's CSI driver first, and delete the StorageClass.
    source: https://github.com/kubernetes/kubernetes/pull/124546

  - id: upgrade_removes_volume_plugins
    installer: [kubespray, kubeadm]
    operations: [upgrade]
    when:
      - version_in(now.kubernetes, '<1.25') && version_in(planned.kubernetes, '>=1.25')
      - storage_classes[?contains(['kubernetes.io/flocker', 'kubernetes.io/quobyte', 'kubernetes.io/storageos'], provisioner)]
    severity: warning
    message: >-
      A StorageClass makes volumes of the type flocker, quobyte or storageos, which Kubernetes 1.25 no longer has. A pod
      with such a volume does not start on an upgraded node.
    fix: Move those volumes to a CSI driver first, and delete the StorageClass.
    source: https://github.com/kubernetes/kubernetes/pull/111619

  - id: kubelet_cannot_read_resize_state
    operations: [upgrade]
    each_host: k8s_cluster
    when:
      - matches(variables.kubelet_feature_gates || variables.kube_feature_gates, 'InPlacePodVerticalScaling=[Tt]rue')
      - version_in(host.node.kubeletVersion, '<1.32') && version_in(planned.kubernetes, '>=1.32')
    severity: warning
    message: >-
      Kubernetes 1.32 has another format for the state of InPlacePodVerticalScaling. The new kubelet does not start on the
      file that the old one left.
    fix: Delete /var/lib/kubelet/pod_status_manager_state on each node when its kubelet is replaced.
    source: https://github.com/kubernetes/kubernetes/pull/126620

  - id: evented_pleg_breaks_static_pods
    operations: [cluster, upgrade]
    each_host: kube_control_plane
    when:
      - matches(variables.kubelet_feature_gates || variables.kube_feature_gates, 'EventedPLEG=[Tt]rue')
      - version_in(planned.kubernetes, '>=1.29 <1.30')
    severity: warning
    message: With the feature gate EventedPLEG, the kubelet of Kubernetes 1.29 can fail to run static pods, and so the control plane.
    fix: Remove the gate.
    source: https://github.com/kubernetes/kubernetes/issues/121349
