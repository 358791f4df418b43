---
# Start this with `python -m tests.hostlab scenario`, which installs the collection from its tarball.
prerun: false

ansible:
  executor:
    backend: ansible-playbook
    args:
      ansible_playbook:
        - --inventory=${MOLECULE_SCENARIO_DIRECTORY}/../common/inventory
        - --inventory=${MOLECULE_SCENARIO_DIRECTORY}/../kubespray/inventory
        - --inventory=${MOLECULE_SCENARIO_DIRECTORY}/inventory
        - --inventory=${SCENARIO_INVENTORY}
  playbooks:
    create: ../common/create.yml
    destroy: ../common/destroy.yml

scenario:
  test_sequence: [create, prepare, converge, destroy]
  create_sequence: [create]
  converge_sequence: [converge]
  destroy_sequence: [destroy]
