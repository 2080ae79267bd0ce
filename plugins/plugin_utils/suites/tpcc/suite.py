"""A workload derived from TPC-C, which go-tpc runs against the lab's MySQL."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, ClassVar

from ....module_utils.suites import tpcc as hooks
from ....module_utils.suites import tpcc_login as login
from ...contract import load
from ...contract.point import Point
from ...contract.suite import Call, Command, Cost, Load, Outcome, Preparation, Raw, SampleContext, Suite, Workload
from ...core import forms
from ...core.errors import DoesNotFit
from ...core.forms import Form
from ...core.host import Host
from . import costs, results
from .sizing import GoTpcProcess, Scale

LAUNCHER, PASSWORD = "launch.bash", "password"
WARMUP_OVERRUN = 1.0  # seconds, for its last transactions
LAST_TRANSACTION = 120  # seconds; a lock is waited for during 50
LONGEST_PILOT = {"time": 20, "warmup": 10}  # seconds
FIRST_DOUBLINGS = 2  # for which a search's first load leaves room
CONNECTING_SHARE = 0.25  # of the time, at most


class Tpcc(Suite):
    PARAMS: ClassVar[Mapping[str, Form[Any]]] = {
        "warehouses": load.count_or_multiple,
        "threads": load.count_or_multiple,
        "time": load.whole_seconds(2),
        "warmup": load.whole_seconds(0),
    }
    LOAD_PARAMS = ("threads",)
    METRICS = results.metric_units()
    TOOLS = ("go-tpc",)
    SERVER_TOOLS = ("go-tpc",)
    FROM_CLIENTS = True
    SERVICE = "mysql"
    MODULE = "benchlab.poc.measure_tpcc"
    CAVEAT = (
        "The tpcc workload is derived from TPC-C, and its results are not comparable with audited TPC-C results. "
        "Its latencies are those of New-Order, unless they name another transaction."
    )

    def seconds(self, point: Point) -> float:
        return forms.seconds(point.options["time"]) + forms.seconds(point.options["warmup"])

    def fit(self, context: SampleContext) -> list[Point]:
        scale = Scale.of(context)
        if context.point.variant.get("mysql_instances") == "per_node" and len(scale.instances) == 1:
            raise DoesNotFit("MySQL's CPUs lie on one NUMA node, so per_node would measure the same as single.")
        scale.check(self.seconds(context.point))
        if scale.start_seconds > CONNECTING_SHARE * forms.seconds(context.options["time"]):
            raise DoesNotFit(
                f"{scale.threads} threads take about {scale.start_seconds:.1f} s to connect, too much of a sample of "
                f"{context.options['time']}. Raise time, or use fewer threads."
            )
        return [context.point]

    def costs(self, context: SampleContext) -> list[Cost]:
        scale = Scale.of(context)
        waiting = _warmup_seconds(scale) - forms.seconds(context.options["warmup"])
        return [*costs.costs(scale, self.seconds(context.point)), Cost("connecting", waiting)]

    def first_load(self, context: SampleContext, parameter: str) -> int:
        """A thread for each CPU."""
        scale = Scale.of(replace(context, point=context.point.with_values({parameter: 1})))
        threads = len(scale.service.cpus)
        while threads > 1 and any(scale.overruns(threads << FIRST_DOUBLINGS)):
            threads -= 1
        return max(threads, len(scale.instances))

    def pilot(self, point: Point) -> Point:
        longer = {name: most for name, most in LONGEST_PILOT.items() if forms.seconds(point.options[name]) > most}
        return replace(point, options={**point.options, **{name: f"{most}s" for name, most in longer.items()}})

    def preparation(self, context: SampleContext) -> Preparation | None:
        return Preparation(Call.of(hooks.prepare, _request(context)), every_time=True)

    def workload(self, context: SampleContext) -> Workload:
        scale, seconds = Scale.of(context), forms.seconds(context.options["time"])
        dealt, servers = scale.processes, hooks.servers(_request(context))
        delay = min(scale.start_seconds, CONNECTING_SHARE * seconds)
        return Workload(
            loads={it.name: _load(scale, it, dealt[it.name]) for it in context.loaders},
            seconds=seconds - delay,
            delay=delay,
            warmup=_warmup_seconds(scale),
            deadline=_deadline(context),
            cpus=scale.service.cpus,
            gauge=Call.of(hooks.gauge, hooks.OrderRequest(**servers, counters=results.COUNTERS, schema=scale.schema)),
            secrets={PASSWORD: login.PASSWORD_FILE},
            resolved={
                "warehouses": scale.warehouses,
                "threads": max(process.threads for own in dealt.values() for process in own),
                "total_threads": scale.threads,
                "instances": len(scale.instances),
            },
            work={"seconds": seconds, "durability": ", ".join(scale.service.details["risks"]) or "full"},
        )

    def parse(self, context: SampleContext, workload: Workload, raw: Raw) -> Outcome:
        return results.outcome(Scale.of(context), raw)

    def settling(self, context: SampleContext) -> Call | None:
        return Call.of(hooks.settle, _request(context))

    def cleanup(self, context: SampleContext) -> Call | None:
        return Call.of(hooks.cleanup, hooks.servers(_request(context)))


def _warmup_seconds(scale: Scale) -> float:
    """Closing the statements is as slow as preparing them."""
    warmup = forms.seconds(scale.context.options["warmup"])
    return warmup and warmup + WARMUP_OVERRUN + scale.start_seconds


def _deadline(context: SampleContext) -> float:
    return max(forms.seconds(context.options[it]) for it in ("time", "warmup")) + LAST_TRANSACTION


def _request(context: SampleContext) -> hooks.WarehouseRequest:
    scale, server = Scale.of(context), context.server
    return {
        "client": scale.service.details["client"],
        "instances": [
            {
                "name": it["name"],
                "datadir": it["datadir"],
                "port": it["port"],
                "buffer_pool": it["variables"]["innodb_buffer_pool_size"],
            }
            for it in scale.instances
        ],
        "warehouses": scale.each,
        "sessions": scale.sessions,
        "address": server.address,
        "hosts": [server.address] if context.local else sorted(set(server.clients.values())),
    }


def _load(scale: Scale, loader: Host, own: list[GoTpcProcess]) -> Load:
    context = scale.context
    if not own:
        return load.idle(forms.seconds(context.options["time"]))
    cpus = load.load_cpus(context, loader, scale.service) if context.local else ()

    def commands(name: str, option: str) -> list[Command]:
        seconds = forms.seconds(context.options[option])
        return [Command(name + it.suffix, _argv(scale, it, seconds), cpus, it.threads) for it in own if seconds]

    return Load(
        commands=commands("go-tpc", "time"),
        warmup=commands("warmup", "warmup"),
        before=Call.of(hooks.version, {}),
        files={LAUNCHER: Path(__file__).with_name(LAUNCHER).read_text(encoding="utf-8")},
    )


def _argv(scale: Scale, process: GoTpcProcess, seconds: float) -> list[str]:
    """Without --ignore-error a thread would end at its first deadlock, and without --silence a dead server flood."""
    return [
        *("bash", LAUNCHER, "go-tpc", "tpcc", "run", f"--host={scale.context.server.address}"),
        *(f"--port={process.port}", f"--user={login.ACCOUNT}", f"--db={scale.schema}"),
        *(f"--warehouses={scale.each}", f"--threads={process.threads}", f"--time={seconds:.0f}s"),
        *("--ignore-error", "--silence", "--output=json", "--interval=1s"),
        f"--max-measure-latency={_deadline(scale.context):.0f}s",
    ]


SUITE = Tpcc()
