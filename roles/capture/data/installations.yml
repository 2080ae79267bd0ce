---
# What a description assumes of a fresh server installation, by the ID of /etc/os-release. The newest release is last.
# `open_files` is a login's hard limit, and `commands` are those among the roles' that come with the system.
debian:
  family: debian
  thp: always
  io_uring: true
  daemons: []
  commands: [ip, mkfs.ext4, openssl, python3, sfdisk, tar, update-ca-certificates, xz]
  releases:
    "12": {codename: bookworm, kernel: "6.1.0-37-{debian}", open_files: 1048576}
    "13": {codename: trixie, kernel: "6.12.38+deb13-{debian}", open_files: 524288}
ubuntu:
  family: debian
  thp: madvise
  io_uring: true
  open_files: 1048576
  commands: [ethtool, ip, lvm, mdadm, mkfs.ext4, mkfs.xfs, openssl, python3, sfdisk, tar, update-ca-certificates, xz]
  releases:
    "22.04": {codename: jammy, kernel: 5.15.0-119-generic, daemons: [irqbalance]}
    "24.04": {codename: noble, kernel: 6.8.0-41-generic, daemons: []}
rhel: &redhat
  family: redhat
  thp: always
  io_uring: false
  daemons: [irqbalance, tuned]
  commands: [ethtool, ip, lvm, mkfs.ext4, mkfs.xfs, openssl, python3, sfdisk, tar, xz]
  releases:
    "8":
      kernel: 4.18.0-553.el8_10.{arch}
      open_files: 262144
      sysctls:  # later kernels have these in debugfs
        kernel.sched_latency_ns: "24000000"
        kernel.sched_migration_cost_ns: "500000"
        kernel.sched_min_granularity_ns: "10000000"
        kernel.sched_wakeup_granularity_ns: "15000000"
    "9": {kernel: "5.14.0-570.12.1.el9_6.{arch}", open_files: 524288}
    "10": {kernel: "6.12.0-55.9.1.el10_0.{arch}", open_files: 524288}
almalinux: *redhat
rocky: *redhat
