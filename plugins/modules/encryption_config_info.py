#!/usr/bin/python
# Copyright (c) the belay.k8s maintainers
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)

DOCUMENTATION = r"""
module: encryption_config_info
short_description: Read an API server's encryption configuration, and what etcd holds under each key
description:
  - Finds the encryption configuration through the API server's flags and mounts.
  - Validates it as the API server does.
  - Returns the provider that writes each resource and the providers that read it. Keys appear only as fingerprints.
  - On request, counts etcd's values under each provider and key, and proves by trial decryption which key opens them.
  - Calls the plugin of each KMS provider, which has to wrap and unwrap a few random bytes.
author: The belay.k8s maintainers (!UNKNOWN)
extends_documentation_fragment: belay.k8s.attributes
options:
  path:
    description: The file on the host. By default, the one that the API server's flag names.
    type: str
  manifest:
    description: The API server's static pod, which gives its flags, mounts, version and etcd.
    type: str
    default: /etc/kubernetes/manifests/kube-apiserver.yaml
  kube_version:
    description: Validate for this version of Kubernetes. By default that of the static pod, or else the newest.
    type: raw
  count_stored:
    description:
      - Read every value in etcd, at one revision. It needs no running API server.
      - Only the first 64 bytes of each encrypted value leave the host. No plaintext does.
      - With KMS, the host's plugin unwraps the values' keys, which pass through the controller's memory.
        KMS v1 takes one call for each value.
    type: bool
    default: false
notes:
  - The host's variable C(belay_root) is put before every path.
  - An invalid file does not fail the task; see RV(valid). A file above 1 MiB or 100,000 values does.
  - A fingerprint is the first 16 hexadecimal digits of the SHA-256 of the key's bytes.
"""

EXAMPLES = r"""
- name: Read the configuration, and what etcd holds
  belay.k8s.encryption_config_info:
    count_stored: true
  become: true
  register: encryption

- name: Stop unless a restart is safe
  ansible.builtin.assert:
    that:
      - encryption.valid
      - encryption.all_readable

- name: Validate a draft for the next version
  belay.k8s.encryption_config_info:
    path: /root/encryption-draft.yaml
    kube_version: 1.34.3
"""

RETURN = r"""
enabled:
  description: Whether the static pod has the encryption flag.
  returned: success
  type: bool
path:
  description: The file on the host, or V(none) without the flag and O(path).
  returned: success
  type: str
exists:
  description: Whether that file exists.
  returned: success
  type: bool
kind:
  description: V(EncryptionConfiguration), or the legacy V(EncryptionConfig).
  returned: when the file exists
  type: str
sha256:
  description: The hash of the file, which API servers report from Kubernetes 1.34.
  returned: when the file exists
  type: str
valid:
  description: Whether an API server would start with it.
  returned: success
  type: bool
problems:
  description: The reasons why an API server would not start with it.
  returned: success
  type: list
  elements: str
resources:
  description:
    - For each resource or wildcard, the key that writes it and the keys that read it, in order.
    - Each has C(provider), C(name), C(fingerprint) and C(kms_version).
  returned: success
  type: dict
  sample:
    secrets:
      write: {provider: aescbc, name: key, fingerprint: "sha256:5d1e0c7a9b3f2e64", kms_version: null}
      read:
        - {provider: aescbc, name: key, fingerprint: "sha256:5d1e0c7a9b3f2e64", kms_version: null}
        - {provider: identity, name: null, fingerprint: null, kms_version: null}
kms_plugins:
  description: The plugin of each KMS provider in the file.
  returned: success
  type: list
  elements: dict
  version_added: 0.2.0
  contains:
    name:
      description: The provider's name.
      type: str
    kms_version:
      description: V(v1) or V(v2).
      type: str
    endpoint:
      description: The endpoint, as the file has it.
      type: str
    socket:
      description: The socket's path on the host, or C(@) and the name of an abstract socket.
      type: str
    working:
      description:
        - Whether it is healthy, and unwraps what it wraps within the provider's timeout.
        - V(none) if it cannot be called from the host.
      type: bool
    problem:
      description: Why it does not work, or cannot be called.
      type: str
    key_id:
      description: The ID of the key that it wraps with now. V(none) for KMS v1.
      type: str
stored:
  description:
    - What etcd holds of Secrets, of the listed resources, and of any other that is encrypted.
    - Values under KMS v2 have one row for each key ID.
  returned: with O(count_stored)
  type: list
  elements: dict
  contains:
    resource:
      description: The resource, as an encryption configuration names it.
      type: str
    provider:
      description: The provider in the values' prefix. V(identity) is plaintext.
      type: str
    name:
      description: The key's name in the values' prefix.
      type: str
    fingerprint:
      description: The key that opened the values. V(none) if no key of the file did, and for plaintext and KMS.
      type: str
    kms_version:
      description: V(v1) or V(v2), for KMS.
      type: str
    key_id:
      description: The ID of the key in the KMS, for KMS v2.
      type: str
      version_added: 0.2.0
    kms_problem:
      description: Why the KMS plugin did not open them.
      type: str
      version_added: 0.2.0
    count:
      description: The number of values.
      type: int
    readable:
      description:
        - Whether the file opens them.
        - Where a KMS plugin cannot be called from the host, its values are judged by their prefix alone.
      type: bool
    examples:
      description: Up to three of their keys in etcd.
      type: list
      elements: str
all_readable:
  description: Whether the file opens everything in etcd.
  returned: with O(count_stored)
  type: bool
revision:
  description: The revision of etcd that was counted.
  returned: with O(count_stored)
  type: int
"""
