---
question: How do throughput and latency grow with the number of reads in flight, queued or from many threads?
plan:
  - suite: fio
    case: randread_4k
    quick: {sweep: {iodepth: [1, 8, 64]}}
    full: {sweep: {ioengine: [io_uring, libaio], iodepth: [1, 2, 4, 8, 16, 32, 64, 128, 256, 512, 1024]}}
  - suite: fio  # a synchronous engine gets its depth from threads
    case: randread_4k
    params: {ioengine: psync}
    quick: {sweep: {numjobs: [1, 8]}}
    full: {sweep: {numjobs: [1, 4, 16, 64, 256, 1024]}}
