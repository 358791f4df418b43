---
minor_changes:
  - verify - watches units and static pods that have only just started, and reports loops of system workloads' pods,
    containers that their liveness probe kills, a leader's or a node's lease that is missing, and programs without a unit.
  - verify - reads logs, tokens, Secrets and kubelets once, however long the cluster takes to settle.
  - preflight - under kubeadm, probes the ports of the network plugin that runs, for Calico, Cilium, Flannel, Canal, Antrea,
    kube-router, Kube-OVN, OVN-Kubernetes and Weave.
  - preflight - probes the paths between a joining host and up to seven workers outside ``--limit``.
