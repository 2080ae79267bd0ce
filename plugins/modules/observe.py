#!/usr/bin/python
# Copyright: the benchlab.poc maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: observe
short_description: Read a host's state in one call
version_added: 0.1.0
description:
  - Reads what the roles of this collection plan from, in place of fact gathering.
  - Changes nothing, installs nothing, and needs only Python and base tools.
author: benchlab.poc maintainers (@benchlab)
extends_documentation_fragment:
  - benchlab.poc.attributes
attributes:
  check_mode:
    support: full
  diff_mode:
    support: none
options:
  commands:
    description: Commands to look for.
    type: list
    elements: str
    default: []
  files:
    description: Text files to read. Never name one that holds a secret.
    type: list
    elements: str
    default: []
  units:
    description: systemd units whose state is wanted.
    type: list
    elements: str
    default: []
  packages:
    description: Packages whose installed version is wanted.
    type: list
    elements: str
    default: []
  addresses:
    description: Host names or addresses to resolve on the host.
    type: list
    elements: str
    default: []
  sections:
    description:
      - The request for each reader that should run.
      - The readers are C(storage), C(kernel), C(network), C(nginx), C(mysql), C(record), C(tools) and C(ports).
    type: dict
    default: {}
"""

EXAMPLES = r"""
- name: Find out whether fio is installed
  benchlab.poc.observe:
    commands: [fio]
  register: seen
"""

RETURN = r"""
observed:
  description:
    - C(system) holds the distribution, cores, NUMA nodes and memory; C(lease) and C(variant) what a benchmark left.
    - Each option and each section has a key of its own. What is absent is null.
  returned: success
  type: dict
"""

from typing import Any

from ansible.module_utils.basic import AnsibleModule

from ..module_utils.observation import READERS, observe
from ..module_utils.system.errors import StateError
from ..module_utils.system.probe import Probe


def main() -> None:
    lists = ("commands", "files", "units", "packages", "addresses")
    options: dict[str, Any] = {name: {"type": "list", "elements": "str", "default": []} for name in lists}
    module = AnsibleModule({**options, "sections": {"type": "dict", "default": {}}}, supports_check_mode=True)
    unknown = sorted(module.params["sections"].keys() - READERS.keys())
    if unknown:
        module.fail_json(msg=f"There is no section {unknown[0]}. Choose from: {', '.join(READERS)}.")
    try:
        module.exit_json(changed=False, observed=observe(Probe(), module.params))
    except StateError as error:
        module.fail_json(msg=str(error))


if __name__ == "__main__":
    main()
