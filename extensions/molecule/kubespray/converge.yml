---
- name: See a plan come true
  ansible.builtin.import_playbook: belay_edits.yml
  tags: [molecule-idempotence-notest]

# The algorithm is no longer set, so Kubespray would write its default: secretbox.
# Idempotence repeats only the migration: the first upgrade is no longer stopped, and Kubespray always reports changes.
- name: See the guard stop the upgrade
  ansible.builtin.import_playbook: belay_stopped.yml
  tags: [molecule-idempotence-notest]

- name: Migrate
  ansible.builtin.import_playbook: belay_migrate.yml

- name: See the same upgrade pass
  ansible.builtin.import_playbook: belay_upgrade.yml
  tags: [molecule-idempotence-notest]
