#!/usr/bin/python
# Copyright: the benchlab.poc maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: doctor
short_description: List what will distort or limit a benchmark on a host
version_added: 0.1.0
description:
  - Reads the host in one module call, changes nothing, and prints each finding with its evidence and its remedy.
  - It takes no options. It reads the variables of the role C(benchlab.poc.doctor).
author: benchlab.poc maintainers (@benchlab)
extends_documentation_fragment:
  - benchlab.poc.attributes
  - benchlab.poc.attributes.action
attributes:
  check_mode:
    support: full
  diff_mode:
    support: none
"""

EXAMPLES = r"""
- name: Refuse a host with any finding
  benchlab.poc.doctor:
  register: examined
  failed_when: examined is failed or examined.findings | length > 0
"""

RETURN = r"""
findings:
  description: Each with its C(name), C(evidence) and C(remedy).
  returned: success
  type: list
  elements: dict
unchecked:
  description: The reason for each check that could not be made, or not in full.
  returned: success
  type: dict
"""
