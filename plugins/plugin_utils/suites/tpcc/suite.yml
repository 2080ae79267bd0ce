---
label: Order processing

defaults:
  warehouses: 10x  # of about 86M each; 10x means 10 for each CPU of MySQL
  threads: 4x  # of all clients together
  time: 120s
  warmup: 60s

cases:
  standard:
    label: Orders, derived from TPC-C
    description: >-
      TPC-C's five transactions in their standard mix, without waits between them.
      Derived from TPC-C, and not comparable with audited results.

lengths:
  quick: {time: 3s, warmup: 1s}
  full: {time: 60s, warmup: 30s}

tools:
  go-tpc:  # benchmark_archives names the file; docs/tpcc.md says where to get it
    version: "1.0.12"
    version_option: version
    archives: {}
