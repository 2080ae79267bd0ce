---
- name: Read the reported results into a run folder  # noqa: run-once[task]
  benchlab.poc.import_results:
    path: "{{ import_path }}"
    output: "{{ import_output }}"
    host: "{{ import_host }}"
  run_once: true
  register: import_result
