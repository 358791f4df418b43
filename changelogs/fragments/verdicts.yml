---
bugfixes:
  - waive - leaves out the error of ``upgrade.edit_reverted``, which means that etcd would start on old data or on none.
  - plan - gives the verdict that the preflight would give under ``belay_fail_on=warning``. It still ends with status 0.
  - preflight, verify - under kubeadm, the ``csr`` checks leave out a lost host whose Node has another name than the host.
  - preflight - blames the right variable for a kubelet's flag whose name begins another's, as ``--v`` does.
  - preflight - ``config.fixed_setting`` reports a new ``--service-account-issuer`` that has the old one after a comma.
  - verify - follows containerd's ``imports`` to the CNI folders, and calls a CNI configuration sound only if it has checked it.
  - preflight - reads the flags of a static pod that a shell starts with options such as ``-ec``, and the subfolders of the kubelet's ``--config-dir``.
  - preflight - refuses ``belay_kube_version`` if YAML has read 1.30 as 1.3.
