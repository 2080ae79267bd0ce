#!/usr/bin/python
# Copyright: the benchlab.poc maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: measure
short_description: Do one host's part of a benchmark sample (internal)
version_added: 0.1.0
description:
  - The target's side of M(benchlab.poc.sample). It returns raw output; parsing and checks are the control node's.
  - It serves every suite that has no hooks. A suite with hooks has a module like it, which carries their code.
  - Every command runs under a deadline that holds even if the control node vanishes.
author: benchlab.poc maintainers (@benchlab)
extends_documentation_fragment:
  - benchlab.poc.attributes
  - benchlab.poc.attributes.internal
  - benchlab.poc.measure
attributes:
  check_mode:
    support: none
  diff_mode:
    support: none
"""

EXAMPLES = r"""
- name: Run the samples of a plan, which calls this module
  ansible.builtin.include_role:
    name: benchlab.poc.benchmark
"""

RETURN = r"""
answer:
  description: The part's records. It has an C(error) when the sample cannot stand.
  returned: success
  type: dict
refused:
  description: Why the host is not this run's to use, such as another run's lease.
  returned: in place of the other keys
  type: str
observed:
  description: As in M(benchlab.poc.observe).
  returned: when O(observe) is given
  type: dict
entered:
  description: The host's clock when the module began, in seconds since the epoch.
  returned: success
  type: float
time:
  description: The host's clock when the module ended.
  returned: success
  type: float
"""

from ansible.module_utils.basic import AnsibleModule

from ..module_utils.measure.main import OPTIONS, measure


def main() -> None:
    measure(AnsibleModule(OPTIONS))


if __name__ == "__main__":
    main()
