---
question: How does nginx scale with its cores, by size of the answer, protocol and kind of connection?
plan:
  - suite: wrk
    case: keepalive
    params: {connections: 32x}
    quick:
      sweep: {body: [memory, 100k]}
      vary: {nginx_cpus: [1, 2]}
    full:
      params: &window {duration: 10s, warmup: 2s}  # nginx has no cache to fill, and is steady within a second
      sweep: {body: [memory, 0, 1k, 10k, 100k]}
      vary: &cores {nginx_cpus: [1, 4, 16, 64, all]}
  - suite: wrk
    case: https_keepalive
    params: {connections: 32x}
    quick:
      vary: {nginx_cpus: [1]}
    full:
      params: *window
      sweep: {body: [1k, 100k]}
      vary: *cores
  - suite: wrk
    case: new_connection
    params: {connections: 32x}
    quick:
      vary: {nginx_cpus: [1]}
    full:
      params: *window
      vary: *cores
  - suite: wrk
    case: https_new_connection
    params: {connections: 32x}
    sweep: {certificate: [rsa, ecdsa]}
    quick:
      vary: {nginx_cpus: [1]}
    full:
      params: *window
      vary: *cores
