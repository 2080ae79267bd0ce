#!/usr/bin/python
# Copyright: the benchlab.poc maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: pack
short_description: Pack a run as one archive with checksums
version_added: 0.1.0
description:
  - Runs on the control node and contacts no host. The run folder is left as it is.
  - It takes no options. It reads the variables of the role C(benchlab.poc.pack).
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
- name: Pack a run without its host names, addresses and serials
  benchlab.poc.pack:
  vars:
    pack_run: results/vendor-a
    pack_mask: true
  run_once: true
"""

RETURN = r"""
path:
  description: The archive.
  returned: success
  type: str
sha256:
  description: The archive's checksum.
  returned: success
  type: str
masks:
  description: What stands in the archive for each host.
  returned: success
  type: dict
"""
