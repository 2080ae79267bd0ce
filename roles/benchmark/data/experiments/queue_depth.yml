---
question: How do throughput and latency grow with the number of reads in flight, queued or from many threads?
plan:
  - suite: fio  # a job for each drive, so that iodepth is the depth of each
    case: randread_4k
    quick: {sweep: {iodepth: [1, 8, 64]}}
    full:
      params: {size: 64G/drive, max_size: 80%, numjobs: 1/drive}
      sweep: {ioengine: [io_uring, libaio], iodepth: [1, 2, 4, 8, 16, 32, 64, 128, 256, 512, 1024]}
  - suite: fio  # a synchronous engine gets its depth from threads
    case: randread_4k
    params: {ioengine: psync}
    quick: {sweep: {numjobs: [1, 8]}}
    full:
      params: {size: 64G/drive, max_size: 80%}
      sweep: {numjobs: [1/pool, 4/pool, 16/pool, 64/pool, 256/pool, 1024/pool]}
