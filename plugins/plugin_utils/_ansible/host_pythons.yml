---
covers: {ansible-core: ["2.15", "2.22"]}

# For a host's Python that the newest ansible-core has dropped, the last release that runs modules on it.
# From _PY_MIN in each release's lib/ansible/module_utils/basic.py.
last_core:
  "2.7": "2.16"
  "3.6": "2.16"
  "3.7": "2.17"
  "3.8": "2.19"
# Kubespray's bootstrap puts Flatcar's Python where Ansible does not look.
# https://github.com/kubernetes-sigs/kubespray/blob/v2.31.0/roles/bootstrap_os/tasks/flatcar.yml#L24-L26
more_fallbacks: [/opt/bin/python]
# Looked for only to explain why no module runs.
usual: [python3, /usr/libexec/platform-python, /opt/bin/python, python, python2]
