---
compare_runs: {}
compare_baseline:
compare_candidate:
compare_output: results/comparison
compare_title:
compare_baseline_host:
compare_margin: 5%
compare_p99_limit:
compare_weights: {}
compare_prices: {}
compare_watts: {}
compare_energy_price:
compare_years:
compare_gate: false
compare_thresholds: []
compare_max_charts: 48
