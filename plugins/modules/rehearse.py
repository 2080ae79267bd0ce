#!/usr/bin/python
# Copyright: the benchlab.poc maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: rehearse
short_description: Plan the lab and fit its benchmark plan on portraits (internal)
version_added: 0.1.0
description:
  - Runs the planners of a real run on each host's C(lab_portrait), and contacts no host.
  - It reads the variables of the role C(benchlab.poc.rehearse).
options:
  part:
    description:
      - V(provision) plans every role for one host.
      - V(measure) fits a server's plan, once all hosts are planned.
      - V(write) runs once. It estimates the time, writes the files and prints the account.
    type: str
    choices: [provision, measure, write]
    required: true
author: benchlab.poc maintainers (@benchlab)
extends_documentation_fragment:
  - benchlab.poc.attributes
  - benchlab.poc.attributes.action
  - benchlab.poc.attributes.internal
attributes:
  check_mode:
    support: full
  diff_mode:
    support: none
"""

EXAMPLES = r"""
- name: Rehearse
  ansible.builtin.import_role:
    name: benchlab.poc.rehearse

- name: Insist that every host would take part
  ansible.builtin.assert:
    that: rehearse_result.refused | length == 0
"""

RETURN = r"""
path:
  description: Where C(rehearsal.json) is.
  returned: when O(part=write)
  type: str
seconds:
  description: How long the run would take on the whole lab.
  returned: when O(part=write)
  type: int
refused:
  description: The hosts that C(provision) or C(benchmark) would refuse.
  returned: when O(part=write)
  type: list
  elements: str
"""
