"""A webhook that is never called."""

ADMISSION = "/apis/admissionregistration.k8s.io/v1/validatingwebhookconfigurations"
# It matches nothing that a run needs, but makes the webhook checks read the cluster.
WEBHOOK = {
    "name": "widgets.example.com",
    "admissionReviewVersions": ["v1"],
    "sideEffects": "None",
    "failurePolicy": "Ignore",
    "clientConfig": {"url": "https://127.0.0.1:1"},
    "rules": [{"apiGroups": ["example.com"], "apiVersions": ["*"], "operations": ["CREATE"], "resources": ["widgets"]}],
}
