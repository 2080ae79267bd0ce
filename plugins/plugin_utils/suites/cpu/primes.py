"""sysbench's prime number test."""

from __future__ import annotations

import re

from ....module_utils.system.cpulist import format_cpus
from ...checks.throughput import steadiness
from ...contract.suite import Command, Load, Metric, Outcome, Raw, SampleContext, Workload
from ...core.errors import LabError
from ..native import programs


def workload(context: SampleContext, cpus: tuple[int, ...]) -> Workload:
    seconds, limit = programs.window(context.point), context.options["max_prime"]
    options = [f"--threads={len(cpus)}", f"--time={seconds:.0f}", f"--cpu-max-prime={limit}", "--report-interval=1"]
    return Workload(
        {context.server.name: Load([Command("primes", ["sysbench", "cpu", *options, "run"], cpus, len(cpus))])},
        seconds=seconds,
        deadline=seconds + programs.GRACE,
        cpus=cpus,
        resolved={"cpus": format_cpus(cpus), "threads": len(cpus)},
        work={"engine": "sysbench", "seconds": seconds, "max_prime": limit},
    )


def parse(context: SampleContext, work: Workload, raw: Raw) -> Outcome:
    text = programs.output(context, raw)
    events, seconds = (re.search(rf"total {name}: +([\d.]+)", text) for name in ("number of events", "time"))
    if not events or not seconds or not float(events[1]):
        raise LabError("sysbench reported no finished event. Its output is kept under raw/.")
    rate = float(events[1]) / float(seconds[1])
    series = [float(value) for value in re.findall(r"^\[ \d+s \].* eps: ([\d.]+)", text, re.MULTILINE)]
    version = re.match(r"sysbench (\S+)", text)
    used = raw.loads[context.server.name]["commands"]["primes"]["cpu_seconds"]
    return Outcome(
        "events",
        {"events": Metric(rate, "1/s", "higher")},
        tool={"name": "sysbench", "version": version[1] if version else None},
        checks=[programs.cpu_share(min(1.0, used / float(seconds[1]) / len(work.cpus))), *steadiness(series)],
        series={"events": {"unit": "1/s", "values": series}},
        operations=rate,
    )
