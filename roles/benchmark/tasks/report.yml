---
- name: Report, and fail last
  block:
    - name: Write the report
      ansible.builtin.include_role:
        name: benchlab.poc.report
      vars:
        report_run: "{{ benchmark_run.folder }}"
  always:
    - name: End the run
      ansible.builtin.import_tasks: end.yml
