"""What is done once for a whole benchmark run."""

from __future__ import annotations

import random
import tempfile
import time
from dataclasses import asdict
from pathlib import Path
from typing import Any, ClassVar

from ansible import constants

from ..plugin_utils.actions.host import HostAction
from ..plugin_utils.contract.point import Point
from ..plugin_utils.core.errors import LabError
from ..plugin_utils.run import progress, run_file, schedule
from ..plugin_utils.run.folder import RunFolder
from ..plugin_utils.run.options import RunOptions
from ..plugin_utils.run.state import Run, RunState

LEASE_GRACE = 600  # seconds, beyond twice the longest expected silence
NO_PLAN = "There is nothing to measure. Write a benchmark_plan, or choose a benchmark_experiment."


class ActionModule(HostAction):
    NAMES_HOST = False
    OPTIONS: ClassVar[dict[str, dict[str, Any]]] = {
        "part": {"type": "str", "choices": ("preview", "begin", "open", "close"), "required": True},
        "run_state": {"type": "str", "aliases": ["desk"]},
    }

    def perform(self, options: dict[str, Any]) -> dict[str, Any]:
        if options["part"] == "begin" and not self._task.check_mode:
            return self.begin()
        if options["part"] in ("preview", "begin"):
            return self.preview()
        state = RunState(Path(options["run_state"]))
        return self.open(state) if options["part"] == "open" else self.close(state)

    def preview(self) -> dict[str, Any]:
        steps, _clients = self._provisional()
        left_out = {server: answer["left_out"] for server, answer in self.validated().items()}
        self.say(progress.overview(steps, left_out) if steps or any(left_out.values()) else NO_PLAN)
        return {"samples": sum(len(step.servers) for step in steps), "seconds": sum(schedule.durations(steps))}

    def begin(self) -> dict[str, Any]:
        """Name the run. Its folder is made only when the hosts have been found fit."""
        self._need_server()
        steps, clients = self._provisional()
        if not steps:
            return self.preview()
        options = RunOptions.read(self.variables(), self.task_vars.get("ansible_inventory_sources", []))
        if options.resume:
            folder = RunFolder(options.resume)
            name, seed = (folder.read_run()[key] for key in ("run", "seed"))
        else:
            name = options.name or run_file.fresh_name(options.results, self.variables())
            folder = RunFolder(options.results / name)
            seed = random.SystemRandom().randrange(2**32) if options.seed is None else options.seed
        lease_seconds = 2 * schedule.longest_wait(steps, clients) + LEASE_GRACE
        state = RunState(Path(tempfile.mkdtemp(dir=constants.DEFAULT_LOCAL_TMP)))
        state.keep_run(Run(name, folder, seed, bool(options.resume), lease_seconds))
        return {"run_state": str(state.path), "desk": str(state.path), "run": name, "folder": str(folder.path)}

    def open(self, state: RunState) -> dict[str, Any]:
        self._need_server()
        run, invited = state.run(), self._invited()
        hosts = {name: it for name, it in state.hosts(invited).items() if it.selection and not it.lost}
        plans = {name: it.selection.points for name, it in hosts.items() if it.selection and it.selection.points}
        clients = {name: list(hosts[name].host.clients) for name in plans}
        stored = run.folder.read_run() if run.resumed else {}
        if run.resumed:
            changed = run_file.changes_since(stored, hosts)
            if changed:
                raise LabError(f'Run "{run.name}" cannot be resumed. Undo the change, or start a new run.', *changed)
            run.folder.mend()
        else:
            run.folder.create()
        run.steps = schedule.build(plans, clients, run.seed, run.folder.statuses())
        run.segments, run.durations, run.opened = (
            schedule.segments(run.steps),
            schedule.durations(run.steps),
            time.time(),
        )
        for name, host in hosts.items():
            if name not in stored.get("basis", {}):
                run.folder.write_host(host.record)
        run.folder.write_run(run_file.opened(stored, run, invited, hosts, self.variables()))
        state.keep_run(run)
        left_out = {name: it.selection.skipped for name, it in hosts.items() if it.selection}
        self.say(f"Run {run.name}: {progress.overview(run.steps, left_out)}")
        segments = [asdict(segment) for segment in run.segments]
        return {"changed": True, "segments": segments, "legs": segments}

    def close(self, state: RunState) -> dict[str, Any]:
        """Write the run's end. What went wrong is returned, for the play to fail on once the report is written."""
        run, invited = state.run(), self._invited()
        hosts = state.hosts(invited)
        active = [str(host) for host in self.task_vars["ansible_play_hosts"]]
        statuses = list(run.folder.statuses().values())
        record = run_file.closed(run.folder.read_run(), invited, active, hosts, statuses)
        run.folder.write_run(record)
        return {"changed": True, "samples": len(statuses), "problems": run_file.problems(record, statuses)}

    def _need_server(self) -> None:
        """A task with run_once runs on the play's first host, and the run's variables are those of a server."""
        if not self.is_server():
            raise LabError("No server is left to measure. In a play of your own, list lab_servers before lab_clients.")

    def _invited(self) -> list[str]:
        """The playbook's hosts, with those that have already failed."""
        lab = {*self.group("lab_servers"), *self.group("lab_clients")}
        return [str(host) for host in self.task_vars["ansible_play_hosts_all"] if host in lab]

    def _provisional(self) -> tuple[list[schedule.Step], dict[str, list[str]]]:
        """The schedule as far as the inventory alone tells it."""
        answers = self.validated()
        clients = {server: answer["clients"] for server, answer in answers.items()}
        plans = {server: [Point(**point) for point in answer["points"]] for server, answer in answers.items()}
        return schedule.build(plans, clients, seed=0), clients
