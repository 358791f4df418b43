---
minor_changes:
  - >-
    advisories - more known defects of openshift-ansible 3.10 and 3.11, of version steps of Kubernetes and etcd, and of
    Kubespray where no release has the fix yet, such as the experimental Gateway API and Cilium with IPsec.
  - advisories - defects of Kubespray of which only a part of the condition can be seen are notes or warnings that say when they bite.
  - advisory.pinned_component - knows what Cilium 1.13 to 1.20, Kube-OVN, MetalLB and Node Feature Discovery support.
  - upgrade.etcd_flag_removed - new check for settings that etcd 3.6 has removed, such as ``--enable-v2``.
  - upgrade.static_pod_refused - new check for static pods that refer to objects of the API, which the kubelet refuses from 1.34.
  - webhooks.policy_denies - also warns of a policy with custom parameters that covers the Job of kubeadm's health check.
bugfixes:
  - advisories - a release of openshift-ansible 3.11 is no longer offered as the way out of a defect of 3.10.
