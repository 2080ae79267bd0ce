---
- name: Prepare the servers
  benchlab.poc.sample:
    part: prepare
    steps: "{{ __benchmark_segment.steps }}"
    run_state: "{{ benchmark_run.run_state }}"
  when: inventory_hostname in __benchmark_segment.servers

- name: Measure them
  ansible.builtin.import_tasks: remote.yml
