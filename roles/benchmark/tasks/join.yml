---
- name: Read the hosts back and take their leases
  benchlab.poc.enlist:
    part: join
    run_state: "{{ benchmark_run.run_state }}"
  register: __benchmark_joined

- name: Catch up first
  ansible.builtin.include_tasks: catch_up.yml
  when: __benchmark_joined.catch_up
