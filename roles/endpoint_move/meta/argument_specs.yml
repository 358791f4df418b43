---
argument_specs:
  main:
    short_description: Move the cluster to another endpoint of the API
    version_added: 0.2.0
    description:
      - Adds the new name to the API servers' certificates, and proves the new endpoint from every host.
      - Then it moves the kubeconfigs, kube-proxy, the network plugin, C(cluster-info) and C(kubeadm-config), and looks for what still names the old one.
      - On Kubespray, the inventory says where the endpoint is.
    options:
      belay_endpoint:
        description: On kubeadm, the new endpoint, such as V(api.example.com:6443). Without a port, it has that of the API servers.
        type: str
      belay_endpoint_ignore:
        description:
          - Places that may go on naming an old endpoint, as the playbook prints them. V(*) stands for any text.
          - They are neither moved nor reported. kubeadm's own kubeconfigs and ConfigMaps are always moved.
          - A Service that is named here, such as V(Service default/api), may be the new endpoint.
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
