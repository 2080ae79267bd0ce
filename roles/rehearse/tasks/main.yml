---
- name: Check the variables, unless the playbook has
  ansible.builtin.include_role:
    name: benchlab.poc.lab
    tasks_from: validate
  when: __lab_validated is not defined

- name: Plan every role on the portrait
  benchlab.poc.rehearse:
    part: provision

- name: Fit the benchmark plan to the portrait
  benchlab.poc.rehearse:
    part: measure

- name: Estimate the time and write the rehearsal  # noqa: run-once[task]
  benchlab.poc.rehearse:
    part: write
  run_once: true
  register: rehearse_result
