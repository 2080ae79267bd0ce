---
question: Which server should we buy? Storage, memory, nginx and MySQL, at equal cores and on the whole machine.
# Most important first: each stage finishes before the next starts, so that an interrupted loan still compares.
plan:
  # The headline of each part, on the whole machine.
  - suite: sysbench
    case: oltp_read_write
    quick: {params: &small {threads: 4, tables: 1, table_size: 10000}}
    full: {params: {threads: 4x}}
  - {suite: wrk, case: keepalive, params: {connections: 16x}}
  - {suite: fio, case: randread_4k, params: {iodepth: 32, numjobs: cores}, full: {params: {size: 2G}}}
  - {suite: memory, case: triad}

  # The same at equal cores, which compares the cores and not their number.
  - suite: sysbench
    case: oltp_read_write
    stage: 2
    quick: {params: *small, vary: {mysql_cpus: [1]}}
    full: {params: {threads: 32}, vary: {mysql_cpus: [8]}}
  - suite: wrk
    case: keepalive
    stage: 2
    quick: {vary: {nginx_cpus: [1]}}
    full: {params: {connections: 128}, vary: {nginx_cpus: [8]}}
  - {suite: fio, case: read_latency, stage: 2}
  - {suite: fio, case: commit_4k, stage: 2}
  - {suite: memory, case: latency, stage: 2}
  - {suite: cpu, case: primes, stage: 2, sweep: {cores: [1, all]}}

  # Breadth.
  - suite: sysbench
    case: oltp_point_select
    stage: 3
    quick: {params: *small}
    full: {sweep: {threads: [1, 1x, 8x]}}
  - {suite: wrk, case: https_new_connection, stage: 3, params: {connections: 16x}}
  - {suite: wrk, case: https_keepalive, stage: 3, params: {connections: 16x, body: 100k}}
  - {suite: fio, case: randrw_4k, stage: 3, full: {params: {numjobs: 4}}}
  - {suite: fio, case: read_1m, stage: 3, full: {params: {numjobs: 4}}}
  - {suite: fio, case: write_1m, stage: 3, full: {params: {numjobs: 4}}}
