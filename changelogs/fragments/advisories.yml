---
minor_changes:
  - >-
    advisories - more known defects of openshift-ansible 3.10 and 3.11, of version steps of Kubernetes and etcd, and of
    Kubespray where no release has the fix yet, such as the experimental Gateway API and Cilium with IPsec.
bugfixes:
  - advisories - a release of openshift-ansible 3.11 is no longer offered as the way out of a defect of 3.10.
