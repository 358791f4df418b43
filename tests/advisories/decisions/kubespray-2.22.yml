---
# Model-labelled.
"7dcbe415f": {no_effect: 'checksums, and an assertion that only fails under a newer Ansible than 2.22 pins'}
"d8a8fb03a": {advisory: mirror_lacks_kubeadms_pause_image}
"e14ab338b": {no_effect: checksums and a newer patch of Kubernetes}
