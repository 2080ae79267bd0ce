---
galaxy_info:
  author: The benchlab.poc maintainers
  description: Show what provisioning and a benchmark run would do, without contacting a host.
  license: GPL-3.0-or-later
  min_ansible_version: "2.19"
dependencies: []
