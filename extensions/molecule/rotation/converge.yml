---
- name: Renew the certificates
  ansible.builtin.import_playbook: belay.k8s.renew_certificates
  vars:
    ansible_become: true
    # What the later playbooks issue lasts a year too, so 400 days would have the second run renew that.
    belay_renew_within_days: "{{ scenario_is_first_run | bool | ternary(400, 300) }}"

- name: Renew them again
  hosts: kube_control_plane[0]
  gather_facts: false
  vars:
    ansible_become: true
    belay_renew_within_days: 400
  tasks:
    - name: Expect that the same request changes nothing now
      belay.k8s.certificate_renewal:
      register: again
      failed_when: again is failed or again is changed
      when: scenario_is_first_run | bool

- name: Make both the old and the new credentials trusted
  ansible.builtin.import_playbook: belay.k8s.rotate_credentials
  vars:
    ansible_become: true
    belay_rotate_phase: prepare

- name: Rest between the phases
  hosts: kube_node[0]
  gather_facts: false
  vars:
    ansible_become: true
  tasks:
    - name: Hand out the new kubeconfig
      ansible.builtin.import_tasks: tasks/hand_out.yml
      vars:
        kubeconfig_name: 2-rotated
        kubeconfig_text: "{{ lookup('ansible.builtin.file', belay_rotate_kubeconfig) }}"

    - name: Expect that another prepare changes nothing
      belay.k8s.credential_rotation:
      vars:
        belay_rotate_phase: prepare
      register: again
      failed_when: again is failed or again is changed

    - name: Expect that the first credentials are still accepted
      ansible.builtin.import_tasks: tasks/expect_first_credentials.yml
      vars:
        expected_status: 200
      when: scenario_is_first_run | bool

    - name: Expect that the pods from before hold the rotation up
      when: scenario_is_first_run | bool
      block:
        - name: Try to complete it
          ansible.builtin.import_role:
            name: belay.k8s.credentials_rotate
          vars:
            belay_rotate_phase: complete

        - name: Fail, since it was not refused
          ansible.builtin.fail:
            msg: The rotation was completed under pods that know only the old CA.
      rescue:
        - name: Expect that the refusal names the way out
          ansible.builtin.assert:
            that: "'belay_rotate_restart_pods' in ansible_failed_result.msg"

- name: Drop the old credentials
  ansible.builtin.import_playbook: belay.k8s.rotate_credentials
  vars:
    ansible_become: true
    belay_rotate_phase: complete
    belay_rotate_restart_pods: true

- name: Move the endpoint
  ansible.builtin.import_playbook: belay.k8s.move_endpoint
  vars:
    ansible_become: true

- name: Tell the user of the new endpoint
  hosts: kube_node[0]
  become: true
  gather_facts: false
  tasks:
    - name: Hand out admin.conf
      ansible.builtin.import_tasks: tasks/hand_out_admin.yml
      vars:
        kubeconfig_name: 3-moved

- name: Note that the first run is over
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Leave a mark
      ansible.builtin.copy:
        content: ""
        dest: "{{ scenario_done_mark }}"
        mode: "0644"
