---
- name: Journal the variant
  benchlab.poc.switch:
    part: announce
    step: "{{ __benchmark_segment.steps[0] | default(omit) }}"
    run_state: "{{ benchmark_run.run_state }}"
  when: inventory_hostname in __benchmark_segment.servers
  register: __benchmark_switch

# A host that fails or vanishes here stays in the play, so that the run is closed and reported.
- name: Switch
  when: __benchmark_switch.variant is defined
  ignore_unreachable: true
  block:
    - name: Apply the variant and read it back
      ansible.builtin.include_role:
        name: benchlab.poc.lab
        tasks_from: converge
      vars:
        __lab_variant: "{{ __benchmark_switch.variant }}"
        __lab_run: "{{ benchmark_run.run }}"

    - name: Check that the variant took effect
      benchlab.poc.switch:
        part: settle
        plan: "{{ __lab_plan }}"
        run_state: "{{ benchmark_run.run_state }}"
  rescue:
    - name: Note that the switch failed
      benchlab.poc.switch:
        part: settle
        failure: "{{ ansible_failed_result.msg | default(omit) }}"
        run_state: "{{ benchmark_run.run_state }}"
