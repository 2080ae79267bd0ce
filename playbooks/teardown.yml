---
- name: Check the inventory
  ansible.builtin.import_playbook: _inventory.yml
  vars:
    __lab_undoing: true

- name: Remove the services and pools that the collection made
  hosts: lab_servers,~^lab_(servers|clients)$  # servers first, and no warning without clients
  gather_facts: false
  become: true
  vars:
    ansible_pipelining: true
  tasks:
    - name: Undo the benchmark role, every service and the storage role
      ansible.builtin.import_role:
        name: benchlab.poc.lab
      vars:
        __lab_intent: undo
        __lab_roles: [benchmark, services, storage]
