"""The fio suite: block I/O on a pool's filesystem, or on the drives of a raw pool."""

from __future__ import annotations

from collections.abc import Mapping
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
from . import checks, costs, expected, jobfile, output, pace, params, revision
from .jobs import TIMES, Layout, check_limits, is_background, lay_out, stages, writes
from .spread import Job, with_cue

REDUNDANT = ("raid1", "raid5", "raid6", "raid10")  # a timer may start a check of these at any time
SECONDS_TO_FLUSH = 600
SLOWEST_FLUSH = 5  # times what is expected
SLOWEST_START = 0.1  # seconds for each further job
SECONDS_OF_A_PILOT = {"runtime": 10, "ramp_time": 2}
FIRST_IN_FLIGHT = 64 * 1024  # bytes for each drive, where the search for the peak starts
FIRST_RATE = 4 * params.MIB  # a second, for each job
SECONDS_TO_START = 1
SECONDS_FOR_A_TREND = 8
REPORTING = {"time_based": True, "group_reporting": True, "lat_percentiles": True, "log_avg_msec": output.LOG_MSEC}


class Fio(Suite):
    PARAMS = params.PARAMS
    LOAD_PARAMS = ("iodepth", "numjobs", "rate", "rate_iops")
    POOL = True
    TOOLS = ("fio",)
    MODULE = "benchlab.poc.measure_fio"

    def validate(self, point: Point, lab: Lab) -> None:
        options = point.options
        if point.case == "job_file" and "job_file" not in options:
            raise LabError("The case job_file needs the parameter job_file: the path of a fio job file.")
        if "section" in options and "job_file" not in options:
            raise LabError("section names a job of a job_file, and there is none. Remove it.")
        if "job_file" in options and options["background"] != "none":
            raise LabError("background cannot be added to a job_file. Name a job in it [background] instead.")
        if "queues" in options and "cores" in options:
            raise LabError("queues and cores both place the jobs. Keep one of the two.")
        patterns = {job["rw"] for stage in stages(point) for job in stage}
        if "rwmixread" in point.declared and not patterns & {"rw", "randrw"}:
            raise LabError("rwmixread has no effect unless rw is rw or randrw. Change rw, or remove rwmixread.")

    def seconds(self, point: Point) -> float:
        times = (sum(forms.seconds(stage[0][name]) for name in TIMES) for stage in stages(point))
        return float(sum(seconds + SECONDS_TO_START for seconds in times))

    def fit(self, context: SampleContext) -> list[Point]:
        """Each stage of a job file becomes a point of its own."""
        points, found = [context.point], stages(context.point)
        if len(found) > 1:
            sections = ({"section": stage[0]["name"]} for stage in found)
            points = [self._with(context.point, section) for section in sections]
        for point in points:
            check_limits(lay_out(point, context.server), context.server)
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
        block = max(params.per_direction(jobs[0]["bs"]).values(), default=costs.USUAL_BLOCK)
        if parameter == "iodepth":
            depth = FIRST_IN_FLIGHT * layout.extent.count // (block * sum(job["numjobs"] for job in jobs))
            return 1 << (max(1, int(depth)).bit_length() - 1)
        if parameter == "numjobs":
            return 1 if layout.extent.raw else layout.extent.count
        return max(FIRST_RATE, 16 * block) // (block if parameter == "rate_iops" else 1)

    def pilot(self, point: Point) -> Point:
        """Short, and without rounds towards a steady state, which each load would need anew."""
        job = stages(point)[0][0]
        shorter = {name: f"{most}s" for name, most in SECONDS_OF_A_PILOT.items() if forms.seconds(job[name]) > most}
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
        }
        every_time = layout.extent.pool.layout in REDUNDANT or options["steady_state"]
        return Preparation(Call.of(hooks.prepare, request), every_time)

    def expected_preparation(self, context: SampleContext) -> PoolReady:
        return expected.preparation(lay_out(context.point, context.server), context.server)

    def workload(self, context: SampleContext) -> Workload:
        layout, located = lay_out(context.point, context.server), _prepared(context)["located"]
        jobs = _jobs(layout, context)
        logged = [{**job, "new_group": True, "write_iops_log": job["name"]} for job in jobs]
        logged[:1] = with_cue(logged[0])
        times = {"runtime": f"{round(layout.runtime * 1000)}ms", "ramp_time": f"{round(layout.ramp_time * 1000)}ms"}
        cue = f"{jobs[0]['name']}.prerun.txt"
        before = Call.of(hooks.before, StartRequest(place=layout.place, located=located, needs=layout.needs, cue=cue))
        argv = with_open_files(layout.open_files, command(logged, located, {**REPORTING, **times}))
        fio = Command("fio", argv, threads=layout.threads)
        slowest = max(SECONDS_TO_FLUSH, SLOWEST_FLUSH * costs.seconds_to_flush(layout, context.server.memory))
        flush = slowest if any(job["end_fsync"] for job in jobs) else 0
        grace = forms.seconds(context.options["grace_time"]) + SLOWEST_START * (layout.threads - 1) + flush
        engines = " ".join(dict.fromkeys(checks.describe(engine["used"]) for engine in _prepared(context)["engines"]))
        source = {"job_file": jobfile.read(context.options["job_file"]).digest} if "job_file" in context.options else {}
        return Workload(
            loads={context.server.name: Load([fio], before=before, collect=["*_iops.*.log"])},
            seconds=layout.runtime,
            delay=layout.ramp_time,
            deadline=layout.ramp_time + layout.runtime + grace,
            cpus=layout.cpus,
            gauge=Call.of(hooks.gauge, located),
            resolved={"threads": layout.threads, "size": layout.working_set, "drives": located["drives"]},
            work={"engine": engines, "direct": jobs[0]["direct"], "seconds": layout.runtime, **source},
        )

    def parse(self, context: SampleContext, workload: Workload, raw: Raw) -> Outcome:
        layout, load = lay_out(context.point, context.server), raw.loads[context.server.name]
        prepared = _prepared(context)
        report = output.read_report(load["commands"]["fio"]["stdout"], layout.runtime)
        start, counts = cast(StartState, load["before"]), cast(Mapping[str, DriveCounts], raw.gauge)
        reports, jobs = report["jobs"], _jobs(layout, context)
        if [it["jobname"] for it in reports] != [job["name"] for job in jobs]:
            raise LabError("fio's report does not list the jobs that it was given.")
        pairs = [pair for pair in zip(jobs, reports) if not is_background(pair[0])]
        beside = [it for job, it in zip(jobs, reports) if is_background(job)]
        metrics = output.metrics([it for _job, it in pairs], beside)
        for job, it in zip(jobs, reports):
            if output.mistimed(job, it):
                prefixes = ("background_",) if is_background(job) else ("", "write_", "flush_")
                metrics = output.without_latencies(metrics, tuple(f"{prefix}latency" for prefix in prefixes))
        series = output.series(jobs, load["files"], layout.runtime)
        iops = series.get("iops", {}).get("values", [])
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
            checks.depth(pairs),
            checks.in_flight(pairs),
            checks.link(link),
            pace.tool_cpu(pairs, layout, context.server, context.options.get("cpu_bound", False)),
            *pace.rate(list(zip(jobs, reports)), layout.runtime),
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
            "preconditioned": prepared["written"] or None,
            "steady_state": prepared["steady_state"],
            "working_set_to_memory": round(working_set, 4),
            "working_set_to_pool": _share_of_pool(layout),
        }
        tool = {"name": "fio", "version": report["fio version"].removeprefix("fio-")}
        operations = output.Flow.of(reports).total("iops")
        return Outcome(context.options["primary"], metrics, tool, found, series, operations, details)

    def settling(self, context: SampleContext) -> Call | None:
        """Only a job file can turn off the flush that ends buffered writes."""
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
