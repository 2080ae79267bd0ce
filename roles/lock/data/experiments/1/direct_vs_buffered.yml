---
question: What does the page cache add to, or take from, the same reads and writes?
# Set benchmark_thread_states to see where the kernel's workers spend the time.
# At full length the data is twice the memory, so that the cache cannot hold it.
plan:
  - suite: fio
    case: read_1m
    params: {iodepth: 8}
    sweep: {direct: [true, false]}
    full: {params: {size: 2x, numjobs: 4}}
  - suite: fio
    case: write_1m
    params: {iodepth: 8}
    sweep: {direct: [true, false]}
    quick: {params: {size: 256M}}
    full: {params: {size: 2x, numjobs: 4}}
  - suite: fio
    case: randread_4k
    sweep: {direct: [true, false]}
    full: {params: {size: 2x, numjobs: 4}}
