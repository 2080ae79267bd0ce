#!/usr/bin/python
# Copyright: the benchlab.poc maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: validate
short_description: Check a host's variables without contacting it
version_added: 0.1.0
description:
  - Reads every role variable of the host, and of each variant that its benchmark plan names.
  - Fails with every mistake and its way out. Hosts outside C(lab_servers) and C(lab_clients) are skipped.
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
  undoing:
    description: Check only what removing a lab needs, so that the files of a workload may be gone by then.
    type: bool
    default: false
    version_added: 0.5.0
  stages:
    description: The stages that the playbook has tags for. What only a stage needs is checked if the tags select it.
    type: list
    elements: str
    choices: [provision, benchmark, report]
    version_added: 0.8.0
  defer:
    description: Return the problems in place of failing, for M(benchlab.poc.check_lab) to name each of them once.
    type: bool
    default: false
    version_added: 0.8.0
"""

EXAMPLES = r"""
- name: Check the variables
  benchlab.poc.validate:
"""

RETURN = r""" # """
