#!/usr/bin/python
# Copyright: the benchlab.poc maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: sample
short_description: Measure benchmark samples (internal)
version_added: 0.1.0
description:
  - Has M(benchlab.poc.measure) run a tool, parses and checks its output, and appends the sample to the run folder.
  - A tool that fails gives a failed sample, not a failed task.
author: benchlab.poc maintainers (@benchlab)
extends_documentation_fragment:
  - benchlab.poc.attributes
  - benchlab.poc.attributes.action
  - benchlab.poc.attributes.internal
attributes:
  check_mode:
    support: none
  diff_mode:
    support: none
options:
  part:
    description:
      - V(local) measures samples whose load runs on the server.
      - With clients, a server does V(prepare) and V(arm), its clients V(load), and the server V(collect).
    type: str
    choices: [local, prepare, arm, load, collect]
    required: true
  steps:
    description: The steps of the schedule to work on.
    type: list
    elements: int
    required: true
  run_state:
    description: Where the tasks of the run keep what they share, as returned by M(benchlab.poc.run).
    type: str
    aliases: [desk]
    required: true
"""

EXAMPLES = r"""
- name: Run a benchmark plan, which calls this action
  ansible.builtin.include_role:
    name: benchlab.poc.benchmark
"""

RETURN = r"""
changed:
  description: Whether the task ran load. Samples go to the run folder, not into variables.
  returned: always
  type: bool
"""
