#!/usr/bin/python
# Copyright: the benchlab.poc maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: plan
short_description: Observe a host and plan the way to its declared state
version_added: 0.1.0
description:
  - Reads the role variables, observes the host in one module call and plans every role. It changes nothing.
  - Fails on anything that a role refuses, so that a host is never left half changed by a late refusal.
  - In check mode it reports a change when there is work to do, and the plan is its diff.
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
  roles:
    description: The roles to act for. By default, all. V(services) stands for the role of every service.
    type: list
    elements: str
  intent:
    description:
      - V(apply) plans towards the declared state, and V(undo) the removal of what the roles made.
      - V(inspect) only takes the settings record, and returns refusals in place of failing.
    type: str
    choices: [apply, undo, inspect]
    default: apply
  variant:
    description: Role variables to override, as in a benchmark's C(vary).
    type: dict
    default: {}
  run:
    description: The benchmark run on whose behalf this is done. Another run's lease is refused.
    type: str
  record:
    description: Also read the host's hardware and software.
    type: bool
    default: false
  stages:
    description: The stages that the playbook has tags for. With these, C(--tags) and C(--skip-tags) choose the roles.
    type: list
    elements: str
    choices: [provision, benchmark, report]
    version_added: 0.8.0
  done:
    description: The RV(done) of the previous call, by which a change that does not read back is noticed.
    type: list
    elements: dict
    default: []
"""

EXAMPLES = r"""
- name: Take the settings record of the kernel role
  benchlab.poc.plan:
    roles: [kernel]
    intent: inspect
  register: planned
"""

RETURN = r"""
settings:
  description: Each setting's C(role), C(name), C(wanted), C(observed), C(status) and C(reason).
  returned: success
  type: list
  elements: dict
refusals:
  description: What the roles would refuse.
  returned: success
  type: list
  elements: str
pending:
  description: Every action that remains, in words.
  returned: success
  type: list
  elements: str
updates:
  description: Those of RV(pending) that only bring the collection's own programs up to date, and so are no drift.
  returned: success
  type: list
  elements: str
step:
  description: The C(role) and C(tasks) file to run next, or null when there is nothing to do.
  returned: success
  type: dict
apply:
  description: The data for that task file.
  returned: success
  type: dict
done:
  description: The steps so far, with this one.
  returned: success
  type: list
  elements: dict
host:
  description: The observation, with the pools and services that the roles provide.
  returned: success
  type: dict
"""
