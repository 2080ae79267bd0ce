# Copyright: the benchlab.poc maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations


class ModuleDocFragment:
    DOCUMENTATION = r"""
options:
  part:
    description:
      - V(hook) calls a suite's function, to prepare or to clean up. V(load) runs the tool.
      - V(arm) starts a detached recorder on a server whose clients bring the load, and V(collect) reads it.
    type: str
    choices: [hook, load, arm, collect]
    required: true
  job:
    description: The hook's call, or the commands, window, server process and instruments, as the suite built them.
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
