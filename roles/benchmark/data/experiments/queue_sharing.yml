---
question: What do two jobs lose when their CPUs share a hardware queue, and does rq_affinity change it?
plan:
  - suite: fio
    case: randread_4k
    params: {numjobs: 2}
    sweep: {queues: [shared, separate]}
    vary: {kernel_block_queue.rq_affinity: [1, 2]}
    full: {params: {size: 64G/drive, max_size: 80%, cpu_bound: true}}  # what sharing costs shows in the CPU time of an I/O
