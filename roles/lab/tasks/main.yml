---
- name: Bring the host to its declared state
  ansible.builtin.import_tasks: converge.yml

- name: Check what was read back
  benchlab.poc.check_settings:
    plan: "{{ __lab_plan }}"
    tolerate: [pending_reboot]
  when: not ansible_check_mode
