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
  - reason: >-
      The release said that its own snapshot of this run lacks what the webhook checks need, although it holds all of
      that.
    samples: [333bac5/kubeadm-faulty-scale]
    differences:
      - "finding added: webhooks.blocks_request, error, on pods/pods.example.com"
      - "finding added: webhooks.blocks_request, info, on policy/policy.example.com"
      - "finding added: webhooks.dead_backend, warning, on gatekeeper-validating-webhook-configuration/check-ignore-label.gatekeeper.sh"
      - "finding added: webhooks.dead_backend, warning, on ingress-nginx-admission/validate.nginx.ingress.kubernetes.io"
      - "finding added: webhooks.dead_backend, warning, on pods/pods.example.com"
      - "finding added: webhooks.deadlock, warning, on kyverno-resource-mutating-webhook-cfg/mutate.kyverno.svc-fail"
      - "finding added: webhooks.deadlock, warning, on kyverno-resource-validating-webhook-cfg/validate.kyverno.svc-fail"
      - "finding added: webhooks.deadlock, warning, on pods/pods.example.com"
      - "finding added: webhooks.deadlock, warning, on pods/pods.example.com"
      - "finding added: webhooks.deadlock, warning, on pods/pods.example.com"
      - "finding added: webhooks.denied, error, on policy/policy.example.com"
      - "finding added: webhooks.joining_server, error, on policy/policy.example.com"
      - "finding added: webhooks.joining_server, warning, on gatekeeper-mutating-webhook-configuration/mutation.gatekeeper.sh"
      - "finding added: webhooks.too_slow, warning, on gatekeeper-mutating-webhook-configuration/mutation.gatekeeper.sh"
      - "status of webhooks.blocks_request: unknown -> failed"
      - "status of webhooks.dead_backend: unknown -> failed"
      - "status of webhooks.deadlock: unknown -> failed"
      - "status of webhooks.denied: unknown -> failed"
      - "status of webhooks.joining_server: unknown -> failed"
      - "status of webhooks.policy_denies: unknown -> passed"
      - "status of webhooks.too_slow: unknown -> failed"
      - "status of webhooks.window_open: unknown -> passed"
  - reason: Under kubeadm, the release did not compare the flags in the ConfigMap kubeadm-config with the static pods.
    samples: [333bac5/kubeadm-*-verify]
    differences:
      - "status of upgrade.not_in_effect: not_applicable -> passed"
  - reason: Only the ConfigMap kubeadm-config has the API server's --feature-gates.
    samples: [333bac5/kubeadm-faulty-verify]
    differences:
      - "finding added: upgrade.not_in_effect, info, on cp1, cp2"
