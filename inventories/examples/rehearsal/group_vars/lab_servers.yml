---
# The variables of the real run. The same inventory serves `site` when the loan begins.
storage_pools:
  - name: data
    drives: {transport: nvme, min_size: 1T}
    layout: raid0
    filesystem: xfs
    mount: /data
    mount_options: [noatime]

kernel_profile: throughput
nginx_profile: tuned
mysql_profile: tuned

benchmark_experiment: vendor_poc
benchmark_budget: 8h
