---
- name: Check the inventory
  ansible.builtin.import_playbook: _inventory.yml
  vars:
    __lab_playbook_stages: [benchmark]

- name: Benchmark the lab
  hosts: lab_servers,~^lab_(servers|clients)$  # servers first, and no warning without clients
  gather_facts: false
  become: true
  vars:
    ansible_pipelining: true
  tasks:
    - name: Run the benchmark plan
      ansible.builtin.import_role:
        name: benchlab.poc.benchmark
        tasks_from: begin
      tags: [benchmark]
