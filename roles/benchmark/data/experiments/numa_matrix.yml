---
question: What bandwidth and latency does each CPU node get from each memory node, and where do the caches end?
plan:
  - suite: memory
    case: triad
    params: &every_pair {cpu_node: each, memory_node: each, max_pairs: 64}  # all of them up to eight nodes
  - {suite: memory, case: latency, params: *every_pair}
  - {suite: memory, case: copy, params: &some_pairs {cpu_node: each, memory_node: each, max_pairs: 16}, stage: 2}
  - {suite: memory, case: scale, params: *some_pairs, stage: 2}
  - {suite: memory, case: add, params: *some_pairs, stage: 2}
  - suite: memory
    case: latency
    stage: 2
    quick:
      sweep: {size: [16k, 1M, 64M]}
    full:
      params: {duration: 2s}
      sweep:
        size: [16k, 64k, 256k, 1M, 4M, 16M, 64M, 256M, 1G, 4G]
        stride: [64, 4096]
