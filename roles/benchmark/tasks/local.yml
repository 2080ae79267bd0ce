---
- name: Measure
  benchlab.poc.sample:
    part: local
    steps: "{{ __benchmark_segment.steps }}"
    run_state: "{{ benchmark_run.run_state }}"
  when: inventory_hostname in __benchmark_segment.servers
