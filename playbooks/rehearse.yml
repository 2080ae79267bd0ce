---
- name: Check the inventory
  ansible.builtin.import_playbook: _inventory.yml

- name: Rehearse the lab on its portraits
  hosts: lab_servers,~^lab_(servers|clients)$  # servers first, and no warning without clients
  gather_facts: false
  any_errors_fatal: true
  roles:
    - benchlab.poc.rehearse
