---
- name: Close the ports of the suites' own servers
  ansible.builtin.include_role:
    name: benchlab.poc.lab
    tasks_from: access
