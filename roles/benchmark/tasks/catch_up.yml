---
- name: Install missing tools, and undo a variant that a killed run left
  ansible.builtin.include_role:
    name: benchlab.poc.lab
    tasks_from: converge
  vars:
    __lab_roles: "{{ __benchmark_joined.roles }}"
    __lab_run: "{{ benchmark_run.run }}"

- name: Read the hosts back again
  benchlab.poc.enlist:
    part: join
    run_state: "{{ benchmark_run.run_state }}"
    caught_up: true
