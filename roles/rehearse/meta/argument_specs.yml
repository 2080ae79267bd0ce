---
argument_specs:
  main:
    short_description: Show what provisioning and a benchmark run would do, without contacting a host
    description:
      - Plans every role and fits the benchmark plan on each host's C(lab_portrait), with the planners of a real run.
      - Shows the drives, packages and settings, what would be refused or skipped, each command, the bytes written and
        the time.
    options:
      rehearse_output:
        description: The folder on the control node that gets C(rehearsal.json) and C(rehearsal.txt).
        type: str
        default: rehearsal
