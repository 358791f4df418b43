---
release_summary: >-
  The first release.
major_changes:
  - >-
    The ``preflight`` and ``verify`` playbooks and roles, for Kubespray, kubeadm and openshift-ansible 3.10 and 3.11,
    with waivers.
  - >-
    The ``encryption.*`` checks, and the module ``encryption_config_info``.
  - >-
    The playbook ``migrate_encryption``, its role ``encryption_migrate``, and the module ``storage_rewrite``.
  - >-
    The ``ordering.*`` and ``csr.*`` checks, the modules ``taint_order_check`` and ``csr_approver_wait``, and the
    playbook ``approve_serving_certs``.
  - >-
    The ``webhooks.*`` checks, the module ``webhook_check``, and the playbooks ``open_webhook_window`` and
    ``close_webhook_window``.
  - >-
    The ``trust.*`` checks, the module ``trust_info``, and the playbook ``repair_trust``.
  - >-
    The ``hardening.*`` and ``upgrade.*`` checks, and ``site.*`` rules of your own.
  - >-
    Reports as JSON, JUnit XML and an HTML page, and snapshots that can be judged with no cluster.
