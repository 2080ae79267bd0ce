---
- name: Hold the hosts for the run
  block:
    - name: Read the hosts back and take their leases
      ansible.builtin.import_tasks: join.yml

    - name: Fit the plan to the hardware
      benchlab.poc.enlist:
        part: fit
        run_state: "{{ benchmark_run.run_state }}"

    - name: Open the run folder  # noqa: run-once[task]
      benchlab.poc.run:
        part: open
        run_state: "{{ benchmark_run.run_state }}"
      run_once: true
      register: __benchmark_schedule

    # Over numbers, because Ansible keeps the order of includes only while every host includes the same.
    - name: Work through the schedule
      ansible.builtin.include_tasks: "{{ __benchmark_segment.kind }}.yml"
      loop: "{{ range(__benchmark_schedule.segments | length) | list }}"
      loop_control:
        loop_var: __benchmark_number
      vars:
        __benchmark_segment: "{{ __benchmark_schedule.segments[__benchmark_number] }}"
  always:
    - name: Return to the declared state
      ansible.builtin.include_tasks: switch.yml
      vars:
        __benchmark_segment: {steps: [], servers: ["{{ inventory_hostname }}"]}
        storage_wait_for_sync: false  # nothing is measured after this, and a large array takes days
      when: __benchmark_schedule.varies | default(false)

    - name: Clean up and give up the leases
      benchlab.poc.enlist:
        part: leave
        run_state: "{{ benchmark_run.run_state }}"

- name: Close the run folder  # noqa: run-once[task]
  benchlab.poc.run:
    part: close
    run_state: "{{ benchmark_run.run_state }}"
  run_once: true
  register: __benchmark_end

- name: End the run
  ansible.builtin.include_tasks: "{{ 'report' if __benchmark_report | default(false) and __benchmark_end.samples else 'end' }}.yml"
