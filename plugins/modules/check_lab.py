#!/usr/bin/python
# Copyright: the benchlab.poc maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: check_lab
short_description: Name each mistake of an inventory once, and check what concerns the whole lab (internal)
version_added: 0.8.0
description:
  - Gathers what M(benchlab.poc.validate) found on each host, and holds the report's options against all plans.
  - Names the tags that select nothing. It contacts no host, and is used with C(run_once).
author: benchlab.poc maintainers (@benchlab)
extends_documentation_fragment:
  - benchlab.poc.attributes
  - benchlab.poc.attributes.action
  - benchlab.poc.attributes.internal
attributes:
  check_mode:
    support: full
  diff_mode:
    support: none
options:
  stages:
    description: The stages that the playbook has tags for. Without this option, tags are not looked at.
    type: list
    elements: str
    choices: [provision, benchmark, report]
  tags_only:
    description: Check nothing but the tags, for a playbook that needs no lab.
    type: bool
    default: false
"""

EXAMPLES = r"""
- name: Check the inventory, which calls this action
  ansible.builtin.include_role:
    name: benchlab.poc.lab
    tasks_from: validate
"""

RETURN = r""" # """
