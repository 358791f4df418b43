---
argument_specs:
  main:
    short_description: Rotate CAs and the key that signs tokens
    version_added: 0.2.0
    description:
      - Replaces the cluster's CAs and its service-account key in two phases, so that at every step everyone who must trust another does.
      - V(prepare) makes both trusted and the new one used. V(complete) drops the old one, and proves that every server refuses it.
        V(rollback) undoes V(prepare).
    options:
      belay_rotate:
        description: What to rotate. It may be left out while a rotation is unfinished.
        type: list
        elements: str
        choices: [service_account, front_proxy_ca, etcd_ca, cluster_ca]
        default: []
      belay_rotate_label:
        description: A name for this rotation, such as V(2027-q1). Once a rotation of that name is complete, running it again does nothing.
        type: raw
      belay_rotate_phase:
        description: The phase to carry out.
        type: str
        choices: [prepare, complete, rollback]
        default: prepare
      belay_rotate_kubeconfig:
        description:
          - The file on the controller to which V(prepare) copies the new admin kubeconfig, readable by its owner alone.
          - Without it, the key stays on the hosts, and the output says where.
        type: path
      belay_rotate_restart_pods:
        description:
          - Before V(complete), evict the pods that may still hold the old credential, one at a time and within their disruption budgets.
          - Pods that no controller would create again are left.
        type: bool
        default: false
      belay_rotate_ignore:
        description: Shell patterns of the holders that may break, as the output names them, such as V(pod/batch/*).
        type: list
        elements: str
        default: []
      belay_backup_dir:
        description: The folder on the hosts for backups.
        type: str
        default: /var/lib/belay/backups
      belay_batch_size:
        description: How many workers are changed side by side. Hosts of the control plane and of etcd always go one at a time.
        type: int
        default: 20
      belay_pause:
        description:
          - Seconds that an API server must have run before it is restarted, where a controller manager runs beside it.
          - With 0, nothing waits between restarts, not even for load balancers. If only C(belay_encryption_pause) is set, that counts.
        type: float
        default: 140
      belay_lease:
        description: Seconds after a run's last sign of life until another controller may take over. If only C(belay_encryption_lease) is set, that counts.
        type: float
        default: 120
      belay_restart_commands:
        description:
          - For each host, shell commands that restart its programs. Each may return at once. By default, systemctl or the container runtime is used.
          - The keys are V(etcd), V(etcd-events), V(kube-apiserver), V(kube-controller-manager), V(kube-scheduler) and V(kubelet), or the
            namespace/name of another static pod.
        type: dict
        default: {}
      belay_balancer_delay:
        description:
          - Seconds that a load balancer needs to take back an API server that is ready again. No other is restarted meanwhile.
          - By default 40, which suits Kubespray's HAProxy and nginx, or C(belay_encryption_pause) if that is less.
        type: float
      belay_apiserver_restart_command:
        description: For each host, a shell command that makes its API server restart. It may return at once. By default, the container runtime is used.
        type: str
      belay_kubelet_restart_command:
        description: For each host, a shell command that restarts its kubelet. It may return at once. By default, systemctl is used.
        type: str
      belay_installer:
        description: By default V(openshift3) with the group C(OSEv3), V(kubespray) with its control-plane group, else V(kubeadm).
        type: str
        choices: [kubespray, kubeadm, openshift3]
      belay_control_plane_group:
        description:
          - On kubeadm, the group of the control-plane hosts.
          - By default the first of C(kube_control_plane), C(control_plane), C(controlplane), C(control_planes), C(masters) and C(master).
        type: str
      belay_lost_hosts:
        description: Hosts that are gone for good. They are not contacted, and count as dead. In a preflight, so do nodes being removed that do not answer.
        type: list
        elements: str
        default: []
      belay_kubespray_dir:
        description: The checkout whose defaults are read. By default found from the command line, the working folder or the installed collection.
        type: path
      belay_kubespray_version:
        description: The release, such as V(2.24.0), where there is no checkout. The bundled release data is used.
        type: raw
      belay_allowed_lookups:
        description: More lookups that may run while Kubespray's variables are resolved. C(password) never does.
        type: list
        elements: str
        default: []
      belay_timeout:
        description: Seconds that any one wait may take. By default, what fits the wait.
        type: float
      belay_root:
        description: For each host, a prefix for every path, those inside manifests and kubeconfigs too.
        type: str
        default: /
      belay_kubeconfig:
        description: For each host, the kubeconfig, without the prefix. By default the installer's C(admin.conf).
        type: str
      belay_kubectl:
        description: For each host, kubectl, without the prefix. By default the installer's.
        type: str
