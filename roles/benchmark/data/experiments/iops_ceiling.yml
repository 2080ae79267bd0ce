---
question: How many small reads can one core, one drive and all drives deliver, and what does each cost in CPU?
plan:
  - suite: fio  # from one core to all drives
    case: randread_4k_ceiling
    params: {cores: all}
    quick: {sweep: {numjobs: [1, 2]}}
    full:
      params: &per_core {size: 64G/drive, max_size: 80%, cpu_bound: true}
      sweep: {numjobs: [1/pool, 1/drive, 2/drive, 4/drive, 8/drive]}
  - suite: fio  # one drive of several takes a raw pool; elsewhere this is left out
    case: randread_4k_ceiling
    params: {cores: all, drives: 1}
    quick: {sweep: {numjobs: [1]}}
    full: {params: *per_core, sweep: {numjobs: [1, 2, 3, 4, 8]}}
  - suite: fio
    case: read_1m
    quick: {sweep: {numjobs: [1]}}
    full:
      params: {size: 64G/drive, max_size: 80%}
      sweep: {numjobs: [1/drive, 2/drive]}
