---
label: Processor

defaults:
  duration: 5s
  cores: 1

cases:
  primes:
    label: Prime number search
    description: sysbench's prime numbers, a thread on each CPU
    params: {program: primes, max_prime: 10000}
  syscall:
    label: System calls
    description: The time of the cheapest system call
    params: {program: syscall}
  process_switch:
    label: Switching between processes
    description: The time to hand over to another process through a pipe
    params: {program: switch, partner: process, pinned: true}
  thread_switch:
    label: Switching between threads
    description: The time to hand over to another thread through a pipe
    params: {program: switch, partner: thread, pinned: true}
  branches:
    label: Branch prediction
    description: The time of a branch that can or cannot be predicted
    params: {program: branches, pattern: random}
  false_sharing:
    label: Sharing data between cores
    description: The time of an atomic increment when the counters of several cores do or do not share a cache line
    params: {program: sharing, layout: shared, cores: 2}
  clock:
    label: Clock speed under full load
    description: The clock of a core while all of them do vector arithmetic
    params: {program: clock, cores: all, duration: 120s}  # longer than a usual boost window

lengths:
  quick: {duration: 1s}
  full: {duration: 5s}

tools:
  gcc:
    packages: {debian: [gcc, libc6-dev], redhat: [gcc, glibc-devel]}
    version_option: -dumpfullversion
