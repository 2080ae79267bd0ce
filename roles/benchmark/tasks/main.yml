---
- name: Check the variables, unless the playbook has
  ansible.builtin.include_role:
    name: benchlab.poc.lab
    tasks_from: validate
  when: __lab_validated.points is not defined

- name: Run the plan
  ansible.builtin.import_tasks: begin.yml
