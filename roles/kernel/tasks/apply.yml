---
- name: Set the kernel's tunables
  benchlab.poc.tune:
    role: kernel
    values: "{{ __lab_plan.apply.tune['values'] }}"
    files: "{{ __lab_plan.apply.tune.files }}"
    rollback: "{{ __lab_plan.apply.tune.rollback }}"
  when: __lab_plan.apply.tune is not none

- name: Write the boot arguments
  benchlab.poc.boot_args:
    state: "{{ __lab_plan.apply.boot.state }}"
    names: "{{ __lab_plan.apply.boot.names }}"
    words: "{{ __lab_plan.apply.boot.words }}"
  when: __lab_plan.apply.boot is not none

- name: Reboot
  ansible.builtin.include_tasks: reboot.yml
  when: __lab_plan.apply.reboot is not none
