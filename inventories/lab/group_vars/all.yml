---
# What the report needs. It is in `all`, so that the playbook report sees it too: that runs on no server.
demo_prices: {sut1: 9000, sut2: 7500}  # made up
# A price for a host that was not measured is refused, and the tests use this inventory with one server.
report_prices: "{{ demo_prices | dict2items | selectattr('key', 'in', groups.lab_servers | default([])) | items2dict }}"

lock_accepted:
  limits.cpu_quota: In the demo, a smaller share of the CPU stands for a slower processor.
