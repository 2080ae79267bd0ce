---
# What a description assumes of the kernel's tunables, in the form in which they are read.
host:
  thp_defrag: {value: madvise, choices: [always, defer, defer+madvise, madvise, never]}
  cpu_boost: {value: "on"}
  hugepages.2048kB: {value: "0"}
  hugepages.1048576kB: {value: "0"}

cpufreq:
  x86_64:
    cpu_governor: &governor
      value: schedutil
      choices: [conservative, ondemand, userspace, powersave, performance, schedutil]
    cpu_energy_preference: {value: balance_performance}
  aarch64:
    cpu_governor: *governor

drive:
  queue.scheduler: {value: none, menu: [none, mq-deadline]}
  queue.nr_requests: {value: "1023"}
  queue.wbt_lat_usec: {value: "2000"}
  queue.rq_affinity: {value: "1"}
  queue.nomerges: {value: "0"}
  queue.io_poll: {value: "0"}
  queue.max_sectors_kb: {value: "1280", most: 4096}
  queue.read_ahead_kb: {value: "128"}

# Any other sysctl is taken to exist, unless one of the patterns below matches it.
sysctls:
  fs.aio-max-nr: "65536"
  fs.nr_open: "1048576"
  net.core.busy_poll: "0"
  net.core.busy_read: "0"
  net.core.netdev_max_backlog: "1000"
  net.core.rps_sock_flow_entries: "0"
  net.core.somaxconn: "4096"
  net.ipv4.ip_local_port_range: 32768 60999
  net.ipv4.tcp_max_syn_backlog: "4096"
  net.ipv4.tcp_slow_start_after_idle: "1"
  net.ipv4.tcp_tw_reuse: "2"
  vm.dirty_background_bytes: 0 (vm.dirty_background_ratio=10)
  vm.dirty_background_ratio: "10"
  vm.dirty_bytes: 0 (vm.dirty_ratio=20)
  vm.dirty_ratio: "20"
  vm.nr_hugepages: "0"
  vm.stat_interval: "1"
  vm.swappiness: "60"

absent_sysctls:
  - net\.ipv4\.tcp_tw_recycle
  - kernel\.sched_\w+_ns  # in debugfs since Linux 5.13
  - (?!(abi|debug|dev|fs|kernel|net|sunrpc|user|vm)\.).*
