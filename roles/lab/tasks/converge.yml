---
# Callers may set __lab_roles, __lab_intent, __lab_variant, __lab_run and __lab_tagged: see benchlab.poc.plan.
- name: Observe and plan
  benchlab.poc.plan:
    roles: "{{ __lab_roles | default(omit) }}"
    intent: "{{ __lab_intent | default(omit) }}"
    variant: "{{ __lab_variant | default(omit) }}"
    run: "{{ __lab_run | default(omit) }}"
    stages: "{{ __lab_tagged | default(omit) }}"
    done: "{{ __lab_plan.done if __lab_again is defined else [] }}"
  register: __lab_plan

- name: Take the next step
  ansible.builtin.include_tasks: step.yml
  when: __lab_plan.step is not none
