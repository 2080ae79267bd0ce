---
label: Applications

cases:
  openssl_speed:
    label: Cryptography with OpenSSL
    description: The throughput of a cipher or digest in OpenSSL, with a process on each CPU
    argv: [openssl, speed, -mr, -elapsed, -multi, "{cpus}", -seconds, "{seconds}", -bytes, "{bytes}", -evp, "{algorithm}"]
    params: {seconds: 10, bytes: 16384, algorithm: aes-256-gcm}
    packages: [openssl]
    metrics:
      throughput: {pattern: '^\+F:\d+:[^:]+:([0-9.]+)', unit: B/s}
  redis:
    label: Redis requests
    description: One command of redis-benchmark against a redis that keeps nothing on disk
    server:
      argv: [redis-server, --bind, "{address}", --port, "{port}", --protected-mode, "no", --save, "", --maxclients, "65000"]
      port: 16379
    argv: [redis-benchmark, -h, "{address}", -p, "{port}", -t, "{test}", -n, "{requests}", -c, "{connections}",
           -P, "{pipeline}", -d, "{bytes}", -r, "{keys}", --csv]
    params: {test: set, requests: 2000000, connections: 50, pipeline: 1, bytes: 100, keys: 100000}
    packages: {debian: [redis-tools, redis-server], redhat: [redis]}
    cores: 1  # redis works with one thread
    duration: 5s
    metrics:
      requests: {pattern: '^"[^"]+","([0-9.]+)"', unit: 1/s}
      latency_p50: {pattern: '^"[^"]+"(?:,"[0-9.]+"){3},"([0-9.]+)"', unit: ms}
      latency_p99: {pattern: '^"[^"]+"(?:,"[0-9.]+"){5},"([0-9.]+)"', unit: ms}
