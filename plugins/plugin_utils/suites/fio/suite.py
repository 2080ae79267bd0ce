"""The fio suite: block I/O on a pool's filesystem, or on the drives of a raw pool."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any, cast

from ....module_utils.suites import fio as hooks
from ....module_utils.suites.fio_command import command, with_engine
from ....module_utils.suites.fio_model import (
    DriveCounts,
    FlushRequest,
    PoolFiles,
    PoolReady,
    PoolRequest,
    Rounds,
    StartRequest,
    StartState,
)
from ...checks.throughput import steadiness
from ...contract.load import with_open_files
from ...contract.point import Point
from ...contract.suite import (
    Call,
    Command,
    Cost,
    Load,
    Outcome,
    Preparation,
    Raw,
    SampleContext,
    Suite,
    Workload,
)
from ...core import forms
from ...core.errors import LabError
from ...core.plan import Lab
from ...core.user_files import UserFile
from . import checks, costs, expected, notes, options, output, pace, params, revision, script, stages, timing, values
from .jobs import Layout, check_limits, lay_out
from .scale import NVME_RATE
from .spread import Job, with_cue
from .traits import blanks, is_background, trims, ways, writes

REDUNDANT = ("raid1", "raid5", "raid6", "raid10")  # a timer may start a check of these at any time
SECONDS_TO_FLUSH = 600
SLOWEST_FLUSH = 5  # times what is expected
SLOWEST_START = 0.1  # seconds for each further job
SECONDS_OF_A_PILOT = {"runtime": 10, "ramp_time": 2}
FIRST_IN_FLIGHT = 64 * 1024  # bytes for each drive, where the search for the peak starts
FIRST_RATE = 4 * params.MIB  # a second, for each job
SECONDS_TO_START = 1
SECONDS_FOR_A_TREND = 8
VARIABLE = r"[A-Z][A-Z0-9_]*"
REPORTING = {"group_reporting": True, "lat_percentiles": True, "log_avg_msec": output.LOG_MSEC}


class Fio(Suite):
    PARAMS = params.PARAMS
    LOAD_PARAMS = ("iodepth", "numjobs", "rate", "rate_iops")
    METRICS = output.METRICS
    FITTED_PARAMS = ("section",)
    POOL = True
    TOOLS = ("fio",)
    MODULE = "benchlab.poc.measure_fio"

    def named_params(self, names: Iterable[str]) -> Mapping[str, forms.Form[Any]]:
        """A name in capitals gives `${NAME}` its value."""
        return {name: options.ignored for name in names if re.fullmatch(VARIABLE, name)}

    def validate(self, point: Point, lab: Lab) -> None:
        given, own = point.options, script.is_written(point)
        if point.case in ("job_file", "command_line") and point.case not in given:
            what = "the path of a fio job file" if point.case == "job_file" else "a fio command"
            raise LabError(f"The case {point.case} needs the parameter {point.case}: {what}.")
        if "job_file" in given and "command_line" in given:
            raise LabError("job_file and command_line both give the jobs. Keep one; a command may name a job file.")
        if "section" in given and not own:
            raise LabError("section names a job of a job_file or a command_line, and there is none. Remove it.")
        if own and given["background"] != "none":
            raise LabError("background cannot be added to your own jobs. Name one of them background instead.")
        if "queues" in given and "cores" in given:
            raise LabError("queues and cores both place the jobs. Keep one of the two.")
        found = stages.every_stage(point)
        for index in stages.chosen(point, found):
            stages.writer(found, index)
        mixes = any(ways(job) == ("read", "write") for stage in stages.stages(point) for job in stage)
        if "rwmixread" in point.declared and not mixes:
            raise LabError("rwmixread has no effect unless rw is rw or randrw. Change rw, or remove rwmixread.")
        for name in sorted(self.named_params(point.declared).keys() - (script.read(point).variables if own else ())):
            raise LabError(f"{name} gives ${{{name}}} a value, and no job uses that. Correct the name, or remove it.")

    def quick_limits(self, point: Point) -> Mapping[str, Any]:
        return {"min_size": "64M", **({"round_time": "2s"} if point.options["steady_state"] else {})}

    def user_files(self, point: Point) -> list[UserFile]:
        return script.read(point).files if script.is_written(point) else []

    def notes(self, context: SampleContext) -> list[str]:
        return notes.of_point(context.point, lay_out(context.point, context.server))

    def seconds(self, point: Point) -> float:
        return sum(timing.duration(stage, NVME_RATE).expected + SECONDS_TO_START for stage in stages.stages(point))

    def fit(self, context: SampleContext) -> list[Point]:
        """Each stage of the user's own jobs becomes a point of its own."""
        points, found = [context.point], stages.stages(context.point)
        if len(found) > 1:
            points = [self._with(context.point, {"section": stage[0]["name"]}) for stage in found]
        for index, point in enumerate(points):
            layout = lay_out(point, context.server)
            check_limits(layout, context.server)
            if not layout.timed:
                points[index] = replace(point, seconds=layout.duration.expected + SECONDS_TO_START)
        return points

    def _with(self, point: Point, more: Mapping[str, Any]) -> Point:
        point = point.with_values(more)
        return replace(point, seconds=self.seconds(point))

    def method(self, context: SampleContext) -> int:
        return revision.of_point(context.point)

    def costs(self, context: SampleContext) -> list[Cost]:
        return list(costs.of_point(lay_out(context.point, context.server), context.options, context.server.memory))

    def first_load(self, context: SampleContext, parameter: str) -> int:
        """A light load on every drive."""
        layout = lay_out(context.point.with_values({parameter: 1}), context.server)
        jobs = [job for job in layout.jobs if not is_background(job)]
        block = values.block_sizes(jobs[0])[-1]
        if parameter == "iodepth":
            depth = FIRST_IN_FLIGHT * layout.extent.count // (block * sum(job["numjobs"] for job in jobs))
            return 1 << (max(1, int(depth)).bit_length() - 1)
        if parameter == "numjobs":
            return 1 if layout.extent.raw else layout.extent.count
        return max(FIRST_RATE, 16 * block) // (block if parameter == "rate_iops" else 1)

    def pilot(self, point: Point) -> Point:
        """Short, and without rounds towards a steady state, which each load would need anew."""
        job = {"runtime": "1d", **stages.stages(point)[0][0]}
        shorter: dict[str, Any] = {
            name: f"{most}s" for name, most in SECONDS_OF_A_PILOT.items() if forms.seconds(job[name]) > most
        }
        if not job["time_based"]:
            shorter["time_based"] = False
        return self._with(point, {**shorter, **({"steady_state": False} if point.options["steady_state"] else {})})

    def preparation(self, context: SampleContext) -> Preparation:
        layout, options = lay_out(context.point, context.server), context.options
        rounds: Rounds = {"jobs": layout.jobs, "seconds": forms.seconds(options["round_time"])}
        request: PoolRequest = {
            "place": layout.place,
            "needs": layout.needs,
            "setups": layout.setups,
            "wait": options["wait_for_idle"],
            "precondition": options["precondition"],
            "steady_state": rounds if options["steady_state"] else None,
            "blanks": any(map(blanks, layout.jobs)),
            "trims": any(map(trims, layout.jobs)),
        }
        every_time = layout.extent.pool.layout in REDUNDANT or options["steady_state"] or request["blanks"]
        return Preparation(Call.of(hooks.prepare, request), every_time)

    def expected_preparation(self, context: SampleContext) -> PoolReady:
        return expected.preparation(lay_out(context.point, context.server), context.server)

    def workload(self, context: SampleContext) -> Workload:
        layout, located = lay_out(context.point, context.server), _prepared(context)["located"]
        jobs = _jobs(layout, context)
        logged = [{**job, "new_group": True, "write_iops_log": job["name"]} for job in jobs]
        shared: dict[str, Any] = REPORTING
        cue = ""
        if layout.timed:
            logged[:1], cue = with_cue(logged[0]), f"{jobs[0]['name']}.prerun.txt"
            times = {"runtime": options.fio_time(layout.runtime), "ramp_time": options.fio_time(layout.ramp_time)}
            shared = {"time_based": True, **shared, **times}
        before = Call.of(hooks.before, StartRequest(place=layout.place, located=located, needs=layout.needs, cue=cue))
        argv = with_open_files(layout.open_files, command(logged, located, shared))
        fio = Command("fio", argv, threads=layout.threads)
        prelude = [with_engine(job, _prepared(context)["engines"]) for job in layout.prelude]
        files = replace(layout, jobs=layout.prelude).open_files
        warmup = [Command("prelude", with_open_files(files, command(prelude, located, {})))] if prelude else []
        longest = max(layout.duration.longest, timing.duration(prelude, NVME_RATE).longest if prelude else 0)
        slowest = max(SECONDS_TO_FLUSH, SLOWEST_FLUSH * costs.seconds_to_flush(layout, context.server.memory))
        flush = slowest if any(job["end_fsync"] for job in jobs) else 0
        grace = forms.seconds(context.options["grace_time"]) + SLOWEST_START * (layout.threads - 1) + flush
        engines = " ".join(dict.fromkeys(checks.describe(engine["used"]) for engine in _prepared(context)["engines"]))
        source = {file.name: file.content[:12] for file in self.user_files(context.point)}
        return Workload(
            loads={context.server.name: Load([fio], warmup, before, collect=["*_iops.*.log"])},
            seconds=layout.window,
            delay=layout.ramp_time,
            deadline=longest + grace,
            cpus=layout.cpus,
            gauge=Call.of(hooks.gauge, located),
            resolved={"threads": layout.threads, "size": layout.working_set, "drives": located["drives"]},
            work={"engine": engines, "direct": jobs[0]["direct"], "seconds": layout.window, **source},
        )

    def parse(self, context: SampleContext, workload: Workload, raw: Raw) -> Outcome:
        layout, load = lay_out(context.point, context.server), raw.loads[context.server.name]
        prepared, jobs = _prepared(context), _jobs(layout, context)
        report = output.read_report(load["commands"]["fio"]["stdout"], jobs, layout.window)
        start, counts = cast(StartState, load["before"]), cast(Mapping[str, DriveCounts], raw.gauge)
        reports = report["jobs"]
        pairs = [pair for pair in zip(jobs, reports) if not is_background(pair[0])]
        metrics, seconds = output.figures(jobs, reports, layout.window)
        delayed = len({str(job.get("startdelay")) for job in jobs}) > 1  # each log counts from its own job's start
        series = {} if delayed else output.series(jobs, load["files"], seconds)
        iops = series.get("iops", {}).get("values", []) if layout.timed else []
        if len(iops) >= SECONDS_FOR_A_TREND:
            metrics["final_bandwidth"] = output.final_bandwidth(metrics, iops)

        located, moved = prepared["located"], _moved(counts["before"], counts["after"])
        shares, link = checks.shares_of(moved), checks.link_share(reports, start["links"])
        working_set = layout.working_set / context.server.memory
        found = [
            checks.engine(prepared["engines"]),
            checks.target(layout.place, located["drives"], list(counts["after"]["moved"])),
            checks.filled(reports, start["unwritten"]),
            checks.cache(reports, load["commands"]["fio"]["disk_bytes"], moved, working_set),
            checks.depth(pairs, script.is_written(context.point)),
            checks.in_flight(pairs, layout.timed),
            checks.link(link),
            pace.tool_cpu(pairs, layout, context.server, context.options.get("cpu_bound", False)),
            *pace.rate(list(zip(jobs, reports)), layout.window),
            *checks.errors(reports),
            *steadiness(iops),
            *checks.conditions(start, prepared["steady_state"]),
        ]
        members = layout.place["drives"] if located["directory"] else located["drives"]
        if len(members) > 1:
            found.append(checks.members(shares, layout.extent.pool.layout, members, any(map(writes, jobs))))
        details = {
            "drives": located["drives"],
            "member_share": shares,
            "link_share": link,
            "engines": prepared["engines"],
            "filled": layout.needs,
            "moved": {
                way: {key: int(output.Flow.of(reports, [way]).total(key)) for key in ("total_ios", "io_bytes")}
                for way in output.EVERY_WAY
            },
            "paths": layout.paths,
            "notes": notes.of_point(context.point, layout),
            "preconditioned": prepared["written"] or None,
            "steady_state": prepared["steady_state"],
            "working_set_to_memory": round(working_set, 4),
            "working_set_to_pool": _share_of_pool(layout),
        }
        tool = {"name": "fio", "version": report["fio version"].removeprefix("fio-")}
        flow, window = output.Flow.of(reports), raw.windows[context.server.name]["seconds"]
        operations = flow.total("iops") if layout.timed or not window else flow.total("total_ios") / window
        return Outcome(context.options["primary"], metrics, tool, found, series, operations, details)

    def settling(self, context: SampleContext) -> Call | None:
        """For jobs that turn off the flush that ends buffered writes."""
        layout = lay_out(context.point, context.server)
        if not any(writes(job) and not job["direct"] and not job["end_fsync"] for job in layout.jobs):
            return None
        return Call.of(hooks.flush, FlushRequest(place=layout.place, targets=list(layout.needs)))

    def cleanup(self, context: SampleContext) -> Call:
        place = lay_out(context.point, context.server).place
        return Call.of(hooks.cleanup, PoolFiles(name=place["name"], directory=place["directory"]))


def _prepared(context: SampleContext) -> PoolReady:
    return cast(PoolReady, context.prepared)


def _jobs(layout: Layout, context: SampleContext) -> list[Job]:
    return [with_engine(job, _prepared(context)["engines"]) for job in layout.jobs]


def _share_of_pool(layout: Layout) -> float | None:
    extent = layout.extent
    whole = sum(drive.size for drive in extent.drives) if extent.raw else extent.pool.size
    return round(layout.working_set / whole, 4) if whole else None


def _moved(first: DriveCounts, last: DriveCounts) -> dict[str, dict[str, int]]:
    """Bytes by drive and direction; nothing unless every drive kept count from start to end."""
    before, after = ({drive: it for drive, it in counts["moved"].items() if it} for counts in (first, last))
    if not first["moved"].keys() == before.keys() == after.keys() == last["moved"].keys():
        return {}
    return {drive: {way: after[drive][way] - before[drive][way] for way in output.WAYS} for drive in before}


SUITE = Fio()
