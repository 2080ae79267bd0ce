---
question: What do one drive, a linear volume, a striped volume, RAID 0 and RAID 6 make of the same drives?
# The pool is rebuilt for each layout.
plan:
  - suite: fio
    case: randread_4k
    vary: &layouts
      pool.layout: [single, lvm_linear, lvm_striped, raid0, raid6]
    full: {params: {numjobs: 4}}
  - suite: fio
    case: write_1m
    vary: *layouts
    quick: {params: {iodepth: 4}}
    full: {params: {numjobs: 4}}
