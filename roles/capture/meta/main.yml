---
galaxy_info:
  author: The benchlab.poc maintainers
  description: Record a host, read only, as a portrait to rehearse on.
  license: GPL-3.0-or-later
  min_ansible_version: "2.19"
dependencies: []
