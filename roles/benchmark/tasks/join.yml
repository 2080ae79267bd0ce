---
- name: Read the hosts back and take their leases
  benchlab.poc.enlist:
    part: join
    run_state: "{{ benchmark_run.run_state }}"
  register: __benchmark_joined

- name: Catch up first
  when: __benchmark_joined.catch_up
  block:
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
