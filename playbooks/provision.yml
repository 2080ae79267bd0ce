---
- name: Check the inventory
  ansible.builtin.import_playbook: _inventory.yml
  vars:
    __lab_playbook_stages: [provision]

- name: Provision the lab
  hosts: lab_servers,~^lab_(servers|clients)$  # servers first, and no warning without clients
  gather_facts: false
  become: true
  vars:
    ansible_pipelining: true
  tasks:
    # The plan reads the tags itself. Were they on it, --skip-tags storage would skip every role.
    - name: Offer the tags
      ansible.builtin.meta: noop
      tags: [never, provision, storage, kernel, nginx, mysql, network]

    - name: Plan every role, apply what differs and read it back
      ansible.builtin.import_role:
        name: benchlab.poc.lab
      vars:
        __lab_tagged: [provision]
      tags: [always]
