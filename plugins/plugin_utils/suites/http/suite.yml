---
label: Web response time

defaults:
  rate: 1000  # requests a second, of all clients together
  protocol: http
  certificate: ecdsa
  keepalive: true
  body: 1k
  connections: auto  # the most that all clients together open
  duration: 20s
  warmup: 3s
  timeout: 5s

cases:
  fixed_rate:
    label: Requests at a fixed rate
    description: HTTP requests at a fixed rate, each timed from when it was due.

lengths:
  quick: {duration: 2s, warmup: 1s}
  full: {duration: 20s, warmup: 3s}

tools:
  vegeta:
    version: "12.13.0"
    version_option: -version
    archives:
      x86_64:
        url: https://github.com/tsenart/vegeta/releases/download/v12.13.0/vegeta_12.13.0_linux_amd64.tar.gz
        sha256: e8759ce45c14e18374bdccd3ba6068197bc3a9f9b7e484db3837f701b9d12e61
      aarch64:
        url: https://github.com/tsenart/vegeta/releases/download/v12.13.0/vegeta_12.13.0_linux_arm64.tar.gz
        sha256: 950381173a5575e25e8e086f36fc03bf65d61a2433329b48e41e1cb5e4133bba
