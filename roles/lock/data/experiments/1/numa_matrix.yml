---
question: What bandwidth and latency does each CPU node get from each memory node, and where do the caches end?
plan:
  - suite: memory
    case: triad
    params: &every_pair {cpu_node: each, memory_node: each}
  - {suite: memory, case: latency, params: *every_pair}
  - {suite: memory, case: copy, params: *every_pair, stage: 2}
  - {suite: memory, case: scale, params: *every_pair, stage: 2}
  - {suite: memory, case: add, params: *every_pair, stage: 2}
  - suite: memory
    case: latency
    stage: 2
    quick:
      sweep: {size: [16k, 1M, 64M]}
    full:
      params: {duration: 2s}
      sweep:
        size: [16k, 64k, 256k, 1M, 4M, 16M, 64M, 256M, 1G]
        stride: [64, 256, 4096]
