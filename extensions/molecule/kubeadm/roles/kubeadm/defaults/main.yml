---
kubeadm_version: 1.33.4
kubeadm_upgrade_version: 1.34.3
# aescbc, secretbox, or none for a cluster with neither the flag nor the mount.
kubeadm_encryption: aescbc
# An API server otherwise waits for its watches until it is killed, 30 s after each change to its manifest.
kubeadm_quick_shutdown: true
kubeadm_proxy_mode: nftables

kubeadm_address: "{{ ip | default(ansible_host) }}"
kubeadm_first_host: "{{ groups['kube_control_plane'] | first }}"
kubeadm_kubectl: /usr/local/bin/kubectl --kubeconfig /etc/kubernetes/admin.conf
kubeadm_encryption_file: /etc/kubernetes/encryption/config.yaml
# Each host balances over the API servers itself, so that any one host can be lost.
kubeadm_endpoint: 127.0.0.1:8443
# A folder for each version. Lab hosts have them; other machines get them from the controller.
kubeadm_programs: /opt/lab/kubernetes
kubeadm_programs_on_controller: "{{ lookup('ansible.builtin.env', 'SCENARIO_KUBERNETES') | from_json }}"
kubeadm_etcdctl: >-
  {{ kubeadm_kubectl }} --server https://{{ kubeadm_address }}:6443 -n kube-system exec etcd-{{ inventory_hostname }} --
  etcdctl --cacert /etc/kubernetes/pki/etcd/ca.crt
  --cert /etc/kubernetes/pki/etcd/healthcheck-client.crt --key /etc/kubernetes/pki/etcd/healthcheck-client.key
