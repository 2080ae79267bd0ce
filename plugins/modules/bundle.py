#!/usr/bin/python
# Copyright: the benchlab.poc maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: bundle
short_description: Gather what a lab without internet needs
version_added: 0.1.0
description:
  - Gathers packages with their dependencies, archives and optionally the control node's own needs, with checksums.
  - It runs on the control node and contacts no host of the lab. In check mode it fetches and writes nothing.
  - It takes no options and reads the variables of the role C(benchlab.poc.bundle).
author: benchlab.poc maintainers (@benchlab)
extends_documentation_fragment:
  - benchlab.poc.attributes
  - benchlab.poc.attributes.action
attributes:
  check_mode:
    support: full
  diff_mode:
    support: none
requirements:
  - apt on the control node, for Debian and Ubuntu
  - dnf, dnf-plugins-core and createrepo_c on the control node, for the RHEL family
"""

EXAMPLES = r"""
- name: Gather a bundle for Debian 13 on Arm
  benchlab.poc.bundle:
  run_once: true
  vars:
    bundle_distribution: debian
    bundle_release: 13
    bundle_architecture: aarch64
"""

RETURN = r"""
path:
  description: The absolute path of the bundle, for C(lab_bundle).
  returned: success
  type: str
"""
