#!/usr/bin/python
# Copyright: the benchlab.poc maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: unpack
short_description: Check a packed run and unpack it
version_added: 0.1.0
description:
  - Runs on the control node and contacts no host. Nothing is unpacked unless every file matches its checksum.
  - In check mode it only checks. It takes no options, and reads the variables of the role C(benchlab.poc.pack).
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
- name: Check and unpack a vendor's run
  benchlab.poc.unpack:
  vars:
    pack_archive: vendor-a.tar.gz
  run_once: true
"""

RETURN = r"""
path:
  description: The run folder.
  returned: success
  type: str
sha256:
  description: The archive's checksum.
  returned: success
  type: str
masked:
  description: Whether the sender masked host names, addresses and serials.
  returned: success
  type: bool
"""
