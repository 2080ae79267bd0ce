---
question: Which server should we buy? Network, storage, memory, nginx and MySQL, at equal cores and on all.
# Most important first: each stage finishes before the next starts, so that an interrupted loan still compares.
plan:
  # The way from the clients, so that no later result can be blamed on it unseen.
  - {suite: network, case: throughput, sweep: {direction: [to_server, from_server]}}
  - {suite: network, case: latency}

  # The headline of each part, on the whole machine, at the load that each server does best with.
  - suite: sysbench
    case: oltp_read_write
    label: Read-write transactions, whole machine
    stage: 2
    params: {threads: peak}
    quick: {params: &small {tables: 2, table_size: 10000}}
    full: {params: &database {tables: 16, size_per_cpu: 128M}}
  - {suite: wrk, case: keepalive, label: "HTTP, open connections, whole machine", stage: 2, params: {connections: peak}}
  - suite: fio
    case: randread_4k
    stage: 2
    params: {iodepth: peak, numjobs: 8/drive}
    quick: {params: {precondition: true}}
    # All fio points share these files, and so one fill and one preconditioning. The rest of the pool is MySQL's.
    full: {params: &files {size: 50%, max_fill_time: 30m, precondition: true}}
  - {suite: memory, case: triad, stage: 2}

  # The same at equal cores, which compares the cores and not their number.
  - suite: sysbench
    case: oltp_read_write
    label: Read-write transactions, equal cores
    stage: 3
    quick: {params: {<<: *small, threads: 4}, vary: {mysql_cpus: [1]}}
    full: {params: {threads: 32}, vary: {mysql_cpus: [8]}}
  - suite: wrk
    case: keepalive
    label: HTTP, open connections, equal cores
    stage: 3
    quick: {vary: {nginx_cpus: [1]}}
    full: {params: {connections: peak}, vary: {nginx_cpus: [8]}}
  - {suite: fio, case: read_latency, stage: 3, full: {params: *files}}
  - {suite: fio, case: commit_4k, stage: 3, full: {params: *files}}
  - {suite: memory, case: latency, stage: 3}
  - {suite: cpu, case: primes, stage: 3, sweep: {cores: [1, all]}}

  # Breadth.
  - suite: sysbench
    case: oltp_point_select
    stage: 4
    quick: {params: {<<: *small, threads: 4}}
    full: {params: {<<: *database, time: 30s, warmup: 10s}, sweep: {threads: [1, peak]}}
  - suite: wrk
    case: https_new_connection
    stage: 4
    quick: {params: {connections: 16x}}
    full: {params: {connections: peak}}
  - suite: wrk  # on the whole machine, large answers would measure only the link
    case: https_keepalive
    stage: 4
    params: {connections: 16x, body: 10k}
    full: {vary: {nginx_cpus: [8]}}
  - {suite: fio, case: read_1m, stage: 4, full: {params: &streams {<<: *files, numjobs: 2/drive, iodepth: 16}}}
  - {suite: fio, case: write_1m, stage: 4, full: {params: *streams}}

  # Last, because random writes undo the preconditioning of the other points.
  - suite: fio
    case: randrw_4k
    stage: 5
    full: {params: {<<: *files, numjobs: 8/drive, steady_state: true, round_time: 30s}}
