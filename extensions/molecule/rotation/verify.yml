---
- name: Check that the old credentials are dead
  hosts: kube_node[0]
  become: true
  gather_facts: false
  tasks:
    - name: Expect that every API server refuses them
      ansible.builtin.import_tasks: tasks/expect_first_credentials.yml
      vars:
        expected_status: 401

- name: Join a node without the old endpoint
  ansible.builtin.import_playbook: join.yml

- name: Expect a clean verify
  ansible.builtin.import_playbook: ../upgrade/belay_after.yml

- name: Check the clients
  hosts: kube_node[0]
  become: true
  gather_facts: false
  tasks:
    - name: Read what they have met
      ansible.builtin.command: "{{ scenario_ask }} summary"
      register: summary
      changed_when: false

    - name: Expect that both worked throughout
      ansible.builtin.assert:
        that:
          - clients[item].failures == []
          - clients[item].longest_pause < 30
          - clients[item].served > 0.9 * clients[item].calls
          - clients.kubeconfig.last_via == belay_endpoint
        success_msg: "{{ clients[item] | to_json }}"
        fail_msg: "{{ clients[item] | to_json }}"
      loop: [kubeconfig, token]
      vars:
        clients: "{{ summary.stdout | from_json }}"
