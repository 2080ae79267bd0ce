"""sysbench against the lab's MySQL."""

from __future__ import annotations

import secrets
from collections.abc import Mapping
from pathlib import Path
from typing import Any, ClassVar

from ....module_utils.mysql import layout
from ....module_utils.suites import sysbench as hooks
from ...contract import load
from ...contract.point import Point
from ...contract.suite import Call, Command, Load, Outcome, Preparation, Raw, SampleContext, Suite, Workload
from ...core import forms
from ...core.errors import DoesNotFit, LabError
from ...core.forms import Form
from ...core.host import Host
from ...core.plan import Lab
from . import output
from .sizing import FEWEST_ROWS, KINDS, MOST_ROWS, Sizing, data_size

SCRIPT, LOGIN = "workload.lua", "login.cnf"
SIZING_VARIABLES = ("mysql_profile", "mysql_buffer_pool", "mysql_settings.innodb_buffer_pool_size")
WARMUP_OVERRUN = 1.0  # the warm-up connects and prepares before its clock starts
LONGEST_CONNECT = 0.5  # so does the measured command, and the window leaves that out


class Sysbench(Suite):
    PARAMS: ClassVar[Mapping[str, Form[Any]]] = {
        "script": forms.choice(*KINDS, what="script"),
        "threads": load.count_or_multiple,
        "tables": forms.integer(1, 1024),
        "table_size": forms.integer(FEWEST_ROWS, MOST_ROWS),
        "data_size": data_size,
        "rand_type": forms.choice("uniform", "gaussian", "special", "pareto", what="distribution"),
        "time": load.whole_seconds(1),
        "warmup": load.whole_seconds(0),
    }
    LOAD_PARAMS = ("threads",)
    TOOLS = ("sysbench",)
    SERVER_TOOLS = ("sysbench",)
    FROM_CLIENTS = True
    SERVICE = "mysql"
    MODULE = "benchlab.poc.measure_sysbench"

    def validate(self, point: Point, lab: Lab) -> None:
        if "table_size" in point.declared and "data_size" in point.declared:
            raise LabError("table_size and data_size both say how much data there is. Keep one of the two.")

    def seconds(self, point: Point) -> float:
        return forms.seconds(point.options["time"]) + forms.seconds(point.options["warmup"])

    def fit(self, context: SampleContext) -> list[Point]:
        sizing = Sizing.of(context)
        if context.point.variant.get("mysql_instances") == "per_node" and len(sizing.instances) == 1:
            raise DoesNotFit("MySQL's CPUs lie on one NUMA node, so per_node would measure the same as single.")
        sizing.check(self.seconds(context.point))
        return [context.point]

    def preparation(self, context: SampleContext) -> Preparation | None:
        sizing = Sizing.of(context)
        arguments: hooks.DataRequest = {
            "client": sizing.service.details["client"],
            "instances": [
                {
                    "name": it["name"],
                    "datadir": it["datadir"],
                    "buffer_pool": it["variables"]["innodb_buffer_pool_size"],
                }
                for it in sizing.instances
            ],
            "tables": sizing.tables,
            "rows": sizing.rows,
            "writes": sizing.kind.writes,
            "threads": max(2, len(sizing.service.cpus) // len(sizing.instances)),
            "script": script("sysbench_fill.lua"),
        }
        return Preparation(Call.of(hooks.prepare, arguments), every_time=True)

    def workload(self, context: SampleContext) -> Workload:
        sizing, options = Sizing.of(context), context.options
        seconds, warmup = forms.seconds(options["time"]), forms.seconds(options["warmup"])
        threads, delay = sizing.assignments(len(context.loaders)), min(LONGEST_CONNECT, seconds / 10)
        last_event = sizing.total_rows / 20_000 if options["script"] == "full_count" else 0
        return Workload(
            loads={loader.name: _load(context, sizing, loader, own) for loader, own in zip(context.loaders, threads)},
            seconds=seconds - delay,
            delay=delay,
            warmup=warmup and warmup + WARMUP_OVERRUN,
            deadline=max(seconds, warmup) + 120 + last_event,
            cpus=sizing.service.cpus,
            gauge=Call.of(hooks.gauge, hooks.CounterRequest(**_servers(sizing), counters=output.COUNTERS)),
            secrets={LOGIN: layout.PASSWORD_FILE},
            resolved={
                "threads": max(map(max, threads)),
                "total_threads": sizing.threads,
                "table_size": sizing.rows,
                "instances": len(sizing.instances),
            },
            work={"seconds": seconds, **_work(context, sizing)},
        )

    def parse(self, context: SampleContext, workload: Workload, raw: Raw) -> Outcome:
        return output.outcome(context, Sizing.of(context), raw)

    def cleanup(self, context: SampleContext) -> Call | None:
        return Call.of(hooks.cleanup, _servers(Sizing.of(context)))


def script(name: str) -> str:
    return Path(__file__).with_name(name).read_text(encoding="utf-8")


def _work(context: SampleContext, sizing: Sizing) -> dict[str, Any]:
    """Between hosts, a multiple of the buffer pool is meant to differ. Between variants it would be another test."""
    work: dict[str, Any] = {}
    if sizing.kind.writes:
        work["durability"] = ", ".join(sizing.service.details["risks"]) or "full"
    resizes = any(name.startswith(SIZING_VARIABLES) for name in context.point.variant)
    if resizes and context.options.get("data_size", "").endswith("x"):
        work["rows"] = sizing.total_rows
    return work


def _servers(sizing: Sizing) -> hooks.Instances:
    return {"client": sizing.service.details["client"], "instances": [it["name"] for it in sizing.instances]}


def _load(context: SampleContext, sizing: Sizing, loader: Host, threads: list[int]) -> Load:
    options = context.options
    if not any(threads):
        return load.idle(forms.seconds(options["time"]))
    cpus = load.load_cpus(context, loader, sizing.service) if context.local else ()

    def commands(name: str, time: str, *more: str) -> list[Command]:
        return [
            Command(
                name + instance["name"].removeprefix(layout.NAME),
                [*_argv(context, sizing, instance, count, time), *more, "run"],
                cpus,
            )
            for instance, count in zip(sizing.instances, threads)
            if count and forms.seconds(time)
        ]

    own = options["script"] == "full_count"
    workload = script("sysbench_full_count.lua") if own else f'require("{options["script"]}")\n'
    return Load(
        commands=commands("sysbench", options["time"], "--report-interval=1", "--histogram=on"),
        warmup=commands("warmup", options["warmup"]),
        files={SCRIPT: f"{workload}\n{script('sysbench_report.lua')}"},
    )


def _argv(context: SampleContext, sizing: Sizing, instance: Mapping[str, Any], threads: int, time: str) -> list[str]:
    return [
        *(["prlimit", f"--nofile={threads + 64}:"] if threads > 900 else []),
        *("sysbench", f"./{SCRIPT}", f"--config-file={LOGIN}", "--db-driver=mysql"),
        *(f"--mysql-host={context.server.address}", f"--mysql-port={instance['port']}"),
        *(f"--mysql-user={layout.ACCOUNT}", f"--mysql-db={sizing.schema}"),
        *(f"--tables={sizing.tables}", f"--table-size={sizing.rows}", f"--rand-type={context.options['rand_type']}"),
        # By default the seed is the time, so clients that start together would ask for the same rows.
        f"--rand-seed={1 + secrets.randbelow(2**31 - 1)}",
        *(f"--threads={threads}", f"--time={forms.seconds(time):.0f}"),
    ]


SUITE = Sysbench()
