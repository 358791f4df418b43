---
bugfixes:
  - >-
    The text ``false`` in ``kubeadm_upgrade_auto_cert_renewal``, as ``-e`` and INI files give it, is no longer taken to
    renew certificates.
  - >-
    A wrapper that ``belay_playbook`` finds in the checkout now tells the operation, as one in the working folder does.
  - >-
    The cause of a failing task is tried on, and shown with the file of, the host through whose ``hostvars`` it is read.
  - >-
    kube-proxy's kernel modules and ports count exactly where Kubespray installs it, and an address of kube-proxy may
    lack its port.
