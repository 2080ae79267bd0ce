---
# For every role that serves clients: what plugins/plugin_utils/services/access.py planned.
- name: Change the rules of firewalld
  ansible.posix.firewalld:
    zone: "{{ item.zone }}"
    rich_rule: "{{ item.rule }}"
    state: "{{ item.state }}"
    permanent: true
    immediate: true
  loop: "{{ __lab_plan.apply.access.firewalld | default([]) }}"
  loop_control:
    label: "{{ item.zone }}"  # an address may be a secret

- name: Change the rules of ufw
  community.general.ufw:
    rule: allow
    proto: tcp
    from_ip: "{{ item.client }}"
    to_port: "{{ item.port | string }}"
    comment: "{{ item.comment }}"
    insert: 0
    insert_relative_to: "{{ item.first }}"
    delete: "{{ item.delete }}"
  loop: "{{ __lab_plan.apply.access.ufw | default([]) }}"
  loop_control:
    label: "{{ item.port }}"

- name: Change the rules of nftables and iptables
  ansible.builtin.command:
    argv: "{{ item }}"
  loop: "{{ __lab_plan.apply.access.commands | default([]) }}"
  loop_control:
    label: "{{ item[0] }}"
  changed_when: true

- name: Record the rules for the next boot and for teardown
  benchlab.poc.service_files:
    files: "{{ __lab_files }}"
  vars:
    __lab_files: >-
      {{ __lab_plan.apply.access.files | default({}) | combine(__lab_plan.apply.access.selinux.record | default({})) }}
  when: __lab_files | length > 0

- name: Label directories and ports for SELinux
  benchlab.poc.selinux_labels:
    files: "{{ __lab_plan.apply.access.selinux.files }}"
    ports: "{{ __lab_plan.apply.access.selinux.ports }}"
  when:
    - __lab_plan.apply.access.selinux is defined
    - (__lab_plan.apply.access.selinux.files + __lab_plan.apply.access.selinux.ports) | length > 0

- name: Extend the AppArmor profile
  when: __lab_plan.apply.access.apparmor is defined
  block:
    - name: Write the profile's local additions
      ansible.builtin.copy:
        content: "{{ __lab_plan.apply.access.apparmor.text }}"
        dest: "{{ __lab_plan.apply.access.apparmor.local }}"
        mode: "0644"

    - name: Load the profile
      ansible.builtin.command:
        argv: [apparmor_parser, --replace, "{{ __lab_plan.apply.access.apparmor.profile }}"]
      changed_when: true
