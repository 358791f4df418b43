---
galaxy_info:
  author: The belay.k8s maintainers
  description: Move the cluster to another endpoint of the API
  license: GPL-3.0-or-later
  min_ansible_version: "2.15"
# A playbook may use it more than once.
allow_duplicates: true
