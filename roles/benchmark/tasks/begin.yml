---
- name: Name the run  # noqa: run-once[task]
  benchlab.poc.run:
    part: begin
  run_once: true
  register: benchmark_run

- name: Measure
  ansible.builtin.include_tasks: run.yml
  when: "'folder' in benchmark_run"
