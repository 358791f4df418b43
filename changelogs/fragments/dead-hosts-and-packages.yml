---
minor_changes:
  - >-
    preflight - ``installer.delegate_dead`` finds a task that is delegated to a dead host, and
    ``installer.package_conflict`` an installed RPM that excludes one of the run's packages.
  - >-
    preflight - probes the yum repositories that a run writes with ``ini_file``, and under kubeadm the image that a new
    host's containerd needs for sandboxes.
  - >-
    advisories - find an openshift-ansible inventory with a master that is no node, a missing or unknown node group, or two
    network plugins.
