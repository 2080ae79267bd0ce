---
# With localhost, this play also runs on an empty inventory.
- name: Offer the reader as one file
  hosts: ~^lab_(servers|clients)$,localhost
  gather_facts: false
  any_errors_fatal: true
  pre_tasks:
    - name: Check the tags  # noqa: run-once[task]
      benchlab.poc.check_lab:
        stages: []
        tags_only: true
      run_once: true
      tags: [always]
  tasks:
    - name: Write the reader
      ansible.builtin.import_role:
        name: benchlab.poc.capture
        tasks_from: reader

- name: Record each host as a portrait
  hosts: ~^lab_(servers|clients)$
  gather_facts: false
  become: true
  vars:
    ansible_pipelining: true
  roles:
    - benchlab.poc.capture
