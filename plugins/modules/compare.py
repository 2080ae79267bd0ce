#!/usr/bin/python
# Copyright: the benchlab.poc maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: compare
short_description: Compare run folders with a baseline run
version_added: 0.1.0
description:
  - Says which server to buy, and writes C(report.html), C(summary.md) and C(comparison.json).
  - It runs on the control node and contacts no host. In check mode it prints the summary and writes no file.
  - It takes no options and reads the variables of the role C(benchlab.poc.compare).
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
requirements:
  - scipy and matplotlib, on the control node
"""

EXAMPLES = r"""
- name: Compare two vendors with the servers in use
  benchlab.poc.compare:
  run_once: true
  vars:
    compare_runs: {current: results/current, dell: [results/dell-mon, results/dell-tue], hpe: results/hpe}
    compare_prices: {current: 15000, dell: 18400, hpe: 16900}
    compare_output: results/decision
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
