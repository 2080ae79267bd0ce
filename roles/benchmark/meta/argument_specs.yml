---
argument_specs:
  main:
    short_description: Run a benchmark plan on the lab and bring the samples to the control node
    description:
      - Include it in one play over servers and clients, with the linear strategy.
      - Afterwards C(benchmark_run.folder) is the path of the run folder.
    options:
      benchmark_plan:
        description: >-
          What to measure. Each entry has C(suite) and C(case), and may have C(label), C(pool), C(params), C(sweep),
          C(vary), C(repeats) and C(stage). An entry with C(experiment) includes that experiment, by name or from a file.
        type: raw
        default: []
      benchmark_cases:
        description: Cases of your own, by suite and name, each with C(params) and perhaps a C(label) and a C(description).
        type: raw
        default: {}
      benchmark_experiment:
        description: An experiment to run, by name or from a file, in place of C(benchmark_plan).
        type: str
      benchmark_length:
        description: C(full), or C(quick) for a short trial of an experiment or of your own plan.
        type: str
        default: full
      benchmark_pool:
        description: The pool that an experiment measures. By default, the first one.
        type: str
      benchmark_repeats:
        description: Samples of each point. By default 10, or 2 in a quick run. A verdict needs at least 5.
        type: raw
      benchmark_precision:
        description: >-
          How close a point's result should be to the truth, such as C(2%). Each point then gets five repeats, and as
          many more as their spread calls for, up to C(benchmark_repeats).
        type: raw
      benchmark_budget:
        description: The time that the run may take, such as C(6h). The last stages are dropped until the rest fits.
        type: raw
      benchmark_seed:
        description: The seed that shuffles the schedule. By default a new one, which C(run.json) records.
        type: raw
      benchmark_results_dir:
        description: Where run folders go, relative to the working directory.
        type: str
        default: results
      benchmark_run_name:
        description: The name of the run folder. By default the time (UTC) and the lab's or experiment's name.
        type: str
      benchmark_resume:
        description: The name or path of an interrupted run, whose missing samples are to be measured.
        type: str
      benchmark_extend:
        description: The name or path of a finished run, which gets the points and repeats of the plan that it lacks.
        type: str
      benchmark_skip_unfit:
        description: Leave out the points of C(benchmark_plan) that a host cannot run, in place of refusing the host.
        type: raw
        default: false
      benchmark_allow_drift:
        description: Measure a host although it has drifted or waits for a reboot. Its settings record shows it.
        type: raw
        default: false
      benchmark_max_samples:
        description: A plan with more samples than this on one server is refused.
        type: raw
        default: 2000
      benchmark_perf_events:
        description: The events that C(perf stat) counts, as names of event sets or of single events.
        type: raw
        default: default
      benchmark_thread_states:
        description: Also record where threads spend their time, by state and wait channel.
        type: raw
        default: false
      benchmark_flame_graphs:
        description: Record call stacks in one extra sample for each point, for the report's flame graphs.
        type: raw
        default: false
      benchmark_build:
        description: >-
          Which of C(fio), C(wrk) and C(sysbench) to build from source, so that every distribution runs the same
          version. Where wrk has no package, it is built anyway.
        type: raw
        default: []
      benchmark_sources:
        description: >-
          Each tool's source archive, as C(path) on the control node or C(url), with C(sha256) and C(version) if it is
          not the pinned one.
        type: raw
        default: {}
      benchmark_archives:
        description: >-
          The ready programs of tools that distributions do not package, by tool and architecture, each as C(path) on
          the control node or C(url), with C(sha256). They take the place of the pinned ones.
        type: raw
        default: {}
