---
argument_specs:
  main:
    short_description: Write the report of a run folder
    description:
      - Prints a summary and writes C(report.html), C(summary.md), C(summary.json) and C(samples.csv). It ranks the
        run's hosts and variants, and contacts no host. With a gate or thresholds it also writes C(junit.xml).
    options:
      report_run:
        description: The run folder, relative to the working directory. It needs only a C(samples.jsonl).
        type: raw
      report_output:
        description: The folder to write to. By default, the run folder.
        type: raw
      report_title:
        description: The heading of the report.
        type: raw
      report_baseline_host:
        description: The host that the others are compared with. By default, the run's first.
        type: raw
      report_baseline_variant:
        description: The variant that the others are compared with. By default, the first value of each list in C(vary).
        type: raw
        default: {}
      report_margin:
        description: The smallest difference that matters. A verdict's whole interval lies beyond it or within it.
        type: raw
        default: 5%
      report_p99_limit:
        description: The p99 latency under which the best throughput is sought, such as C(2ms).
        type: raw
      report_weights:
        description:
          - How much a suite counts in the score, or a case within its suite, such as C(fio) or C(fio.commit_4k). Each is a
            number of 0 or more.
          - By default suites weigh the same, and so do the cases of a suite.
        type: raw
        default: {}
      report_prices:
        description: The price of each host by its name, all in one currency. Gives the score and the throughput per price.
        type: raw
        default: {}
      report_watts:
        description: The average power that each host draws in use, by its name. Gives the energy, and the score per kWh.
        type: raw
        default: {}
      report_energy_price:
        description: The price of a kWh, in the currency of the prices. Gives the total cost, and the score per total cost.
        type: raw
      report_years:
        description: The years over which energy is counted.
        type: raw
        default: 5
      report_gate:
        description: Fail unless the interval of every expected comparison excludes a loss beyond the margin.
        type: raw
        default: false
      report_thresholds:
        description:
          - Fail unless these bounds hold for the whole 95% interval of every point that they select. A server that does
            not meet one is ruled out of the ranking.
          - Each has C(min), C(max) or both, on C(metric) (by default the primary one), and selects by any of C(suite),
            C(case), C(host), C(params) and C(variant).
        type: raw
        default: []
      report_max_charts:
        description: The most charts to draw. Tables are always complete.
        type: raw
        default: 48
