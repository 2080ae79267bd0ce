# Copyright: the benchlab.poc maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
name: progress
type: stdout
short_description: Show the plan, what changed, each sample and the answer, in place of task banners
version_added: 0.8.0
description:
  - The collection's tasks get no banners and no C(ok) lines, long tables are cut to what matters, and an error is
    shown once. On a terminal, a progress bar with the time left stands below the lines.
  - Other tasks, and all tasks under C(-v), are shown as Ansible's default callback shows them.
  - Secrets from Ansible Vault that the collection's variables hold are replaced in all that is printed.
author: benchlab.poc maintainers (@benchlab)
extends_documentation_fragment:
  - ansible.builtin.default_callback
  - ansible.builtin.result_format_callback
"""

EXAMPLES = r"""
ansible.cfg: |
  [defaults]
  stdout_callback = benchlab.poc.progress
"""

import os
import shutil
import sys
import threading
import time
from pathlib import Path
from typing import Any

from ansible import constants
from ansible.plugins.callback import default

from ..plugin_utils.actions.secrets import shared_folder
from ..plugin_utils.core import vault
from ..plugin_utils.core.messages import Message
from ..plugin_utils.core.roledata import COLLECTION, ROLES
from ..plugin_utils.core.screen import ERASE_LINE, Screen


class CallbackModule(default.CallbackModule):
    CALLBACK_NAME = "benchlab.poc.progress"

    def __init__(self) -> None:
        super().__init__()
        self._screen, self._lock, self._pid = Screen(), threading.RLock(), os.getpid()
        self._closing: list[tuple[str, dict[str, Any]]] | None = []
        self._has_bar = False
        # What the tasks say reaches no callback, only the display. The bar has to make way for every line.
        self._print, self._display.display = self._display.display, self._show

    def _show(self, msg: str, color: str | None = None, *arguments: Any, **options: Any) -> None:
        if os.getpid() != self._pid:  # a worker hands it on to this process
            self._print(msg, color, *arguments, **options)
            return
        with self._lock:
            if isinstance(msg, Message) and not self._display.verbosity:
                self._print(msg, color, log_only=True)
                text, options = self._screen.brief(msg), {"screen_only": True}
                if msg.closing and self._closing is not None:
                    self._closing.append((text, {"color": color, **options}))
                    text = ""
            else:
                vault.learn((), shared_folder())
                text = vault.hidden(msg)
            self._draw("")
            if text or not isinstance(msg, Message):
                self._print(text, color, *arguments, **options)
            self._draw(self._screen.bar(shutil.get_terminal_size().columns, time.time()))

    def _draw(self, bar: str) -> None:
        if (bar or self._has_bar) and sys.stdout.isatty() and os.environ.get("TERM") != "dumb":
            sys.stdout.write(ERASE_LINE + bar)
            sys.stdout.flush()
            self._has_bar = bool(bar)

    def _is_quiet(self, path: str) -> bool:
        folders = Path(path.rpartition(":")[0] or path).resolve().parents
        return not self._display.verbosity and (ROLES in folders or COLLECTION / "playbooks" in folders)

    def _is_ours(self, task: Any) -> bool:
        """The task that checks a role's arguments is Ansible's, and has no path."""
        return self._is_quiet(f"{task._role.get_role_path()}/tasks" if task._role else task.get_path())

    def _print_task_banner(self, task: Any) -> None:
        if not self._is_ours(task):
            super()._print_task_banner(task)

    def v2_playbook_on_play_start(self, play: Any) -> None:
        self._play = play
        if not self._is_quiet(play.get_path()):
            super().v2_playbook_on_play_start(play)

    def v2_playbook_on_include(self, included_file: Any) -> None:
        task = included_file._task
        if not self._is_ours(task):
            super().v2_playbook_on_include(included_file)

    def v2_playbook_on_no_hosts_remaining(self) -> None:
        if not self._is_quiet(self._play.get_path()):
            super().v2_playbook_on_no_hosts_remaining()

    def v2_runner_on_ok(self, result: Any) -> None:
        if self._is_ours(result.task):
            self._handle_warnings(result.result)
        else:
            super().v2_runner_on_ok(result)

    def v2_runner_item_on_ok(self, result: Any) -> None:
        if not self._is_ours(result.task):
            super().v2_runner_item_on_ok(result)

    def v2_runner_on_skipped(self, result: Any) -> None:
        if not self._is_ours(result.task):
            super().v2_runner_on_skipped(result)

    def v2_runner_item_on_skipped(self, result: Any) -> None:
        if not self._is_ours(result.task):
            super().v2_runner_item_on_skipped(result)

    def v2_runner_on_failed(self, result: Any, ignore_errors: bool = False) -> None:
        if not self._is_ours(result.task):
            super().v2_runner_on_failed(result, ignore_errors)
        elif not (result.task.loop and "results" in result.result):  # its items have spoken
            self._error(result, "" if str(result.task.resolved_action).startswith("benchlab.poc.") else None)

    def v2_runner_item_on_failed(self, result: Any) -> None:
        if self._is_ours(result.task):
            self._error(result, None)
        else:
            super().v2_runner_item_on_failed(result)

    def v2_runner_on_unreachable(self, result: Any) -> None:
        if self._is_ours(result.task):
            self._error(result, f"{result.host.get_name()}: unreachable: ")
        else:
            super().v2_runner_on_unreachable(result)

    def _error(self, result: Any, opening: str | None) -> None:
        """The collection's own messages name their host and their subject. Others get both in front."""
        host, answer = result.host.get_name(), result.result
        said = answer.get("msg") or answer.get("censored") or "It failed."
        if opening is None or (not opening and str(said).startswith("Task failed")):
            opening = f"{host}: {result.task.name}: "
        text = "\n".join(filter(None, (f"{opening}{said}".strip(), str(answer.get("stderr") or "").strip())))
        self._handle_warnings(answer)
        if text := self._screen.error(host, text):
            self._display.display(text, constants.COLOR_ERROR, stderr=self.get_option("display_failed_stderr"))

    def v2_playbook_on_stats(self, stats: Any) -> None:
        """The recap stays, since scripts look for it. The answer follows it."""
        self._screen.progress.clear()
        super().v2_playbook_on_stats(stats)
        held, self._closing = self._closing or [], None
        for text, options in held:
            self._print(text, **options)
