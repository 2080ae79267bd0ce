---
- name: Arm the recorder
  benchlab.poc.sample:
    part: arm
    steps: "{{ __benchmark_segment.steps }}"
    run_state: "{{ benchmark_run.run_state }}"
  when: inventory_hostname in __benchmark_segment.servers

- name: Generate the load
  benchlab.poc.sample:
    part: load
    steps: "{{ __benchmark_segment.steps }}"
    run_state: "{{ benchmark_run.run_state }}"
  when: "'lab_clients' in group_names and inventory_hostname not in __benchmark_segment.servers"

- name: Collect the sample
  benchlab.poc.sample:
    part: collect
    steps: "{{ __benchmark_segment.steps }}"
    run_state: "{{ benchmark_run.run_state }}"
  when: inventory_hostname in __benchmark_segment.servers
