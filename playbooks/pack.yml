---
- name: Pack a run as one archive with checksums
  # No host is contacted. The first of these lends its variables; localhost alone would be skipped under --limit.
  hosts: "{{ 'lab_servers,' if 'lab_servers' in groups else '' }}all,localhost"
  gather_facts: false
  run_once: true
  pre_tasks:
    - name: Check the tags
      benchlab.poc.check_lab:
        stages: []
        tags_only: true
      tags: [always]
  roles:
    - benchlab.poc.pack
