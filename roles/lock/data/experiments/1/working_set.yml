---
question: Does the speed hold as the data outgrows the caches between the system and the flash?
plan:
  - suite: fio
    case: read_128k
    quick: &quick {params: {numjobs: 2}, sweep: {size: [64M, 256M]}}
    full: &full {params: {numjobs: 32}, sweep: {size: [1G, 10G, 45G, 200G, 80%]}}
  - suite: fio
    case: write_128k
    quick: *quick
    full: *full
  - suite: fio
    case: randrw_4k
    quick: *quick
    full: *full
