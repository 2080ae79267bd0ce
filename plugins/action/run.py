"""What is done once for a whole benchmark run."""

from __future__ import annotations

import random
import sys
import tempfile
import time
from dataclasses import asdict
from pathlib import Path
from typing import Any, ClassVar

from ansible import constants, context

from ..plugin_utils.actions import last_words, validated
from ..plugin_utils.actions.host import HostAction
from ..plugin_utils.benchmark.expansion import Selection
from ..plugin_utils.core.errors import LabError
from ..plugin_utils.core.messages import NO_PROGRESS, Position, message
from ..plugin_utils.lock.weights import weights_in_force
from ..plugin_utils.run import ending, estimate, opening, progress, run_file, schedule
from ..plugin_utils.run.folder import RunFolder
from ..plugin_utils.run.forecast import ALL_STAGES, Forecast, RunLimits, ServerPlan, forecast
from ..plugin_utils.run.options import RunOptions
from ..plugin_utils.run.state import Run, RunState

LEASE_GRACE = 600  # seconds, beyond twice the longest expected silence
NO_PLAN = "There is nothing to measure. Write a benchmark_plan, or choose a benchmark_experiment."
NOT_CHECKED = (
    "A run starts with the check of the inventory, and {cause}. To leave out provisioning, use --tags benchmark. "
    "To finish an interrupted run, use benchmark_resume."
)


class ActionModule(HostAction):
    NAMES_HOST = False
    OPTIONS: ClassVar[dict[str, dict[str, Any]]] = {
        "part": {"type": "str", "choices": ("preview", "begin", "open", "close", "end"), "required": True},
        "run_state": {"type": "str", "aliases": ["desk"]},
        "reported": {"type": "bool", "default": False},
    }

    def perform(self, options: dict[str, Any]) -> dict[str, Any]:
        if options["part"] in ("preview", "begin") and validated.VARIABLE not in self.task_vars:
            skipped = context.CLIARGS.get("start_at_task")
            raise LabError(
                NOT_CHECKED.format(cause="--start-at-task passed over it" if skipped else "that has not run")
            )
        if options["part"] == "begin" and not self._task.check_mode:
            return self.begin()
        if options["part"] in ("preview", "begin"):
            return self.preview()
        state = RunState(Path(options["run_state"]))
        if options["part"] == "end":
            return self.end(state.run().folder, options["reported"])
        return self.open(state) if options["part"] == "open" else self.close(state)

    def preview(self) -> dict[str, Any]:
        expected = self._provisional()
        planned = expected.steps or any(it.skipped for it in expected.selections.values())
        adding = f"To add to run {folder.name}: " if (folder := self._extended()) else ""
        text = adding + progress.overview(expected, fitted=False) if planned else NO_PLAN
        self.say(message(text, "", subject=progress.SCHEDULE, remark=text))
        return {"samples": sum(len(it.servers) for it in expected.steps if it.counts), "seconds": expected.seconds}

    def begin(self) -> dict[str, Any]:
        """Name the run. Its folder is made only when the hosts have been found fit."""
        self._need_server()
        expected = self._provisional()
        if not expected.steps:
            return self.preview()
        options = RunOptions.read(self.variables(), self.task_vars.get("ansible_inventory_sources", []))
        if options.stored_run:
            folder = RunFolder(options.stored_run)
            name, seed = (folder.read_run()[key] for key in ("run", "seed"))
        else:
            weights_in_force(self.variables())  # a lock that cannot be read stops the run before any host is taken
            name = options.name or run_file.fresh_name(options.results, self.variables())
            folder = RunFolder(options.results / name)
            seed = random.SystemRandom().randrange(2**32) if options.seed is None else options.seed
        state = RunState(Path(tempfile.mkdtemp(dir=constants.DEFAULT_LOCAL_TMP)))
        lease_seconds = self._lease_seconds(expected)
        state.keep_run(Run(name, folder, seed, bool(options.stored_run), lease_seconds, extends=bool(options.extend)))
        return {"run_state": str(state.path), "desk": str(state.path), "run": name, "folder": str(folder.path)}

    def open(self, state: RunState) -> dict[str, Any]:
        self._need_server()
        run, invited = state.run(), self._invited()
        hosts = {name: it for name, it in state.hosts(invited).items() if it.selection and not it.lost}
        expected, hosts = opening.open_run(run, invited, hosts, self.variables())
        run.steps, run.segments, run.spending = expected.steps, schedule.segments(expected.steps), expected.spending
        run.lease_seconds, run.opened = max(run.lease_seconds, self._lease_seconds(expected)), time.monotonic()
        for host in hosts.values():
            state.keep(host)
        state.keep_run(run)
        last_words.opened(run.folder)
        self.announce(run, expected)
        segments, varies = [asdict(it) for it in run.segments], any(step.point.variant for step in run.steps)
        return {"changed": True, "segments": segments, "legs": segments, "varies": varies}

    def announce(self, run: Run, expected: Forecast) -> None:
        """The command is for a playbook that is killed, and so has no last word."""
        title = f"{'Adding to run' if run.extends else 'Run'} {run.name}: "
        if_killed = f"\nIf it is cut off: {ending.command(sys.argv, 'benchmark_resume', run.folder.path)}"
        whole, brief = (title + progress.overview(expected, by_case=it) + if_killed for it in (True, False))
        table, start = f"\n{progress.case_table(expected)}".rstrip(), Position("", 0, 1, expected.seconds)
        self.say(message(whole, brief, subject=progress.SCHEDULE, remark=table, progress=start))

    def close(self, state: RunState) -> dict[str, Any]:
        """Write the run's end. The play fails for what went wrong only once the report is written."""
        run, invited = state.run(), self._invited()
        hosts = state.hosts(invited)
        active = [str(host) for host in self.task_vars["ansible_play_hosts"]]
        statuses = run.folder.statuses()
        record = run_file.closed(run.folder.read_run(), invited, active, hosts, statuses)
        run.folder.write_run(record)
        problems = run_file.problems(record, list(statuses.values()))
        return {"changed": True, "samples": len(statuses), "problems": problems}

    def end(self, folder: RunFolder, reported: bool) -> dict[str, Any]:
        """Say where the run is and how to carry on, and fail for what went wrong."""
        record, statuses = folder.read_run(), list(folder.statuses().values())
        text = ending.ending(record, statuses, folder.path, sys.argv, reported)
        self.say(message(text, progress=NO_PROGRESS, closing=True))
        last_words.said()
        if problems := run_file.problems(record, statuses):
            raise LabError(*problems)
        return {}

    def _need_server(self) -> None:
        """A task with run_once runs on the play's first host, and the run's variables are those of a server."""
        if not self.is_server():
            raise LabError("No server is left to measure. In a play of your own, list lab_servers before lab_clients.")

    def _invited(self) -> list[str]:
        """The playbook's hosts, with those that have already failed."""
        lab = {*self.group("lab_servers"), *self.group("lab_clients")}
        return [str(host) for host in self.task_vars["ansible_play_hosts_all"] if host in lab]

    def _extended(self) -> Path | None:
        return next((Path(it["extends"]) for it in self.validated().values() if it["extends"]), None)

    def _provisional(self) -> Forecast:
        """The schedule as far as the inventory alone tells it, with the limits of its first server."""
        answers = self.validated()
        servers = {
            name: ServerPlan(Selection(True, it["points"], it["left_out"]), it["clients"])
            for name, it in answers.items()
        }
        limits = next((RunLimits(**it["limits"]) for it in answers.values()), RunLimits())
        if folder := self._extended():
            return opening.preview_extension(RunFolder(folder), servers, limits)
        if not any(it["resumes"] for it in answers.values()):
            try:
                return forecast(servers, limits, seed=0)
            except LabError:
                if not any(it["skips_unfit"] for it in answers.values()):
                    raise
        return forecast(servers, limits, seed=0, last_stage=ALL_STAGES)  # the budget waits until more is known

    def _lease_seconds(self, expected: Forecast) -> float:
        clients = {server: answer["clients"] for server, answer in self.validated().items()}
        durations = [estimate.slowest(step).total for step in expected.spending[1:-1]]
        return 2 * schedule.longest_wait(expected.steps, durations, clients) + LEASE_GRACE
