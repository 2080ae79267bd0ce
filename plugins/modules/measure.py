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
attributes:
  check_mode:
    support: none
  diff_mode:
    support: none
options:
  part:
    description:
      - V(hook) calls a suite's function, to prepare or to clean up. V(load) runs the tool.
      - V(arm) starts a detached recorder on a server whose clients bring the load, and V(collect) reads it.
    type: str
    choices: [hook, load, arm, collect]
    required: true
  job:
    description: The hook's call, or the commands, window and instruments, as the suite built them.
    type: dict
    required: true
  hold:
    description: The lease to renew first, as in M(benchlab.poc.lease).
    type: dict
    required: true
  observe:
    description: Afterwards, read the host with these options of M(benchlab.poc.observe).
    type: dict
  seal_key:
    description: The key under which secret files travel from a server to its clients.
    type: str
  sealed:
    description: Those files, by name.
    type: dict
    default: {}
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

from ..module_utils.measure.main import measure


def main() -> None:
    measure()


if __name__ == "__main__":
    main()
