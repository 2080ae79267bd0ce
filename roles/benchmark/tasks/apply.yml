---
- name: Build tools from source, or remove such builds
  benchlab.poc.build_tool:
    name: "{{ __benchmark_tool.name }}"
    archive: "{{ __benchmark_tool.archive | default(omit) }}"
    recipe: "{{ __benchmark_tool.recipe | default(omit) }}"
  loop: "{{ __lab_plan.apply.tools }}"
  loop_control:
    loop_var: __benchmark_tool
    label: "{{ __benchmark_tool.name }}"

- name: Open or close the ports of the suites' own servers
  ansible.builtin.include_role:
    name: benchlab.poc.lab
    tasks_from: access
  when: __lab_plan.apply.access is defined

- name: Close the journal of the variant
  benchlab.poc.lease:
    variant: {}
  when: __lab_plan.apply.close_journal
