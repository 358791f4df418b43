#!/usr/bin/python
# Copyright (c) the belay.k8s maintainers
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)

DOCUMENTATION = r"""
module: storage_rewrite
short_description: Have the API server store objects again, under the key that it writes with now
description:
  - Sends every object of the resources a patch that changes nothing. The API server writes those that it holds under
    an old key, in plaintext or in an old storage version, and leaves the others alone.
  - Where a mutating webhook or admission policy could see the writes, a dry run of every such object comes first.
    If one would be altered, nothing is written.
  - An object that is refused is named, and fails the task once the others are done.
  - Carries on through deletions, conflicts, throttling, an expired list and a restart of the API server.
author: The belay.k8s maintainers (!UNKNOWN)
extends_documentation_fragment: [belay.k8s.attributes, belay.k8s.api]
options:
  resources:
    description:
      - Names as an encryption configuration writes them, such as V(secrets) or V(widgets.example.com).
      - V(*.apps) is one group, V(*.) the core group and V(*.*) everything, except for aggregated APIs.
    type: list
    elements: str
    default: [secrets]
  concurrency:
    description: The most requests in flight at once, from 1 to 128.
    type: int
    default: 16
  rate:
    description: The most writes a second, dry runs and retries included. By default there is no limit.
    type: float
  allow_mutation:
    description: Skip the dry runs, and let mutating webhooks and admission policies alter objects.
    type: bool
    default: false
  timeout:
    description: Seconds without progress after which to give up. The rewrite as a whole may take any time.
    type: float
    default: 120
notes:
  - Run it on one host, once every API server writes with the new key.
  - On a control-plane host, it watches etcd's size, compacts etcd on the way, and stops before etcd is full.
  - It does not check which keys the stored values use. Before you remove a key, use
    M(belay.k8s.encryption_config_info) to see that nothing needs it.
  - Check mode sends a dry run for every object, and fails where the real run would. A dry run does not tell which key
    an object is under, so it reports a change if there is any object that could be written.
seealso:
  - module: belay.k8s.encryption_config_info
"""

EXAMPLES = r"""
- name: Put every Secret under the current key
  belay.k8s.storage_rewrite:
  become: true
  run_once: true

- name: Rewrite more, and go easy on a busy cluster
  belay.k8s.storage_rewrite:
    resources: [secrets, configmaps, "*.cert-manager.io"]
    concurrency: 4
    rate: 50
  become: true
  run_once: true
"""

RETURN = r"""
resources:
  description: The resources that the names stand for, each with the number of its objects that were tried.
  returned: once objects were tried
  type: dict
  sample: {secrets: 412, configmaps: 96}
rewritten:
  description: Objects that the API server stored again. V(0) in check mode.
  returned: once objects were tried
  type: int
unchanged:
  description: Objects that needed no write. V(0) in check mode.
  returned: once objects were tried
  type: int
gone:
  description: Objects that were deleted before their turn.
  returned: once objects were tried
  type: int
refused_count:
  description: Objects that could not be written. A resource that could not be listed counts as one.
  returned: once objects were tried
  type: int
refused:
  description: Up to 20 of them, each with the reason.
  returned: once objects were tried
  type: list
  elements: str
  sample: ['secrets shop/tls: 403: admission webhook "freeze.example.com" denied the request: frozen']
"""
