#!/usr/bin/python
# Copyright: the benchlab.poc maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: import_results
short_description: Read the output of fio, sysbench and wrk that somebody sent into a run folder
version_added: 0.6.0
description:
  - Runs on the control node and contacts no host. The role C(benchlab.poc.import) calls it with its variables.
  - The figures are marked as reported, and enter no verdict and no score. In check mode it only lists them.
options:
  path:
    description: A text file, a saved mail, or a folder of them. It must be given.
    type: raw
  output:
    description: The run folder to make, by default C(results/HOST-reported). One that exists is never changed.
    type: raw
  host:
    description: The server that the figures are said to be of. By default, the name of O(output) or else of O(path).
    type: raw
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
- name: Read a vendor's mail
  benchlab.poc.import_results:
    path: results.eml
    output: results/dell-claims
    host: dell
  run_once: true
"""

RETURN = r"""
path:
  description: The run folder.
  returned: success
  type: str
samples:
  description: The number of results that it holds.
  returned: success
  type: int
omitted:
  description: A sentence for each file or output that gave no result, such as one that is cut short.
  returned: success
  type: list
  elements: str
"""
