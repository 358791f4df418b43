---
# The versions of kubelet-csr-approver whose rules rules.py follows, and whose chart chart.py does.
# A test compares both with the tags.
covers: {kubelet-csr-approver: [0.2.8, 1.2.14]}

# Each value that bears on a decision: its variable in the pod, and the first chart that passes it on.
settings:
  providerRegex: [PROVIDER_REGEX, 0.1.1]
  providerIpPrefixes: [PROVIDER_IP_PREFIXES, 0.2.0]
  bypassDnsResolution: [BYPASS_DNS_RESOLUTION, 0.1.2]
  bypassHostnameCheck: [BYPASS_HOSTNAME_CHECK, 0.2.4]
  allowedDnsNames: [ALLOWED_DNS_NAMES, 0.2.4]
  skipDenyStep: [SKIP_DENY_STEP, 1.2.4]
# By the first chart for which it holds: the node roles whose taint the pod tolerates by default.
tolerated_roles: {0.0.0: [master, control-plane], 1.0.2: [control-plane]}
# Before this, bypassDnsResolution skips every check of a name.
bypass_checks_names: 1.2.0
# From this, it also skips the comparison with the addresses that were not looked up.
bypass_works: 1.2.1
