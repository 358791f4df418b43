---
- name: Find a host that can join
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Boot one more
      ansible.builtin.command:
        argv: ["{{ scenario_python }}", -m, tests.hostlab, add, worker2, spare]
        chdir: "{{ scenario_checkout }}"
      when: scenario_in_lab and 'spare' not in groups
      changed_when: true

    - name: Read the inventory again
      ansible.builtin.meta: refresh_inventory

    - name: Expect a spare host
      ansible.builtin.assert:
        that: groups['spare'] | default([]) | length > 0
        fail_msg: The inventory needs a host in the group spare, which joins at the end.

- name: Prepare it
  hosts: spare
  become: true
  gather_facts: false
  tasks:
    - name: Install the programs
      ansible.builtin.import_role:
        name: ../kubeadm/roles/kubeadm  # noqa: role-name[path]
        tasks_from: prepare

    - name: Name the new endpoint
      ansible.builtin.import_tasks: tasks/name_endpoint.yml

- name: Take the old endpoint away
  hosts: kube_control_plane:kube_node:spare
  become: true
  gather_facts: false
  tasks:
    - name: Stop each host's own balancer
      ansible.builtin.systemd_service:
        name: api-balancer
        enabled: false
        state: stopped

- name: Join through the new endpoint
  hosts: spare
  become: true
  gather_facts: false
  tasks:
    - name: Run kubeadm
      ansible.builtin.import_role:
        name: ../kubeadm/roles/kubeadm  # noqa: role-name[path]
        tasks_from: join
      vars:
        kubeadm_endpoint: "{{ belay_endpoint }}"
      when: not kubeadm_membership.stat.exists

    # Its kubelet has the endpoint from cluster-info, and its kube-proxy that from the ConfigMap.
    - name: Wait until it is ready, and its kube-proxy has the Services
      ansible.builtin.command: >-
        {{ scenario_kubectl }} get --raw /api/v1/nodes/{{ inventory_hostname }}:10256/proxy/healthz
      delegate_to: "{{ groups['kube_control_plane'] | first }}"
      register: proxy_health
      until: proxy_health is success and 'lastUpdated' in proxy_health.stdout and '0001-01-01' not in proxy_health.stdout
      retries: 30
      delay: 3
      changed_when: false

    - name: Expect every node to be ready
      ansible.builtin.command: "{{ scenario_kubectl }} wait --for=condition=Ready --timeout=60s node --all"
      delegate_to: "{{ groups['kube_control_plane'] | first }}"
      changed_when: false
