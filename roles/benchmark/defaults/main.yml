---
benchmark_plan: []
benchmark_cases: {}
benchmark_experiment:
benchmark_length: full
benchmark_pool:
benchmark_repeats:
benchmark_precision:
benchmark_budget:
benchmark_seed:
benchmark_results_dir: results
benchmark_run_name:
benchmark_resume:
benchmark_extend:
benchmark_skip_unfit: false
benchmark_allow_drift: false
benchmark_max_samples: 2000
benchmark_perf_events: default
benchmark_thread_states: false
benchmark_flame_graphs: false
benchmark_build: []
benchmark_sources: {}
benchmark_archives: {}
