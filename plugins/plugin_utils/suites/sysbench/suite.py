"""sysbench against the lab's MySQL."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, ClassVar

from ....module_utils.mysql import layout
from ....module_utils.suites import sysbench as hooks
from ...contract import load, peak
from ...contract.load import latency_units
from ...contract.point import Point
from ...contract.suite import Call, Command, Cost, Load, Outcome, Preparation, Raw, SampleContext, Suite, Workload
from ...core import forms
from ...core.errors import DoesNotFit, LabError
from ...core.forms import Form
from ...core.host import Host
from ...core.plan import Lab
from ...core.user_files import UserFile
from . import costs, output, own_script, processes
from .own_script import LOGIN, OwnScript, is_own
from .processes import SysbenchProcess
from .sizing import FEWEST_ROWS, KINDS, MOST_ROWS, SIZES, Sizing, data_size, given_sizes, is_roomy, size_per_cpu
from .sizing import script as script_name

SCRIPT = "workload.lua"
SIZING_VARIABLES = ("mysql_profile", "mysql_buffer_pool", "mysql_settings.innodb_buffer_pool_size")
WARMUP_OVERRUN = 1.0  # the warm-up connects and prepares before its clock starts
LONGEST_CONNECT = 0.5  # so does the measured command, and the window leaves that out
ROOMY_FILL, PACKED_FILL = 75, 100  # percent; the first is midway between a page's merge and its split
LONGEST_PILOT = {"time": 20, "warmup": 10}  # seconds
FIRST_DOUBLINGS = 2  # for which a search's first load leaves room
FIRST_RATE = 200  # transactions a second for each CPU, which one of any server does
OWN_PARAMS = ("script_options", "script_files", "keep_data")
QUICK_SIZES = {"table_size": 10000, "data_size": "64M", "size_per_cpu": "16M"}


class Sysbench(Suite):
    PARAMS: ClassVar[Mapping[str, Form[Any]]] = {
        "script": script_name,
        "script_options": own_script.script_options,
        "script_files": own_script.script_files,
        "keep_data": forms.boolean,
        "rate": peak.rate,
        "threads": load.count_or_multiple,
        "tables": forms.integer(1, 1024),
        "table_size": forms.integer(FEWEST_ROWS, MOST_ROWS),
        "data_size": data_size,
        "size_per_cpu": size_per_cpu,
        "rand_type": forms.choice("uniform", "gaussian", "special", "pareto", what="distribution"),
        "time": load.whole_seconds(1),
        "warmup": load.whole_seconds(0),
    }
    LOAD_PARAMS = ("threads", "rate")
    METRICS: ClassVar[Mapping[str, str]] = {
        **dict.fromkeys(("transactions", "queries", "rows"), "1/s"),
        **latency_units("", ("mean", "p50", "p90", "p95", "p99", "p99_9", "max")),
        **output.SERVER_METRICS,
    }
    OFFERS_RATE = True
    TOOLS = ("sysbench",)
    SERVER_TOOLS = ("sysbench",)
    FROM_CLIENTS = True
    SERVICE = "mysql"
    MODULE = "benchlab.poc.measure_sysbench"

    def quick_limits(self, point: Point) -> Mapping[str, Any]:
        """In the form in which the size of the data is given. The user's own script keeps its default."""
        given = [name for name in SIZES if name in point.declared] or given_sizes(point)
        return {name: limit for name, limit in QUICK_SIZES.items() if name in given}

    def validate(self, point: Point, lab: Lab) -> None:
        sizes = [name for name in SIZES if name in point.declared]
        if len(sizes) > 1:
            raise LabError(f"{sizes[0]} and {sizes[1]} both say how much data there is. Keep one of the two.")
        if point.peak == "threads" and "rate" in point.options:
            raise LabError("At a fixed rate, more threads bring no more throughput. Set rate to peak, or remove it.")
        if is_own(point.options["script"]):
            OwnScript.read(point.options)
        elif idle := [name for name in OWN_PARAMS if name in point.options]:
            raise LabError(
                f"{idle[0]} is for a script of your own. Set script to a file, "
                f"""which may be the one line require("{point.options["script"]}")."""
            )

    def user_files(self, point: Point) -> list[UserFile]:
        return list(OwnScript.read(point.options).files) if is_own(point.options["script"]) else []

    def notes(self, context: SampleContext) -> list[str]:
        sizing = Sizing.of(context)
        unknown = f"The estimate lacks the time that the prepare of {context.options['script']} takes."
        return [*sizing.service.details.get("notes", ()), *([unknown] if sizing.own and not sizing.size else [])]

    def seconds(self, point: Point) -> float:
        return forms.seconds(point.options["time"]) + forms.seconds(point.options["warmup"])

    def fit(self, context: SampleContext) -> list[Point]:
        sizing = Sizing.of(context)
        if context.point.variant.get("mysql_instances") == "per_node" and len(sizing.instances) == 1:
            raise DoesNotFit("MySQL's CPUs lie on one NUMA node, so per_node would measure the same as single.")
        sizing.check(self.seconds(context.point))
        processes.check(context, sizing)
        return [context.point]

    def method(self, context: SampleContext) -> int:
        """2: on roomy indexes, which only the scripts that write or count ever touch."""
        script = context.options["script"]
        touches = script in KINDS and (KINDS[script].writes or script == "full_count")
        return 2 if touches and is_roomy(context.options) else 1

    def costs(self, context: SampleContext) -> list[Cost]:
        sizing = Sizing.of(context)
        starts = processes.start_seconds(context, sizing)
        waiting = starts + (2 * starts + WARMUP_OVERRUN if forms.seconds(context.options["warmup"]) else 0)
        return [*costs.costs(context, sizing), Cost("connecting", waiting)]

    def first_load(self, context: SampleContext, parameter: str) -> int:
        """A thread for each CPU. A count runs on several by itself."""
        sizing = Sizing.of(replace(context, point=context.point.with_values({parameter: 1})))
        if parameter == "rate":
            return (
                len(sizing.instances)
                if context.options["script"] == "full_count"
                else FIRST_RATE * len(sizing.service.cpus)
            )
        threads = 1 if context.options["script"] == "full_count" else len(sizing.service.cpus)
        while threads > 1 and any(sizing.overruns(threads << FIRST_DOUBLINGS)):
            threads -= 1
        return max(threads, len(sizing.instances))

    def pilot(self, point: Point) -> Point:
        longer = {name: most for name, most in LONGEST_PILOT.items() if forms.seconds(point.options[name]) > most}
        return replace(point, options={**point.options, **{name: f"{most}s" for name, most in longer.items()}})

    def preparation(self, context: SampleContext) -> Preparation | None:
        sizing = Sizing.of(context)
        if sizing.own:
            return Preparation(Call.of(hooks.prepare_script, _script_request(context, sizing)), every_time=True)
        packed = sizing.instances[0]["variables"].get("innodb_fill_factor", PACKED_FILL)
        arguments = hooks.DataRequest(
            client=sizing.service.details["client"],
            instances=[_place(it) for it in sizing.instances],
            tables=sizing.tables,
            rows=sizing.rows,
            roomy=sizing.roomy,
            index_fill=ROOMY_FILL if sizing.roomy else int(packed),
            reset=sizing.reset,
            sessions=sizing.sessions,
            script=script("fill", "seed"),
        )
        return Preparation(Call.of(hooks.prepare, arguments), every_time=True)

    def workload(self, context: SampleContext) -> Workload:
        sizing, options = Sizing.of(context), context.options
        seconds, warmup = forms.seconds(options["time"]), forms.seconds(options["warmup"])
        dealt, starts = processes.deal(context, sizing), processes.start_seconds(context, sizing)
        margin = min(LONGEST_CONNECT, seconds / 10)
        last_event = sizing.total_rows / 20_000 if options["script"] == "full_count" else 0
        return Workload(
            loads={it.name: _load(context, sizing, it, dealt[it.name], starts) for it in context.loaders},
            seconds=seconds - margin,
            delay=starts + margin,
            warmup=warmup and warmup + WARMUP_OVERRUN + 2 * starts,  # closing statements is as slow as preparing them
            deadline=max(seconds, warmup) + 120 + last_event,
            cpus=sizing.service.cpus,
            gauge=Call.of(hooks.gauge, hooks.CounterRequest(**_servers(sizing), counters=output.COUNTERS)),
            secrets={LOGIN: layout.PASSWORD_FILE},
            resolved={
                "threads": max(process.threads for own in dealt.values() for process in own),
                "total_threads": sizing.threads,
                "table_size": sizing.rows or None,
                "instances": len(sizing.instances),
                "reset": sizing.reset,
                **(_own_resolved(context, sizing) if sizing.own else {}),
            },
            work={"seconds": seconds, **_work(context, sizing)},
        )

    def parse(self, context: SampleContext, workload: Workload, raw: Raw) -> Outcome:
        return output.outcome(context, Sizing.of(context), raw)

    def settling(self, context: SampleContext) -> Call | None:
        sizing = Sizing.of(context)
        if sizing.own:
            return Call.of(hooks.settle_script, _script_request(context, sizing))
        return Call.of(hooks.settle, _servers(sizing)) if sizing.kind.writes else None

    def cleanup(self, context: SampleContext) -> Call | None:
        sizing = Sizing.of(context)
        if sizing.own:
            return Call.of(hooks.cleanup_script, _script_request(context, sizing))
        return Call.of(hooks.cleanup, _servers(sizing))


def script(*parts: str) -> str:
    return "\n".join(Path(__file__).with_name(f"sysbench_{it}.lua").read_text(encoding="utf-8") for it in parts)


def _work(context: SampleContext, sizing: Sizing) -> dict[str, Any]:
    """Between hosts, a multiple of the buffer pool is meant to differ. Between variants it would be another test."""
    work: dict[str, Any] = {}
    if sizing.kind.writes:
        work["durability"] = ", ".join(sizing.service.details["risks"]) or "full"
    resizes = any(name.startswith(SIZING_VARIABLES) for name in context.point.variant)
    if resizes and context.options.get("data_size", "").endswith("x"):
        work["rows"] = sizing.total_rows
    return work


def _own_resolved(context: SampleContext, sizing: Sizing) -> dict[str, Any]:
    tables = sizing.tables if "tables" in given_sizes(context.point) else None
    return {"tables": tables, "reset": "none" if context.options.get("keep_data") else "prepare"}


def _script_request(context: SampleContext, sizing: Sizing) -> hooks.ScriptRequest:
    """`prepare` gets no fewer threads than the sample, since a script may make a table for each."""
    threads = max(sizing.sessions, load.shares(sizing.threads, len(sizing.instances))[0])
    return {
        "client": sizing.service.details["client"],
        "instances": [_place(it) for it in sizing.instances],
        "schema": sizing.schema,
        "files": _files(context, sizing, "seed"),
        "argv": [*_argv(context, sizing, []), f"--threads={min(threads, processes.MOST_THREADS)}"],
        "sessions": sizing.sessions,
        "keep": context.options.get("keep_data", False),
    }


def _servers(sizing: Sizing) -> hooks.Instances:
    return {"client": sizing.service.details["client"], "instances": [it["name"] for it in sizing.instances]}


def _place(instance: Mapping[str, Any]) -> hooks.DataPlace:
    buffer_pool = instance["variables"]["innodb_buffer_pool_size"]
    return {"name": instance["name"], "datadir": instance["datadir"], "buffer_pool": buffer_pool}


def _load(context: SampleContext, sizing: Sizing, loader: Host, own: list[SysbenchProcess], starts: int) -> Load:
    options = context.options
    if not own:
        return load.idle(forms.seconds(options["time"]) + starts)
    cpus = load.load_cpus(context, loader, sizing.service) if context.local else ()

    def commands(name: str, time: str, *more: str) -> list[Command]:
        last = [f"--time={forms.seconds(time):.0f}", *([f"--start-after={starts}"] if starts else []), *more, "run"]
        return [
            Command(name + process.suffix, [*_process_argv(context, sizing, process), *last], cpus, process.threads)
            for process in own
            if forms.seconds(time)
        ]

    return Load(
        commands=commands("sysbench", options["time"], "--report-interval=1", "--histogram=on"),
        warmup=commands("warmup", options["warmup"]),
        files=_files(context, sizing, "seed", "start", "report", *(["rate"] if "rate" in options else [])),
    )


def _files(context: SampleContext, sizing: Sizing, *following: str) -> dict[str, str]:
    if sizing.own:
        return {
            **sizing.own.texts,
            own_script.ENTRY: f"{script('unprivileged')}\n{sizing.own.entry}\n{script(*following)}",
        }
    name = context.options["script"]
    workload = script("full_count") if name == "full_count" else f'require("{name}")\n'
    return {SCRIPT: f"{workload}\n{script(*following)}"}


def _process_argv(context: SampleContext, sizing: Sizing, process: SysbenchProcess) -> list[str]:
    login = [f"--mysql-host={context.server.address}", f"--mysql-port={process.port}", f"--mysql-user={layout.ACCOUNT}"]
    pace = [f"--rate={process.rate}"] if process.rate else []
    return [*_argv(context, sizing, login), f"--threads={process.threads}", *pace]


def _argv(context: SampleContext, sizing: Sizing, login: list[str]) -> list[str]:
    sizes = {"tables": f"--tables={sizing.tables}", "table_size": f"--table-size={sizing.rows}"}
    return [
        *("sysbench", f"./{own_script.ENTRY if sizing.own else SCRIPT}", f"--config-file={LOGIN}", "--db-driver=mysql"),
        *(*login, f"--mysql-db={sizing.schema}", *(sizes[name] for name in given_sizes(context.point))),
        f"--rand-type={context.options['rand_type']}",
        *(f"--{name.replace('_', '-')}={value}" for name, value in context.options.get("script_options", {}).items()),
    ]


SUITE = Sysbench()
