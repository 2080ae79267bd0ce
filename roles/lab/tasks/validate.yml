---
# A playbook sets __lab_stages to the stages that it has tags for.
- name: Check the variables
  benchlab.poc.validate:
    undoing: "{{ __lab_undoing | default(false) }}"
    stages: "{{ __lab_stages | default(omit) }}"
    defer: true
  register: __lab_validated

- name: Check the lab as a whole  # noqa: run-once[task]
  benchlab.poc.check_lab:
    stages: "{{ __lab_stages | default(omit) }}"
  run_once: true
