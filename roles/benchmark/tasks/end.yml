---
- name: Say how to carry on, and fail for what went wrong  # noqa: run-once[task]
  benchlab.poc.run:
    part: end
    run_state: "{{ benchmark_run.run_state }}"
    reported: "{{ __benchmark_report | default(false) }}"
  run_once: true
