---
- name: Check the variables
  benchlab.poc.validate:
    undoing: "{{ __lab_undoing | default(false) }}"
  register: __lab_validated
