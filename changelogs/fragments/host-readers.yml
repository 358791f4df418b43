---
bugfixes:
  - preflight - a host's default address is the one that Ansible finds, also with several addresses on an interface, a
    route's ``src``, or policy routing.
  - preflight, verify - all lists that are given twice add up, such as ``--authorization-mode`` and
    ``--requestheader-allowed-names``, and the kubelet's ``--feature-gates`` from several files.
  - preflight, verify - the probes of webhooks and registries read ``NO_PROXY`` as Go does, with ranges, ports and leading dots.
  - preflight, verify - a ``resolvConf`` of ``/dev/null``, or an ``/etc/hosts`` above 1 MiB, no longer makes a host's checks unknown.
  - preflight, verify - under kubeadm, the ``csr`` checks leave out a lost host whose Node has another name than the host.
  - preflight, verify - read the flags of a static pod that a shell starts with options such as ``-ec``, and the subfolders of
    the kubelet's ``--config-dir``.
  - preflight - the text ``false`` in ``kubeadm_upgrade_auto_cert_renewal``, as ``-e`` and INI files give it, is not taken to
    renew certificates.
