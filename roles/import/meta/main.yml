---
galaxy_info:
  author: The benchlab.poc maintainers
  description: Read the output of fio, sysbench and wrk that somebody sent into a run folder.
  license: GPL-3.0-or-later
  min_ansible_version: "2.19"
dependencies: []
