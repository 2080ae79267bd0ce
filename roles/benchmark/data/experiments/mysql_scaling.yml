---
question: How do lookups and a write mix scale with MySQL's cores, and does an instance for each NUMA node do better?
plan:
  - suite: sysbench
    case: oltp_point_select
    quick:
      params: {threads: 8x, tables: 2, table_size: 20000}
      vary: &few_cores {mysql_cpus: [1, smt_pair, 2]}
    full: &full
      params: &in_memory {threads: peak, tables: 16, size_per_cpu: 64M, time: 30s, warmup: 15s}
      vary: {mysql_cpus: [1, smt_pair, 4, 16, 32, 64, all]}
  - suite: sysbench
    case: oltp_read_write
    quick:
      params: &little {threads: 4x, tables: 2, table_size: 20000}
      vary: *few_cores
    full: *full
  - suite: sysbench
    case: oltp_read_write
    vary: {mysql_cpus: [all], mysql_instances: [single, per_node]}
    quick: {params: *little}
    full: {params: *in_memory}
