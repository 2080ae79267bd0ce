---
question: What do one drive, a linear volume, a striped volume, RAID 0 and RAID 6 make of the same drives?
# The pool is rebuilt for each layout, on a small part of each drive: RAID 6 takes days to sync whole ones.
plan:
  - suite: fio
    case: randread_4k
    vary: &layouts
      pool.layout: [single, lvm_linear, lvm_striped, raid0, raid6]
    quick: {vary: &least {pool.partition_size: [320M]}}
    full:
      params: {size: 64G/drive, max_size: 80%, numjobs: 4/drive}
      vary: &part {pool.partition_size: [2%]}
  - suite: fio
    case: write_1m
    vary: *layouts
    quick: {params: {iodepth: 4}, vary: *least}
    full:
      params: {size: 64G/drive, max_size: 80%, numjobs: 2/drive}
      vary: *part
