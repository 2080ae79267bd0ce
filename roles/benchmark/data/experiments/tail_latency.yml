---
question: How much do writes in the background lengthen the slowest reads?
plan:
  - suite: fio
    case: read_latency
    sweep: {background: [none, direct_write]}
    full: {params: {size: 64G/drive, max_size: 40%}}  # the writer has as much again
  - suite: fio
    case: read_latency
    params: {background: buffered_write}
    quick: {sweep: {background_rate: [20M]}}
    full:  # long enough for the kernel to write back several times
      params: {runtime: 90s, size: 64G/drive, max_size: 40%}
      sweep: {background_rate: [20M, 100M]}
