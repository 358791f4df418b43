---
- name: Install the cluster
  ansible.builtin.import_playbook: ../kubeadm/install.yml

- name: Forget any earlier run
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Remove its files
      ansible.builtin.file:
        path: "{{ item }}"
        state: absent
      loop: ["{{ scenario_done_mark }}", "{{ belay_rotate_kubeconfig }}"]

- name: Name the new endpoint
  hosts: kube_control_plane:kube_node
  become: true
  gather_facts: false
  tasks:
    - name: Add it to /etc/hosts
      ansible.builtin.import_tasks: tasks/name_endpoint.yml

- name: Start the new balancer and the clients
  hosts: kube_node[0]
  become: true
  gather_facts: false
  tasks:
    - name: List the API servers for the new balancer
      ansible.builtin.template:
        src: ../kubeadm/roles/kubeadm/templates/api-balancer.cfg.j2  # noqa: no-relative-paths
        dest: /etc/new-balancer.cfg
        mode: "0644"
      vars:
        kubeadm_endpoint: "{{ scenario_endpoint_address }}:{{ scenario_endpoint_port }}"

    - name: Start it
      ansible.builtin.command: systemd-run --unit new-balancer /usr/sbin/haproxy -db -f /etc/new-balancer.cfg
      changed_when: true

    - name: Make the clients' folder
      ansible.builtin.file:
        path: "{{ scenario_clients }}/kubeconfigs"
        state: directory
        mode: "0700"

    - name: Install the client
      ansible.builtin.copy:
        src: api_client.py
        dest: "{{ scenario_clients }}/"
        mode: "0600"

    - name: Start the pods that call the API with their tokens
      ansible.builtin.command:
        cmd: "{{ scenario_kubectl }} apply -f -"
        stdin: "{{ lookup('ansible.builtin.file', 'token-client.yaml') }}"
      delegate_to: "{{ groups['kube_control_plane'] | first }}"
      changed_when: true

    - name: Get a token that outlasts the scenario
      ansible.builtin.command: "{{ scenario_kubectl }} -n scenario create token client --duration 24h"
      delegate_to: "{{ groups['kube_control_plane'] | first }}"
      register: token
      changed_when: false

    - name: Keep it
      ansible.builtin.copy:
        content: "{{ token.stdout }}"
        dest: "{{ scenario_clients }}/token"
        mode: "0600"

    - name: Hand out the first kubeconfig
      ansible.builtin.import_tasks: tasks/hand_out_admin.yml
      vars:
        kubeconfig_name: 1-first

    - name: Call the API with it until verify
      ansible.builtin.command: systemd-run --unit kubeconfig-client {{ scenario_ask }} kubeconfig
      changed_when: true

    - name: Wait until both clients are served
      ansible.builtin.command: "{{ scenario_ask }} summary"
      register: summary
      until: (summary.stdout | from_json).values() | map(attribute='served') | min > 0
      retries: 30
      delay: 2
      changed_when: false

    - name: Expect that the first credentials are accepted
      ansible.builtin.import_tasks: tasks/expect_first_credentials.yml
      vars:
        expected_status: 200
