# Copyright: the benchlab.poc maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations


class ModuleDocFragment:
    # Every plugin has these, and says itself how far it supports each.
    DOCUMENTATION = r"""
options: {}
attributes:
  check_mode:
    description: Can run in check mode, and then changes nothing.
  diff_mode:
    description: Shows what it changed, or would change, in diff mode.
  platform:
    description: The systems that it works on.
    support: N/A
    platforms: posix
"""

    # For a plugin that has a part on the control node.
    ACTION = r"""
options: {}
attributes:
  action:
    description: Has an action plugin, so that some or all of its work is done on the control node.
    support: full
"""

    INTERNAL = r"""
options: {}
notes:
  - This plugin is internal. The collection's roles call it with what they planned, so use those in your own plays.
"""
