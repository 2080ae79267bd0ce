---
# The demo lab. A container has no drives and cannot tune its kernel, so this shows the flow, not the hardware.
# `make lab` gives sut1 the time of one CPU, and sut2 half of that.
storage_pools:
  - name: data
    layout: directory
    mount: /data

kernel_profile: throughput  # reported as unsupported here, never as applied

nginx_profile: tuned
mysql_profile: tuned
mysql_series: "8.0"
mysql_buffer_pool: 512M  # tuned would take most of the machine that the containers share

benchmark_repeats: 5  # the fewest that give a verdict
benchmark_plan:
  - suite: fio  # both servers read the machine's disk at once, so each asks little of it
    case: randread_4k
    pool: data
    params: {runtime: 2s, ramp_time: 0, size: 256M, iodepth: 1}
  - suite: wrk  # the servers share their client, and so take turns from here on
    case: keepalive
    params: {duration: 2s, warmup: 0}
  - suite: sysbench
    case: oltp_read_only
    params: {time: 2s, warmup: 1s, threads: 4, tables: 2, table_size: 20000}
