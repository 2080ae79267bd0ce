---
question: How many small reads can one core, one drive and all drives deliver, and what does each cost in CPU?
plan:
  - suite: fio
    case: randread_4k_ceiling
    params: {cores: all}
    quick: {sweep: {numjobs: [1, 2]}}
    full: {sweep: {numjobs: [1, 2, 3, 4, 8, cores]}}
  - suite: fio  # one drive of several takes a raw pool; elsewhere this is left out
    case: randread_4k_ceiling
    params: {cores: all, drives: 1}
    quick: {sweep: {numjobs: [1]}}
    full: {sweep: {numjobs: [1, 2, 3, 4]}}
  - suite: fio
    case: read_1m
    quick: {sweep: {numjobs: [1]}}
    full: {sweep: {numjobs: [1, 4]}}
