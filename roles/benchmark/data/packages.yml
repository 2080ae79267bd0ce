---
# The package of each command among the suites' HELPERS. Any other has the name of its command.
debian:
  ip: iproute2
redhat:
  ip: iproute
