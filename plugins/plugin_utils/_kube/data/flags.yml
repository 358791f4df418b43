---
# How kubeadm orders the values of a flag that is given twice.
covers: {Kubernetes: ["1.17", "1.36"]}

# By kubeadm's version, from which on it holds: whether the values of a flag that extraArgs gives twice are sorted.
# https://github.com/kubernetes/kubernetes/pull/135400
kubeadm_sorts_values:
  1.0.0: false
  1.31.0: true
  1.32.12: false
  1.33.0: true
  1.33.8: false
  1.34.0: true
  1.34.4: false
  1.35.0: true
  1.35.1: false
