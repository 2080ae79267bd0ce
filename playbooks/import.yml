---
- name: Read results that somebody sent into a run folder
  # No host is contacted. The first of these lends its variables; localhost alone would be skipped under --limit.
  hosts: "{{ 'lab_servers,' if 'lab_servers' in groups else '' }}all,localhost"
  gather_facts: false
  run_once: true
  roles:
    - benchlab.poc.import
