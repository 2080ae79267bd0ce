#!/usr/bin/python
# Copyright: the benchlab.poc maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: enlist
short_description: Take a host into a benchmark run, and let it go again (internal)
version_added: 0.1.0
description:
  - Refuses a host that is not in its declared state, and a plan that does not fit it, before anything is measured.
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
      - V(join) reads the host back and takes its lease. V(fit) checks every point and variant against its hardware.
      - V(leave) removes what the suites left, and gives up the lease.
    type: str
    choices: [join, fit, leave]
    required: true
  caught_up:
    description: The roles that an earlier V(join) asked for have been applied.
    type: bool
    default: false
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
catch_up:
  description: Whether RV(roles) must be applied before the host can join.
  returned: by V(join)
  type: bool
roles:
  description: Those roles; none means all.
  returned: when RV(catch_up) is true
  type: list
  elements: str
"""
