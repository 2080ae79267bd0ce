#!/usr/bin/python
# Copyright: the benchlab.poc maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: check_settings
short_description: Fail unless a host's settings read back as declared
version_added: 0.1.0
description:
  - Prints a table of the settings that are not C(applied), and fails on drift. It contacts no host.
  - C(benchlab.poc.verdict) is another name for it.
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
  plan:
    description: The result of M(benchlab.poc.plan).
    type: dict
    required: true
  tolerate:
    description: The statuses that do not fail the task, beside C(unsupported) and C(kernel_managed).
    type: list
    elements: str
    choices: [pending_reboot, drifted]
    default: []
  advice:
    description: The way out, to end the failure's message with.
    type: str
    default: ""
"""

EXAMPLES = r"""
- name: Fail on drift, but not on a pending reboot
  benchlab.poc.check_settings:
    plan: "{{ planned }}"
    tolerate: [pending_reboot]
"""

RETURN = r"""
statuses:
  description: How many settings have each status.
  returned: success
  type: dict
"""
