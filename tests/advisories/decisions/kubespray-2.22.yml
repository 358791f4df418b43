---
# Model-labelled.
"7dcbe415f": {no_effect: 'checksums, and an assertion that only fails under a newer Ansible than 2.22 pins'}
"d8a8fb03a": {no_condition: kubeadm wanted another pause image before 1.26; whether a mirror lacks it cannot be told beforehand}
"e14ab338b": {no_effect: checksums and a newer patch of Kubernetes}
