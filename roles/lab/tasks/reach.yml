---
# For every service: prove from each client that the ports are open to it.
- name: Connect to the service from each client
  ansible.builtin.wait_for:
    host: "{{ __lab_plan.host.address }}"
    port: "{{ item.port }}"
    timeout: 15
    msg: >-
      {{ item.client }} cannot connect to port {{ item.port }} of {{ __lab_plan.host.name }} at
      {{ __lab_plan.host.address }}. Check lab_address of both hosts, and any firewall between them.
  delegate_to: "{{ item.client }}"
  loop: "{{ __lab_plan.apply.reach }}"
