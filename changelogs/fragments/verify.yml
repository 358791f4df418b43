---
minor_changes:
  - verify - watches units and static pods that have only just started, and reports loops of system workloads' pods,
    containers that their liveness probe kills, a leader's or a node's lease that is missing, and programs without a unit.
  - verify - reads logs, tokens, Secrets and kubelets once, however long the cluster takes to settle.
  - preflight - under kubeadm, probes the ports of the network plugin that runs, for Calico, Cilium, Flannel, Canal, Antrea,
    kube-router, Kube-OVN, OVN-Kubernetes and Weave.
  - preflight - probes the paths between a joining host and up to seven workers outside ``--limit``.
  - preflight - under kubeadm, probes the images of a join and of an upgrade at the ``imageRepository`` of ``kubeadm-config``.
  - verify - under kubeadm, reports flags of ``kubeadm-config`` that a static pod lacks.
  - preflight, verify - the report says which sources were not probed, and which settings were not compared.
  - preflight - the host checks know zram and swap units, IPv6 forwarding, the kubelet's flags for eviction and reservations,
    and the settings and the folder of images that containerd really uses.
  - verify - tells a CNI configuration that containerd has not loaded from one that is missing.
