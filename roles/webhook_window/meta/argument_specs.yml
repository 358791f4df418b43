---
argument_specs:
  main:
    short_description: Let one run past the admission webhooks that are in its way, and restore them afterwards
    description:
      - Exempts only the requests that the run depends on, from only the webhooks that would stop them.
      - Records what it changed in the cluster, so that any controller can close the window.
      - Finds the installer, the operation and the hosts as the role C(belay.k8s.preflight) does, from the same variables.
    options:
      belay_webhook_window:
        description: What the window is to be. The role needs it, and its two playbooks set it.
        type: str
        choices: [open, closed]
      belay_webhook_window_users:
        description: Users whose every request skips the opened webhooks, such as an installer that applies add-ons.
        type: list
        elements: str
        default: []
      belay_operation:
        description: The installer's run. By default from its playbook on the command line, else V(cluster).
        type: str
        choices: [cluster, upgrade, scale, remove_node, recover, reset, redeploy_certificates, redeploy_ca]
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
