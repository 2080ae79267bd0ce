#!/usr/bin/python
# Copyright: the benchlab.poc maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: report
short_description: Write the report of a run folder
version_added: 0.1.0
description:
  - Prints a summary and writes C(report.html), C(summary.md), C(summary.json) and C(samples.csv).
  - It runs on the control node and contacts no host. In check mode it prints the summary and writes no file.
  - It reads the variables of the role C(benchlab.poc.report).
  - A gate that is not met fails the task, after the files are written.
author: benchlab.poc maintainers (@benchlab)
extends_documentation_fragment:
  - benchlab.poc.attributes
  - benchlab.poc.attributes.action
attributes:
  check_mode:
    support: full
  diff_mode:
    support: none
options:
  latest:
    description: >-
      Without C(report_run), take the run C(benchmark_run_name), or else the one in C(benchmark_results_dir) that got
      the last sample.
    type: bool
    default: false
    version_added: 0.8.0
requirements:
  - scipy and matplotlib, on the control node
"""

EXAMPLES = r"""
- name: Report on a run, and demand half a million IOPS
  benchlab.poc.report:
  run_once: true
  vars:
    report_run: results/acceptance
    report_thresholds:
      - {case: randread_4k, params: {iodepth: 32}, min: 500k}
"""

RETURN = r"""
path:
  description: The absolute path of C(report.html).
  returned: unless the input is refused
  type: str
verdicts:
  description: How many comparisons have each verdict.
  returned: unless the input is refused
  type: dict
  sample: {better: 3, inconclusive: 1}
winner:
  description: The server that performs best; null when first place is shared, or nothing was ranked.
  returned: unless the input is refused
  type: str
gate_passed:
  description: Whether the gate was met; null when none was asked for.
  returned: unless the input is refused
  type: bool
"""
