---
- name: Write the report of a run folder
  # No host is contacted. The first of these lends its variables; localhost alone would be skipped under --limit.
  hosts: "{{ 'lab_servers,' if 'lab_servers' in groups else '' }}all,localhost"
  gather_facts: false
  run_once: true
  pre_tasks:
    - name: Check the tags
      benchlab.poc.check_lab:
        stages: [report]
        tags_only: true
      tags: [always]
  roles:
    - role: benchlab.poc.report
      tags: [report]
