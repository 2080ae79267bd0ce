---
question: What does the page cache add to, or take from, the same reads and writes?
# Set benchmark_thread_states to see where the kernel's workers spend the time.
# At full length the data is twice the memory, as far as the pool and an hour of filling allow. Less serves too:
# no block is read twice in a pass, and fio drops the data from the cache after each.
plan:
  - suite: fio
    case: read_1m
    params: {iodepth: 8}
    sweep: {direct: [true, false]}
    full: &full {params: {size: 2x, min_size: 64G/drive, max_size: 80%, max_fill_time: 1h, numjobs: 4/drive}}
  - suite: fio
    case: write_1m
    params: {iodepth: 8}
    sweep: {direct: [true, false]}
    quick: {params: {size: 256M, fdatasync: 256}}  # once a pass, or the next would overwrite it in the cache
    full: *full
  - suite: fio
    case: randread_4k
    sweep: {direct: [true, false]}
    full: *full
