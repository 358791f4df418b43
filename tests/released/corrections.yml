---
# Verdicts on the saved snapshots that differ on purpose from those of the release that saved them.
#
# A failing test prints each difference as a line. Copy the lines here, under the samples in which they occur:
#
#   - reason: Why the release's verdict was wrong, in a sentence.
#     samples: [333bac5/kubeadm-faulty-*]   # With globs. Every line must occur in every sample that is named.
#     differences:
#       - "status of trust.expiry: failed -> passed"
#       - "finding gone: trust.expiry, warning, on n1"
corrections:
  - reason: >-
      The API server runs with another Service range than the inventory gives. The release compared only the ConfigMap
      kubeadm-config, which names none here.
    samples: [333bac5/kubespray-earliest]
    differences:
      - "status of upgrade.fixed_setting: passed -> failed"
      - "finding added: upgrade.fixed_setting, error, on kube_service_addresses"
