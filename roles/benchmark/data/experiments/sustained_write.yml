---
question: What does the pool write once its caches are full, and does it stall on the way there?
# Drives too large to fill in 150 minutes are written in part. details.working_set_to_pool says how much.
plan:
  - suite: fio  # the whole course, with any cliff in its series and final_bandwidth after it
    case: write_128k
    params: {ramp_time: 0}
    quick: {params: {runtime: 8s}}
    full: {params: {runtime: 10m, size: 90%, max_fill_time: 150m, numjobs: 2/drive}}
  - suite: fio  # the steady state
    case: randwrite_4k
    stage: 2
    params: {precondition: true, steady_state: true}
    quick: {params: {round_time: 500ms}}
    full: {params: {size: 90%, max_fill_time: 150m, numjobs: 4/drive}}
