#!/usr/bin/python
# Copyright: the benchlab.poc maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: verify
short_description: Hold a host against its inventory and a lock
version_added: 0.1.0
description:
  - Reads the host in one module call and changes nothing. It prints the settings that are not C(applied) and, where
    C(lock_file) is set, every difference from the lock.
  - It fails on drift, on a pending reboot and on an accidental difference.
  - It takes no options. It reads the variables of the role C(benchlab.poc.lock).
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
- name: Hold the host against a lock
  benchlab.poc.verify:
  vars:
    lock_file: lab.lock.yml
"""

RETURN = r"""
statuses:
  description: How many settings have each status.
  returned: success
  type: dict
differences:
  description: Each with its C(kind), C(name), C(baseline) (the lock's value), C(candidate) (the host's) and C(reason).
  returned: success
  type: list
  elements: dict
"""
