---
label: Storage

defaults:
  ioengine: auto  # io_uring where the host allows it, else libaio; the sample says which
  direct: true  # the drive is measured, not the page cache
  iodepth: 32
  numjobs: 1
  size: 10G
  runtime: 30s
  ramp_time: 5s
  primary: iops
  drives: all
  background: none
  background_bs: 1M
  background_iodepth: 8
  background_rate: 0
  precondition: false
  steady_state: false
  round_time: 60s  # as in SNIA's specification
  wait_for_idle: true
  grace_time: 60s

cases:
  randread_4k:
    label: Random reads, 4 KiB
    description: Random reads of 4 KiB.
    params: {rw: randread, bs: 4k}
  randwrite_4k:
    label: Random writes, 4 KiB
    description: Random writes of 4 KiB.
    params: {rw: randwrite, bs: 4k}
  randrw_4k:
    label: Random reads and writes, 4 KiB
    description: Random I/O of 4 KiB, 70% of it reads.
    params: {rw: randrw, rwmixread: 70, bs: 4k}
  randread_4k_ceiling:
    label: Random reads, 4 KiB, least overhead
    description: Random reads of 4 KiB at the least cost in CPU, with io_uring, registered files and fixed buffers.
    params: {rw: randread, bs: 4k, ioengine: io_uring, registerfiles: true, fixedbufs: true}
  read_128k:
    label: Sequential reads, 128 KiB
    description: Sequential reads of 128 KiB.
    params: {rw: read, bs: 128k, primary: bandwidth}
  write_128k:
    label: Sequential writes, 128 KiB
    description: Sequential writes of 128 KiB.
    params: {rw: write, bs: 128k, primary: bandwidth}
  read_1m:
    label: Sequential reads, 1 MiB
    description: Sequential reads of 1 MiB.
    params: {rw: read, bs: 1M, primary: bandwidth}
  write_1m:
    label: Sequential writes, 1 MiB
    description: Sequential writes of 1 MiB.
    params: {rw: write, bs: 1M, primary: bandwidth}
  write_4k_psync:
    label: Writes one at a time, 4 KiB
    description: Sequential writes of 4 KiB, one at a time in each job.
    params: {rw: write, bs: 4k, ioengine: psync, iodepth: 1}
  commit_4k:
    label: Durable writes, 4 KiB
    description: Sequential writes of 4 KiB, each followed by fdatasync, as a database writes its log.
    params: {rw: write, bs: 4k, ioengine: psync, iodepth: 1, fdatasync: 1}
  read_latency:
    label: Time of one read, 4 KiB
    description: The latency of random reads of 4 KiB, one at a time; add a background load to disturb them.
    params: {rw: randread, bs: 4k, ioengine: psync, iodepth: 1, primary: latency_p99}
  job_file:
    label: Custom storage jobs
    description: The jobs of your own fio job file, named by the parameter job_file.
  command_line:
    label: Custom storage command
    description: The jobs of a pasted fio command, given as the parameter command_line.

lengths:
  quick: {runtime: 2s, ramp_time: 0s, size: 64M}
  full: {runtime: 30s, ramp_time: 5s, size: 10G}

tools:
  fio:
    packages:
      redhat: [fio, fio-engine-libaio]  # fio only recommends it, and these kernels refuse io_uring
      redhat-8: [fio]  # its engines are built in
    build:
      version: "3.39"
      sha256: 501237032d617fb5dd3752974242e8c741fe345f4efa2492d52ccd5ddf945d7b
      debian_source: fio/13
      packages:
        debian: [gcc, libc6-dev, make, libaio-dev, libnuma-dev, zlib1g-dev]
        redhat: [gcc, glibc-devel, make, tar, libaio-devel, numactl-devel, zlib-devel]
      steps:
        - [./configure, "--prefix={prefix}", --disable-native]  # the same instructions on every vendor's CPU
        - [make, "--jobs={jobs}"]
        - [make, install, "DESTDIR={stage}"]
