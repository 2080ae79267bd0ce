---
- name: Write the reader for vendors  # noqa: run-once[task]
  benchlab.poc.capture:
    part: reader
  run_once: true
