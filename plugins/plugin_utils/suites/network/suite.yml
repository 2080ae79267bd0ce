---
label: Network

defaults:
  measure: throughput
  direction: both  # at once; or to_server, from_server
  streams: auto  # each way, of all clients together; auto is as many as the hosts have cores for
  size: 64  # bytes of a round trip's message
  mtu: auto  # the least that must pass; auto is the larger of the two hosts' own
  cores: all  # of the server
  duration: 10s

cases:
  throughput:
    label: Network throughput
    description: TCP throughput and retransmits between the server and its clients with iperf3, and the path's MTU.
  latency:
    label: Network round trip
    description: The time of a TCP round trip from each client to the server, with percentiles, and the path's MTU.
    params: {measure: latency}

lengths:
  quick: {duration: 2s}
  full: {duration: 10s}

tools:
  iperf3:
    packages: {all: [iperf3]}
    libraries: [libiperf0]
  python3:  # Ansible needs it too, so it is never installed
    packages: {all: []}
