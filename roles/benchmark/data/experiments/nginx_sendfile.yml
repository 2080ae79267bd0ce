---
question: What do sendfile and tcp_nopush do to a tiny file's request rate, and to the packets of each request?
plan:
  - suite: wrk
    case: keepalive
    params: {body: 5, connections: 32x}
    vary: {nginx_sendfile: [false, true], nginx_tcp_nopush: [false, true]}
    full:
      vary: {nginx_cpus: [1, 8]}  # few enough that nginx sets the pace, and not a client or the link
