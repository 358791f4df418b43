---
major_changes:
  - The playbook ``renew_certificates`` renews the certificates that end soon, etcd's and the kubelets' included, and
    revives a cluster whose certificates have expired.
  - The playbook ``rotate_credentials`` replaces the cluster's CAs and its service-account key in two phases, and proves that every server refuses the old ones.
    It refuses a finished rotation's label for a credential that was no part of that rotation.
minor_changes:
  - The check ``trust.change_unfinished`` stops the installer while a renewal, a rotation, a move of the endpoint or a restore is unfinished.
  - An encryption migration may run while a rotation rests, also the one that follows a restore.
