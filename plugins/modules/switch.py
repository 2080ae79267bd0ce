#!/usr/bin/python
# Copyright: the benchlab.poc maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: switch
short_description: Journal a benchmark variant, and judge whether it took effect (internal)
version_added: 0.1.0
description:
  - Nothing is measured under the label of a variant that did not read back.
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
    description: V(announce) comes before the roles apply the variant, and V(settle) after.
    type: str
    choices: [announce, settle]
    required: true
  step:
    description: The step of the schedule whose variant is wanted. Without it, the declared state is.
    type: int
  plan:
    description: The last result of M(benchlab.poc.plan) under the variant.
    type: dict
  failure:
    description: Why there is no such result.
    type: str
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
variant:
  description: The variant to apply.
  returned: by V(announce), unless it is in force already
  type: dict
"""
