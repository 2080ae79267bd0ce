---
- name: Check that the host can come back from a reboot
  benchlab.poc.reboot_check:

- name: Reboot, and explain a host that stays away
  block:
    - name: Reboot and wait for the boot services
      ansible.builtin.reboot:
        reboot_timeout: "{{ __lab_plan.apply.reboot.timeout }}"
        reboot_command: "{{ __lab_plan.apply.reboot.command or omit }}"
        test_command: sh -c 'timeout 300 systemctl is-system-running --wait; true'
  rescue:
    - name: Say how to get the host back
      ansible.builtin.fail:
        msg: "{{ inventory_hostname }}: {{ __lab_plan.apply.reboot.failure }}"
