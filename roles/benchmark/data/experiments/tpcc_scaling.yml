---
question: How does TPC-C's workload scale with MySQL's cores, and does an instance for each NUMA node do better?
plan:
  - suite: tpcc
    case: standard
    quick:
      params: &little {warehouses: 2, threads: 2x}
      vary: {mysql_cpus: [1, smt_pair, 2]}
    full:
      params: &in_proportion {warehouses: 8x, threads: peak}  # as in TPC-C, the data grows with the throughput
      vary: {mysql_cpus: [1, smt_pair, 4, 16, 32, 64, all]}
  - suite: tpcc
    case: standard
    vary: {mysql_cpus: [all], mysql_instances: [single, per_node]}
    quick: {params: *little}
    full: {params: *in_proportion}
