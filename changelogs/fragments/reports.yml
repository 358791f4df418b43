---
minor_changes:
  - >-
    preflight - ``installer.controller`` finds tasks that the controller's user cannot carry out,
    ``installer.package_missing`` finds packages that a distribution lacks, and ``installer.variable_unseen`` finds a
    setting that the host which judges a ``run_once`` task does not have.
  - >-
    preflight - ``upgrade.node_identity`` finds a kubelet's certificate that names no Node, and
    ``upgrade.kubelet_installed`` finds a kubelet on disk that is ahead of the control plane.
  - >-
    preflight - warns of a node whose only name server is the cluster's DNS, of containerd's runtimes in a table that it
    does not read, and of a minor of Kubernetes for which Kubespray only has the checksums.
  - >-
    preflight - ``installer.file_missing`` and ``installer.unit_missing`` find a file or a unit that a task needs and its
    host lacks, ``installer.package_missing`` finds a package task that cannot work under OSTree, and ``config.name_lost``
    finds names that an API server's certificate loses when the run issues it again.
  - >-
    preflight - ``host.privilege`` finds a host on which Ansible is not root, and ``installer.program_missing`` a system
    program that a task needs. ``host.address`` finds an etcd that is called where it does not listen, and
    ``host.prerequisite`` a containerd that has failed to load its CRI, or an interface that NetworkManager does not manage.
  - advisories - a condition can ask for a file on a host, and an advisory can be about a reset.
bugfixes:
  - advisories - a ``belay_kube_version`` that names only a minor is no longer taken for its first patch.
  - preflight - a dead member of etcd is an error when a control-plane host joins with kubeadm and ``belay_operation=scale``.
