---
# What openshift-ansible's plays do. For each branch, the first patch release where it holds, and the first where it no
# longer does. A branch that is left out never does it. A test compares all of it with the tags.
covers:
  openshift-ansible: [[3.10.0, 3.10.183], [3.11.0, 3.11.1159]]

writes_encryption_config: {"3.10": [80], "3.11": [45]}
# redeploy-openshift-ca.yml
ca_roll_updates_client_ca: {"3.10": [48], "3.11": [2]}
ca_roll_updates_kubeconfig: {"3.10": [51], "3.11": [2]}
# redeploy-certificates.yml
can_bootstrap_nodes: {"3.10": [138], "3.11": [106]}
keeps_service_signer: {"3.10": [170], "3.11": [137]}
can_keep_service_signer_in_a_roll: {"3.11": [301]}
refreshes_masters_bootstrap: {"3.11": [296]}
refreshes_masters_kubeconfig: {"3.11": [300]}
refuses_unfinished_roll: {"3.11": [299]}
renews_console_secret: {"3.11": [0]}
renews_monitoring_secrets: {"3.11": [104]}
# Both
stops_at_near_expiry: {"3.11": [0, 218]}
