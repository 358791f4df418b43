---
galaxy_info:
  author: The belay.k8s maintainers
  description: Back up etcd, the keys and the control plane's files, and prove the backup
  license: GPL-3.0-or-later
  min_ansible_version: "2.15"
# A playbook may use it more than once.
allow_duplicates: true
