---
minor_changes:
  - restore - a damaged record of another change is named and passed over, and does not stop the restore.
  - renew_certificates, rotate_credentials, move_endpoint - on kubeadm, the hosts of the group ``etcd`` take part as members, and must answer.
    Each host keeps its files from before under ``files/HOST``, so ``belay_backup_dir`` may be shared storage.
