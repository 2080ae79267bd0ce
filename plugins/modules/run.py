#!/usr/bin/python
# Copyright: the benchlab.poc maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: run
short_description: Do what is done once for a benchmark run (internal)
version_added: 0.1.0
description:
  - Builds the schedule and keeps C(run.json). It contacts no host, and is used with C(run_once).
author: benchlab.poc maintainers (@benchlab)
extends_documentation_fragment:
  - benchlab.poc.attributes
  - benchlab.poc.attributes.action
  - benchlab.poc.attributes.internal
attributes:
  check_mode:
    support: partial
    details: V(begin) prints the schedule and starts no run, so the other parts are never reached.
  diff_mode:
    support: none
options:
  part:
    description:
      - V(preview) prints the schedule that the inventory gives. V(begin) names the run.
      - V(open) makes, resumes or extends its folder and fixes the schedule. V(close) records how it ended.
      - V(end) prints the folder and the command that carries on, and fails for the RV(problems).
    type: str
    choices: [preview, begin, open, close, end]
    required: true
  run_state:
    description: The RV(run_state) that V(begin) returned.
    type: str
    aliases: [desk]
  reported:
    description: For V(end), whether the report has been written.
    type: bool
    default: false
    version_added: 0.8.0
"""

EXAMPLES = r"""
- name: Run a benchmark plan, which calls this action
  ansible.builtin.include_role:
    name: benchlab.poc.benchmark
"""

RETURN = r"""
run_state:
  description: Where the tasks of the run keep what they share.
  returned: by V(begin), unless there is nothing to measure
  type: str
desk:
  description: Another name for RV(run_state).
  returned: with RV(run_state)
  type: str
folder:
  description: The path of the run folder.
  returned: with RV(run_state)
  type: str
segments:
  description: The schedule, each item a C(kind) of task file with its C(steps) and C(servers).
  returned: by V(open)
  type: list
  elements: dict
legs:
  description: Another name for RV(segments).
  returned: by V(open)
  type: list
  elements: dict
varies:
  description: Whether any point has a variant.
  returned: by V(open)
  type: bool
problems:
  description: Lost hosts, and counts of failed and missing samples.
  returned: by V(close)
  type: list
  elements: str
"""
