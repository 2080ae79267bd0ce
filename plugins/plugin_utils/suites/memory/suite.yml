---
label: Memory

defaults:
  duration: 5s
  size: auto  # well beyond the last-level caches
  cores: {smt: false}  # a thread on each physical core; siblings add no bandwidth
  huge_pages: true  # memory is measured, not the walk of page tables
  stride: 64
  order: random  # prefetchers hide the latency of any regular order

cases:
  copy:
    label: Memory bandwidth, copy
    description: The bandwidth of out = a
    params: {program: bandwidth, kernel: copy}
  scale:
    label: Memory bandwidth, multiply
    description: The bandwidth of out = 3 a
    params: {program: bandwidth, kernel: scale}
  add:
    label: Memory bandwidth, add
    description: The bandwidth of out = a + b
    params: {program: bandwidth, kernel: add}
  triad:
    label: Memory bandwidth, multiply and add
    description: The bandwidth of out = a + 3 b
    params: {program: bandwidth, kernel: triad}
  latency:
    label: Memory access time
    description: The time of a load that depends on the one before it
    params: {program: latency}

lengths:
  quick: {duration: 1s}
  full: {duration: 5s}

tools:
  gcc:
    packages: {debian: [gcc, libc6-dev], redhat: [gcc, glibc-devel]}
    version_option: -dumpfullversion
