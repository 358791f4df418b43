#!/usr/bin/python
# Copyright (c) the belay.k8s maintainers
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)

DOCUMENTATION = r"""
module: trust_info
short_description: Tell who presents which certificate to whom, and whether it is trusted
description:
  - Reads the certificates, keys and kubeconfigs that the API server, etcd and the kubelet use, and verifies each
    against the CA bundle of its peer.
  - These are the C(trust.*) checks of C(belay.k8s.verify), except those that need the API.
  - It does not fail on what it finds.
  - Private keys and tokens stay on their hosts.
author: The belay.k8s maintainers (!UNKNOWN)
extends_documentation_fragment: belay.k8s.attributes
options:
  hosts:
    description:
      - Hosts of the inventory to read, so that the links between them are judged too. Use it with C(run_once).
      - By default only the task's host. A worker alone has no link, since each leads to the control plane.
    type: list
    elements: str
  layout:
    description: Use V(kubeadm) for Kubespray too. V(auto) takes V(openshift3) if a host has files in C(/etc/origin).
    type: str
    choices: [auto, kubeadm, openshift3]
    default: auto
  warning_days:
    description: A certificate that expires within so many days gives a warning.
    type: float
    default: 30
"""

EXAMPLES = r"""
- name: Read the trust between all nodes
  belay.k8s.trust_info:
    hosts: "{{ (groups['kube_control_plane'] + groups['kube_node']) | unique }}"
  become: true
  run_once: true
  register: trust

- name: Show what is not trusted
  ansible.builtin.debug:
    msg: "{{ trust.links | rejectattr('trusted') }}"
  run_once: true
"""

RETURN = r"""
status:
  description: V(failed) if there is an error among the findings, else V(unknown) or V(passed).
  returned: success
  type: str
layout:
  description: The layout that was read.
  returned: success
  type: str
certificates:
  description:
    - Each with C(host), C(path), C(subject), C(issuer), C(fingerprint), C(is_ca), C(sans) and its times.
    - Those are C(not_before), C(not_after), and C(days_left) by the host's own clock.
  returned: success
  type: list
  elements: dict
links:
  description:
    - Each with the C(presenter), its C(certificate), the C(usage), the C(name) called, the C(judge) and its C(bundle).
    - C(trusted) is the verdict, and C(flaws) lists any of V(authority), V(name), V(time) and V(usage).
  returned: success
  type: list
  elements: dict
findings:
  description: Each with C(id), C(severity), C(subject), C(message), C(evidence) and C(fix).
  returned: success
  type: list
  elements: dict
unknown:
  description: By check, what could not be read.
  returned: success
  type: dict
"""
