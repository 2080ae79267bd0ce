#!/usr/bin/python
# Copyright: the benchlab.poc maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: nginx_site
short_description: Bring a user's site and its documents to the benchmark's nginx, or remove them (internal)
version_added: 0.5.0
description:
  - Sends the site's configuration, for M(benchlab.poc.nginx_instance) to validate and to put in force.
  - Sends the documents that the server lacks, removes those that do not belong, and reads all of them back.
  - The C(nginx) role calls it only when something differs, so it always reports a change.
author: benchlab.poc maintainers (@benchlab)
extends_documentation_fragment:
  - benchlab.poc.attributes
  - benchlab.poc.attributes.action
  - benchlab.poc.attributes.internal
attributes:
  check_mode:
    support: none
  diff_mode:
    support: none
options:
  work:
    description: What the role planned. The action turns it into calls of the module with the other options.
    type: dict
  step:
    description: What one call does on the server.
    type: str
    choices: [configure, compare, receive, seal, remove]
  path:
    description: The site's configuration file, or the directory of nginx's files.
    type: path
  payload:
    description: The file that the action sent for this step.
    type: path
"""

EXAMPLES = r"""
- name: Remove the documents and the caches of a site
  benchlab.poc.nginx_site:
    work: {remove: [/data/benchlab/nginx]}
"""

RETURN = r"""
"""

import json
from pathlib import Path
from typing import Any

from ansible.module_utils.basic import AnsibleModule

from ..module_utils.nginx import documents
from ..module_utils.system.changing import changing
from ..module_utils.system.errors import HostError
from ..module_utils.system.files import write_atomically


def perform(step: str, path: Path, payload: Path) -> dict[str, Any]:
    if step == "compare":
        manifest = json.loads(payload.read_bytes())
        lacking = set(documents.lacking(path, manifest))
        return {"lacking": "".join("1" if it in lacking else "0" for it in manifest)}  # short, for a million files
    if step == "configure":
        write_atomically(path, payload.read_bytes(), 0o600)
    elif step == "receive":
        documents.receive(path, payload)
    elif step == "seal":
        documents.seal(path, **json.loads(payload.read_bytes()))
    else:
        documents.remove(path)
    return {}


def main() -> None:
    module = AnsibleModule(
        {
            "work": {"type": "dict"},
            "step": {"type": "str", "choices": ["configure", "compare", "receive", "seal", "remove"]},
            "path": {"type": "path"},
            "payload": {"type": "path"},
        }
    )
    options = module.params
    try:
        with changing():
            answer = perform(options["step"], Path(options["path"]), Path(options["payload"] or ""))
    except (HostError, OSError) as error:
        module.fail_json(msg=str(error))
    module.exit_json(changed=True, **answer)


if __name__ == "__main__":
    main()
