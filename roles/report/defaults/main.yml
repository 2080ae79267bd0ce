---
report_run:
report_output:
report_title:
report_baseline_host:
report_baseline_variant: {}
report_margin: 5%
report_p99_limit:
report_weights: {}
report_prices: {}
report_watts: {}
report_energy_price:
report_years: 5
report_gate: false
report_thresholds: []
report_max_charts: 48
