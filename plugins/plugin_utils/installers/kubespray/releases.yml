---
# Facts about Kubespray's releases. Each maps the tag where a value first holds to that value;
# "undefined" means that the variable does not exist yet. A test compares all of it with the tags.
covers: {Kubespray: [2.18.0, 2.31.0]}

defaults:
  apiserver_extra_volumes: {2.18.0: {}}
  bin_dir: {2.18.0: /usr/local/bin}
  credentials_dir: {2.18.0: "{{ inventory_dir }}/credentials"}
  kube_apiserver_feature_gates: {2.18.0: undefined, 2.19.0: []}
  kube_cert_dir: {2.18.0: "{{ kube_config_dir }}/ssl"}
  kube_cert_group: {2.18.0: kube-cert}
  kube_config_dir: {2.18.0: /etc/kubernetes}
  kube_encrypt_secret_data: {2.18.0: false}
  kube_encrypt_token:
    2.18.0: "{{ lookup('password', credentials_dir + '/kube_encrypt_token.creds length=32 chars=ascii_letters,digits') }}"
  kube_encryption_algorithm: {2.18.0: aescbc, 2.19.0: secretbox}
  kube_encryption_resources: {2.18.0: [secrets]}
  kube_feature_gates: {2.18.0: []}
  kube_kubeadm_apiserver_extra_args: {2.18.0: {}}
  kube_manifest_dir: {2.18.0: "{{ kube_config_dir }}/manifests"}
  kube_version:
    2.18.0: v1.22.5
    2.18.1: v1.22.8
    2.19.0: v1.23.7
    2.20.0: v1.24.6
    2.21.0: v1.25.6
    2.22.0: v1.26.5
    2.22.2: v1.26.13
    2.23.0: v1.27.5
    2.23.1: v1.27.7
    2.23.2: v1.27.9
    2.23.3: v1.27.10
    2.24.0: v1.28.6
    2.24.2: v1.28.10
    2.24.3: v1.28.14
    2.25.0: v1.29.5
    2.25.1: v1.29.10
    2.26.0: v1.30.4
    2.26.1: v1.30.6
    2.27.0: v1.31.4
    2.27.1: v1.31.9
    2.28.0: 1.32.5
    2.28.1: 1.32.8
    2.29.0: 1.33.5
    2.29.1: 1.33.7
    2.30.0: 1.34.3
    2.31.0: 1.35.4
  upgrade_cluster_setup: {2.18.0: false}

behaviour:
  # The tag of the control-plane role in cluster.yml, and in upgrade-cluster.yml.
  cluster_tag: {2.18.0: master, 2.29.0: control-plane}
  upgrade_tag: {2.18.0: master, 2.30.0: control-plane}
  # Whether the tag kube-apiserver also selects the tasks that read the live key, or only the one that writes.
  apiserver_tag_reads_key: {2.18.0: false, 2.24.0: true}
  # Whether an upgrade gives kubeadm the inventory's settings, or leaves it to use the cluster's ConfigMap.
  upgrade_applies_inventory: {2.18.0: true, 2.26.0: false, 2.27.1: true}
