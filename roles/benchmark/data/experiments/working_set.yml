---
question: Does the speed hold as the data outgrows the caches between the system and the flash?
plan:
  - suite: fio
    case: read_128k
    quick: &quick {params: {numjobs: 2}, sweep: {size: [64M, 256M]}}
    full: &full
      params: {numjobs: 4/drive, max_fill_time: 3h}
      sweep: {size: [1G/drive, 10G/drive, 45G/drive, 200G/drive, 80%]}
  - suite: fio
    case: write_128k
    quick: *quick
    full: *full
  - suite: fio
    case: randrw_4k
    quick: *quick
    full: *full
