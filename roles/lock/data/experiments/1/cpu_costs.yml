---
question: What can a core do, what do calls, switches, branches and shared cache lines cost, and does the clock hold?
plan:
  - suite: cpu
    case: primes
    sweep: {cores: [1, smt_pair, all]}
  - {suite: cpu, case: syscall}
  - suite: cpu
    case: process_switch
    sweep: {pinned: [true, false]}
  - suite: cpu
    case: thread_switch
    sweep: {pinned: [true, false]}
  - suite: cpu
    case: branches
    sweep: {pattern: [predictable, random]}
  - suite: cpu
    case: false_sharing
    sweep: {layout: [padded, shared]}
  - suite: cpu
    case: clock
    stage: 2  # it heats the CPU, so it comes after the rest
    sweep: {cores: [1, all]}
    quick:
      params: {duration: 2s}
    full:
      params: {duration: 120s}
