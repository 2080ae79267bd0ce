---
argument_specs:
  main:
    short_description: Compare run folders with a baseline run
    description:
      - Says which server to buy, and writes C(report.html), C(summary.md) and C(comparison.json). With a gate or thresholds
        it also writes C(junit.xml). It contacts no host.
      - The weights, prices, watts, energy price, years and p99 limit default to those of the role C(report).
    options:
      compare_runs:
        description:
          - Each side's run folder, or a list of its runs from several days, by the side's name. The first is the baseline.
          - It takes the place of C(compare_baseline) and C(compare_candidate).
        type: raw
        default: {}
      compare_baseline:
        description: The run folder to compare against, relative to the working directory.
        type: raw
      compare_candidate:
        description: The run folder to compare, or a list of them.
        type: raw
      compare_output:
        description: The folder to write to. It must not be a run folder.
        type: raw
        default: results/comparison
      compare_title:
        description: The heading of the report.
        type: raw
      compare_baseline_host:
        description: The host of the baseline run that all are compared with. By default, hosts are paired by name or work.
        type: raw
      compare_margin:
        description: The smallest difference that matters. A verdict's whole interval lies beyond it or within it.
        type: raw
        default: 5%
      compare_p99_limit:
        description: The p99 latency under which the best throughput is sought, such as C(2ms).
        type: raw
      compare_weights:
        description:
          - How much a suite counts in the score, or a case within its suite, such as C(fio) or C(fio.commit_4k). Each is a
            number of 0 or more.
          - By default, C(report_weights).
        type: raw
        default: {}
      compare_prices:
        description: The price of each side, host or run folder by its name, all in one currency.
        type: raw
        default: {}
      compare_watts:
        description: The average power that each server draws in use, under the same names as the prices.
        type: raw
        default: {}
      compare_energy_price:
        description: The price of a kWh, in the currency of the prices.
        type: raw
      compare_years:
        description: The years over which energy is counted.
        type: raw
      compare_gate:
        description: Fail unless the interval of every expected comparison excludes a loss beyond the margin.
        type: raw
        default: false
      compare_thresholds:
        description:
          - Fail unless these bounds hold for the whole 95% interval of every point that they select in the candidates.
          - A server that does not meet one is ruled out of the ranking, also if it is the baseline.
          - Each has C(min), C(max) or both, on C(metric) (by default the primary one), and selects by any of C(suite),
            C(case), C(host), C(params) and C(variant).
        type: raw
        default: []
      compare_max_charts:
        description: The most charts to draw. Tables are always complete.
        type: raw
        default: 48
