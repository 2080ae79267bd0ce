---
# What the report needs. It is in `all`, so that the playbook report sees it too: that runs on no server.
report_prices: {sut1: 9000, sut2: 7500}  # made up

lock_accepted:
  limits.cpu_quota: In the demo, a smaller share of the CPU stands for a slower processor.
