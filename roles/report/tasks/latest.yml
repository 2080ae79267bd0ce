---
- name: Write the report of the latest run  # noqa: run-once[task]
  benchlab.poc.report:
    latest: true
  run_once: true
