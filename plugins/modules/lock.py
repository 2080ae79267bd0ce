#!/usr/bin/python
# Copyright: the benchlab.poc maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: lock
short_description: Read a host's entry of the lock, or write the lock
version_added: 0.1.0
description:
  - Without O(registered), it reads the host, which must be in its declared state, and changes nothing.
  - With O(registered), it writes the lock on the control node from what every host of the play answered.
  - It reads the variables of the role C(benchlab.poc.lock).
author: benchlab.poc maintainers (@benchlab)
extends_documentation_fragment:
  - benchlab.poc.attributes
  - benchlab.poc.attributes.action
attributes:
  check_mode:
    support: full
  diff_mode:
    support: full
options:
  registered:
    description: The variable in which each host's answer was registered.
    type: str
"""

EXAMPLES = r"""
- name: Read each host
  benchlab.poc.lock:
  register: answer

- name: Write the lock
  benchlab.poc.lock:
    registered: answer
  run_once: true
"""

RETURN = r"""
path:
  description: The lock file.
  returned: success
  type: str
entry:
  description: What the lock holds of this host.
  returned: without O(registered)
  type: dict
name:
  description: The name of this host's entry.
  returned: without O(registered)
  type: str
accepted:
  description: This host's C(lock_accepted).
  returned: without O(registered)
  type: dict
"""
