#!/usr/bin/python
# Copyright: the benchlab.poc maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: capture
short_description: Record a host, read only, as a portrait to rehearse on
version_added: 0.3.0
description:
  - Reads all that any role could ask of the host, changes nothing, and stores C(HOST.portrait.json).
  - Secrets are withheld, and names masked, before anything leaves the host.
  - It reads the variables of the role C(benchlab.poc.capture). In check mode it writes no file.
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
  part:
    description: With V(reader), it contacts no host, and writes the reader as one Python file that a vendor can run.
    type: str
    choices: [portrait, reader]
    default: portrait
  request:
    description: The files, directories and addresses to read by name. The action fills this in.
    type: dict
  mask:
    description: Whether to replace names, addresses and serials. The action fills this in from C(capture_mask).
    type: bool
    default: false
  names:
    description: Further names and addresses to mask. The action fills this in from the inventory.
    type: list
    elements: str
    default: []
"""

EXAMPLES = r"""
- name: Take a portrait that can be shared
  benchlab.poc.capture:
  vars:
    capture_mask: true
"""

RETURN = r"""
path:
  description: The file on the control node.
  returned: success
  type: str
"""

from ansible.module_utils.basic import AnsibleModule

from ..module_utils.portrait.observe import take_portrait
from ..module_utils.system.errors import HostError
from ..module_utils.system.probe import Probe


def main() -> None:
    module = AnsibleModule(
        {
            "part": {"type": "str", "choices": ["portrait", "reader"], "default": "portrait"},
            "request": {"type": "dict"},
            "mask": {"type": "bool", "default": False},
            "names": {"type": "list", "elements": "str", "default": []},
        },
        supports_check_mode=True,
    )
    try:
        seen = take_portrait(Probe(), module.params["request"], module.params["mask"], module.params["names"])
    except (HostError, OSError) as error:
        module.fail_json(msg=f"The host cannot be read: {error}")
    module.exit_json(changed=False, portrait=seen)


if __name__ == "__main__":
    main()
