---
- name: Check the inventory
  ansible.builtin.import_playbook: validate.yml

- name: Provision the lab, benchmark it and report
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

    - name: Run the benchmark plan and write the report
      ansible.builtin.import_role:
        name: benchlab.poc.benchmark
        tasks_from: begin
      vars:
        __benchmark_report: "{{ 'report' in __lab_validated.stages }}"
      tags: [benchmark]

    - name: Write the report alone
      ansible.builtin.import_role:
        name: benchlab.poc.report
        tasks_from: latest
      when: "'report' in __lab_validated.stages and 'benchmark' not in __lab_validated.stages"
      tags: [never, report]
