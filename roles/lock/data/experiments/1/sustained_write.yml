---
question: What does the pool write once its caches are full, and does it stall on the way there?
plan:
  - suite: fio  # the whole course, with any cliff in its series and final_bandwidth after it
    case: write_128k
    params: {ramp_time: 0, refill_buffers: true}
    quick: {params: {runtime: 8s}}
    full: {params: {runtime: 10m, size: 90%}}
  - suite: fio  # the steady state
    case: randwrite_4k
    stage: 2
    params: {precondition: true, steady_state: true}
    quick: {params: {round_time: 1s}}
    full: {params: {size: 90%, numjobs: 4}}
