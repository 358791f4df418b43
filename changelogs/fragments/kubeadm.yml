---
minor_changes:
  - >-
    preflight - report the state of a cluster over which ``kubeadm upgrade`` or ``kubeadm join`` fails, also under
    Kubespray, with the checks ``upgrade.kubeadm_config``, ``upgrade.kubeadm_node``, ``upgrade.kubeadm_pods``,
    ``upgrade.manifest_repeated``, ``upgrade.edit_reverted``, ``upgrade.join_refused`` and ``upgrade.endpoint_missing``.
