---
major_changes:
  - >-
    The playbook ``belay.k8s.move_endpoint`` moves a Kubespray or kubeadm cluster to a new address, name or load balancer
    for its API, without restarting an API server. With it, the first control-plane host can be replaced, also when it is dead.
minor_changes:
  - >-
    The check ``upgrade.endpoint_leaves`` stops the removal of a control-plane host at whose address the cluster calls its
    API. ``upgrade.endpoint_change`` warns when the inventory has another endpoint than ``cluster-info``.
