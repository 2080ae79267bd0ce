---
question: How do lookups and a write mix scale with MySQL's cores, and does an instance for each NUMA node do better?
plan:
  - suite: sysbench
    case: oltp_point_select
    params: {threads: 8x}
    quick: &quick
      params: &little {tables: 2, table_size: 20000}
      vary: {mysql_cpus: [1, smt_pair, 2]}
    full: &full
      params: &in_memory {tables: 16, table_size: 1000000}
      vary: {mysql_cpus: [1, smt_pair, 4, 16, 32]}
  - suite: sysbench
    case: oltp_read_write
    params: {threads: 4x}
    quick: *quick
    full: *full
  - suite: sysbench
    case: oltp_read_write
    params: {threads: 4x}
    vary: {mysql_cpus: [all], mysql_instances: [single, per_node]}
    quick: {params: *little}
    full: {params: *in_memory}
