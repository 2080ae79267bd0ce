---
- name: Check the inventory and show the schedule
  hosts: all,localhost
  gather_facts: false
  any_errors_fatal: true
  tasks:
    - name: Check the variables
      ansible.builtin.import_role:
        name: benchlab.poc.lab
        tasks_from: validate
      vars:
        __lab_stages: [provision, benchmark, report]
      tags: [always]

    - name: Show the schedule  # noqa: run-once[task]
      benchlab.poc.run:
        part: preview
      run_once: true
      tags: [benchmark]
