---
# The first play of every playbook that contacts hosts. With localhost, it also runs on an empty inventory.
- name: Check the inventory
  hosts: all,localhost
  gather_facts: false
  any_errors_fatal: true
  tags: [always]
  tasks:
    - name: Check the variables
      ansible.builtin.import_role:
        name: benchlab.poc.lab
        tasks_from: validate
      vars:
        __lab_stages: "{{ __lab_playbook_stages | default([]) }}"
