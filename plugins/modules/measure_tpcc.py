#!/usr/bin/python
# Copyright: the benchlab.poc maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: measure_tpcc
short_description: Do one host's part of a sample of the tpcc suite (internal)
version_added: 0.5.0
description:
  - Does what M(benchlab.poc.measure) does and returns the same, with the hooks of the tpcc suite.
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
"""

from ansible.module_utils.basic import AnsibleModule

from ..module_utils.measure.main import OPTIONS, measure
from ..module_utils.suites.tpcc import HOOKS


def main() -> None:
    measure(AnsibleModule(OPTIONS), HOOKS)


if __name__ == "__main__":
    main()
