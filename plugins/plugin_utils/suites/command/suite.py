"""Any command of the user's, on the server or its clients, with metrics read from what it prints."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from pathlib import PurePosixPath
from typing import Any

from ....module_utils.measure.model import CommandRecord
from ...contract.point import Point
from ...contract.suite import (
    Check,
    Command,
    Load,
    Metric,
    Outcome,
    Raw,
    SampleContext,
    ServerProcess,
    Suite,
    WorkFolder,
    Workload,
    judged,
)
from ...core import forms
from ...core.errors import LabError
from ...core.plan import Lab, WorkloadNeeds
from ...core.user_files import UserFile, read_any
from . import case, hosts, metrics, params
from .hosts import NAME

GUESSED_SECONDS = 10  # for the estimate, where a case does not say
SHORT_WINDOW = 3  # seconds, which nearly any benchmark outlasts
USUAL_DEADLINE = 3600
LEAST_COVER = 0.9  # of the server's window
SHORTEST_SECRET = 4  # anything shorter would be found in ordinary words


class OwnCommand(Suite):
    PARAMS = params.FORMS
    OWN_PROGRAMS = POOL = POOL_OPTIONAL = True

    def metric_units(self, point: Point) -> Mapping[str, str]:
        units = {spec["name"]: spec["unit"] for spec in point.options.get("metrics", ())}
        return {**{name: metrics.UNITS.get(it, (it,))[0] for name, it in units.items()}, metrics.WALL_TIME: "s"}

    def named_params(self, names: Iterable[str]) -> Mapping[str, forms.Form[Any]]:
        return {name: params.own_form(name) for name in names if name != "pool"}

    def validate(self, point: Point, lab: Lab) -> None:
        case.check(point)
        if "pool" in point.params and lab.pools[point.params["pool"]] == "raw":
            raise LabError(f'The pool "{point.params["pool"]}" is raw, and has no folder to run in. Choose another.')

    def from_clients(self, point: Point) -> bool:
        return bool(point.options.get("run_on", "clients" if "server" in point.options else "server") == "clients")

    def user_files(self, point: Point) -> list[UserFile]:
        return [read_any(name, path) for name, path in point.options.get("files", {}).items()]

    def secrets(self, point: Point) -> list[str]:
        return [text for text in case.secrets(point.options) if len(text) >= SHORTEST_SECRET]

    def needs(self, point: Point, serving: bool, loading: bool) -> WorkloadNeeds:
        options = point.options
        if "argv" not in options or not (loading or "server" in options):
            return WorkloadNeeds()
        return WorkloadNeeds(
            packages=(options["packages"],) if "packages" in options else (),
            programs=tuple(it for it in hosts.programs(options, serving, loading) if hosts.is_installed(it)),
            files=tuple(self.user_files(point)),
            ports=tuple(options["server"]["ports"]) if serving and not loading else (),
        )

    def seconds(self, point: Point) -> float:
        return case.duration(point.options) or GUESSED_SECONDS

    def fit(self, context: SampleContext) -> list[Point]:
        hosts.measured_cpus(context)
        for host in {it.name: it for it in (context.server, *context.loaders)}.values():
            loading = any(it.name == host.name for it in context.loaders)
            for program in hosts.programs(context.options, host.name == context.server.name, loading):
                hosts.check_program(program, host, context.options)
        return [context.point]

    def servers(self, context: SampleContext) -> list[ServerProcess]:
        if "server" not in context.options:
            return []
        spec, values = context.options["server"], hosts.values_on(context, context.server, hosts.measured_cpus(context))
        return [ServerProcess(tuple(hosts.filled(spec["argv"], values, context.options)), tuple(spec["ports"]))]

    def workload(self, context: SampleContext) -> Workload:
        options, measured, files = context.options, hosts.measured_cpus(context), tuple(self.user_files(context.point))
        placed = {it.name: (it, hosts.cpus_of_load(context, it, measured)) for it in context.loaders}
        collected = sorted({it["file"] for it in options.get("metrics", ()) if "file" in it})
        loads = {}
        for name, (host, cpus) in placed.items():
            argv = hosts.filled(options["argv"], hosts.values_on(context, host, cpus), options)
            loads[name] = Load([Command(NAME, argv, () if cpus == host.cpus else cpus)], collect=collected)
        if "server" in options:
            placed.setdefault(context.server.name, (context.server, measured))
        folders = {}
        for name, (host, cpus) in placed.items():
            values = hosts.values_on(context, host, cpus)
            environment = {key: case.fill(text, values) for key, text in options.get("env", {}).items()}
            folders[name] = WorkFolder(hosts.folder(context, host), options.get("root", False), files, environment)
        return Workload(
            loads,
            None if context.local else case.duration(options) or SHORT_WINDOW,
            deadline=case.time_of(options, "deadline") or max(USUAL_DEADLINE, 3 * (case.duration(options) or 0)),
            cpus=measured,
            folders=folders,
            resolved={"folders": {name: it.path for name, it in folders.items()}, "cpus": len(measured)},
            work={"clients": len(loads)},  # each runs the whole command
        )

    def parse(self, context: SampleContext, workload: Workload, raw: Raw) -> Outcome:
        done = {host: load["commands"][NAME] for host, load in raw.loads.items()}
        found, by_host = {}, {}
        for spec in context.options.get("metrics", ()):
            by_host[spec["name"]] = {
                host: metrics.read(spec, host, f"{it['stderr']}\n{it['stdout']}", raw.loads[host]["files"])
                for host, it in done.items()
            }
            found[spec["name"]] = metrics.combined(spec, list(by_host[spec["name"]].values()))
        found[metrics.WALL_TIME] = Metric(max(it["seconds"] for it in done.values()), "s", "lower")
        name, primary = next(iter(found.items()))
        checks = [_did_work(name, by_host.get(name, {})), *_window_checks(workload, done)]
        counts = primary.unit == "1/s" and all(it.status == "passed" for it in checks)
        tool = _tool(context)
        return Outcome(
            name, found, tool, checks, operations=primary.value if counts else None, details={"by_host": by_host}
        )


def _did_work(name: str, by_host: Mapping[str, float]) -> Check:
    idle = [host for host, value in by_host.items() if value <= 0]
    advice = f"{name} is not above 0 on {', '.join(idle)}, so the command did no work. Its output is under raw/."
    return judged("work_done", bool(idle), min(by_host.values(), default=None), 0, advice, "invalid")


def _window_checks(workload: Workload, done: Mapping[str, CommandRecord]) -> list[Check]:
    """The server cannot tell when a client's command ends, so it records for the time that the case states."""
    if workload.seconds is None:
        return []
    seconds, host = min((it["seconds"], host) for host, it in done.items())
    advice = (
        f"The command on {host} ended after {seconds:.1f} s, and the server's counters cover {workload.seconds:g} s. "
        "Give it more work, or the case a shorter duration."
    )
    share = min(1.0, seconds / workload.seconds)
    return [judged("window_covered", share < LEAST_COVER, share, LEAST_COVER, advice)]


def _tool(context: SampleContext) -> dict[str, str | None]:
    """A program's version is that of the case's first package."""
    host = context.loaders[0]
    packages: list[str] = host.distribution.pick(context.options.get("packages", {}), [])
    version = host.observed["packages"].get(packages[0]) if packages else None
    return {"name": PurePosixPath(context.options["argv"][0]).name, "version": version}


SUITE = OwnCommand()
