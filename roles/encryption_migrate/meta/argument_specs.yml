---
argument_specs:
  main:
    short_description: Move a cluster to another encryption provider, key or list of resources
    description:
      - Changes one control-plane host at a time, and drops no key until etcd itself shows that nothing needs it.
      - If it is interrupted, run it again. Under C(--check) it prints its steps.
      - On Kubespray the target comes from C(kube_encrypt_secret_data), C(kube_encryption_algorithm) and C(kube_encryption_resources).
    options:
      belay_encryption_provider:
        description: On kubeadm, the target. V(identity) decrypts. V(kms) is KMS v2, on Kubespray too. By default the provider in use.
        type: str
        choices: [aescbc, aesgcm, secretbox, identity, kms]
      belay_encryption_kms:
        description: The KMS v2 provider to move to. By default the one in use. Its plugin must run on every control-plane host.
        type: dict
        version_added: 0.2.0
        options:
          name:
            description: Its name, which every stored value will have. Another plugin needs another name.
            type: str
            required: true
          endpoint:
            description: The plugin's socket as the API server's pod sees it, such as V(unix:///run/kms/plugin.sock), or V(unix:///@name) for an abstract one.
            type: str
            required: true
          timeout:
            description: How long the API server waits for the plugin, such as V(10s). By default what the file has, or else the API server's three seconds.
            type: str
      belay_encryption_resources:
        description: On kubeadm, the resources to encrypt. By default those that are encrypted now, or else Secrets.
        type: list
        elements: str
      belay_encryption_path:
        description: On kubeadm, the file's place on hosts whose API server has no encryption flag yet.
        type: str
        default: /etc/kubernetes/encryption/config.yaml
      belay_encryption_rotate:
        description: A label, such as a date. The key is rotated once for each label.
        type: str
      belay_encryption_key:
        description: The new key, from a vault, as 32 characters or as the base64 of 32 bytes. By default one is generated.
        type: str
        no_log: true
      belay_encryption_allow_decrypt:
        description: Consent to store as plaintext what is encrypted now.
        type: bool
        default: false
      belay_encryption_allow_retired_key:
        description:
          - Consent to go back to a key that an earlier migration retired, and that may have leaked.
          - The value is that migration's id, which the refusal prints. It does not cover a later retirement of the same key.
        type: str
        version_added: 0.2.0
      belay_encryption_allow_mutation:
        description: Consent to rewrite objects that a mutating webhook or policy would alter.
        type: bool
        default: false
      belay_encryption_backup_dir:
        description: The folder on the hosts for the etcd snapshot and the files from before.
        type: str
        default: /var/lib/belay/backups
      belay_encryption_purge:
        description: For a key that leaked. At the end, remove the backups of all migrations, and defragment etcd.
        type: bool
        default: false
      belay_encryption_concurrency:
        description: How many objects are rewritten at once.
        type: int
        default: 16
      belay_encryption_rate:
        description: The most objects rewritten in a second. By default there is no limit.
        type: float
      belay_etcd_quota:
        description: etcd's C(--quota-backend-bytes), for members that do not tell it. By default etcd's own 2 GiB is assumed for those.
        type: int
        version_added: 0.2.0
      belay_encryption_lease:
        description: Seconds after a run's last sign of life until another controller may take the migration over.
        type: float
        default: 120
      belay_encryption_pause:
        description:
          - Seconds that an API server must have run before it is restarted, where a controller manager runs beside it.
          - With less, that one may fall behind and mark healthy nodes NotReady.
          - With 0, the migration never waits between restarts, not even for load balancers.
        type: float
        default: 140
      belay_balancer_delay:
        description:
          - Seconds that a load balancer needs to take back an API server that is ready again. No other is restarted meanwhile.
          - By default 40, which suits Kubespray's HAProxy and nginx, or C(belay_encryption_pause) if that is less.
        type: float
        version_added: 0.2.0
      belay_apiserver_restart_command:
        description: For each host, a shell command that makes its API server restart. It may return at once. By default, the container runtime is used.
        type: str
      belay_installer:
        description: By default V(openshift3) with the group C(OSEv3), V(kubespray) with its control-plane group, else V(kubeadm).
        type: str
        choices: [kubespray, kubeadm, openshift3]
      belay_control_plane_group:
        description:
          - On kubeadm, the group of the control-plane hosts.
          - By default the first of C(kube_control_plane), C(control_plane), C(controlplane), C(control_planes), C(masters) and C(master).
        type: str
      belay_lost_hosts:
        description: Hosts that are gone for good. They are not contacted, and count as dead. In a preflight, so do nodes being removed that do not answer.
        type: list
        elements: str
        default: []
      belay_kubespray_dir:
        description: The checkout whose defaults are read. By default found from the command line, the working folder or the installed collection.
        type: path
      belay_kubespray_version:
        description: The release, such as V(2.24.0), where there is no checkout. The bundled release data is used.
        type: raw
      belay_allowed_lookups:
        description: More lookups that may run while Kubespray's variables are resolved. C(password) never does.
        type: list
        elements: str
        default: []
      belay_timeout:
        description: Seconds that any one wait may take. By default, what fits the wait.
        type: float
      belay_root:
        description: For each host, a prefix for every path, those inside manifests and kubeconfigs too.
        type: str
        default: /
      belay_kubeconfig:
        description: For each host, the kubeconfig, without the prefix. By default the installer's C(admin.conf).
        type: str
      belay_kubectl:
        description: For each host, kubectl, without the prefix. By default the installer's.
        type: str
