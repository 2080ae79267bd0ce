"""What the collection's instruments cost the tool: fio, wrk and sysbench through it, against the same commands bare."""

from __future__ import annotations

import argparse
import json
import re
import shlex
import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from plugins.module_utils.mysql.layout import PASSWORD_FILE
from plugins.module_utils.suites.fio_command import report
from plugins.plugin_utils.contract.load import result
from plugins.plugin_utils.stats.robust import estimate
from plugins.plugin_utils.suites.sysbench.own_script import LOGIN
from testlab import engine
from testlab.docker import DockerLab
from testlab.play import Player
from testlab.system import ROOT

GOAL = 0.02
FIO_FILE, FIO_SIZE = "/data/benchlab/fio/foreground.fio-data", "256M"
FILL = f"fio --name=fill --filename={FIO_FILE} --size={FIO_SIZE} --rw=write --bs=128k --direct=1 --refill_buffers"
SCOPES = {False: "on whole CPUs, as on a server", True: "a cgroup's share, as in a container"}
SCRATCH, CODE = "/run/bare", "/srv/bench"
LENGTH = re.compile(r"^(--(?:runtime|duration|time)=)\d+\D*$")  # each tool takes a bare number as seconds


def variables(seconds: int) -> dict[str, Any]:
    plan = {
        ("fio", "randread_4k"): {"runtime": seconds, "ramp_time": 0, "size": FIO_SIZE},
        ("wrk", "keepalive"): {"duration": seconds, "warmup": 0},
        ("sysbench", "oltp_point_select"): {
            "time": seconds,
            "warmup": 0,
            "threads": 4,
            "tables": 2,
            "table_size": 20000,
        },
    }
    return {
        "storage_pools": [{"name": "data", "layout": "directory", "mount": "/data"}],
        "mysql_buffer_pool": "256M",
        "benchmark_repeats": 1,
        "benchmark_plan": [{"suite": suite, "case": case, "params": params} for (suite, case), params in plan.items()],
    }


@dataclass(frozen=True)
class Measured:
    """One sample, and the folder of its run."""

    sample: dict[str, Any]
    folder: Path

    def raw(self, host: str) -> dict[str, str]:
        paths = (self.folder / path for path in self.sample["raw"])
        return {path.name: path.read_text() for path in paths if path.parent.name == host}

    @property
    def rate(self) -> float:
        return float(self.sample["metrics"][self.sample["primary"]]["value"])

    @cached_property
    def window(self) -> Any:
        return json.loads(self.raw("sut1")["record.json"])["window"]

    @property
    def sampler_share(self) -> float:
        return float(self.window["telemetry"]["cpu_seconds"] / self.window["seconds"])


def through_collection(player: Player, playbook: str, name: str, seconds: int) -> dict[str, Measured]:
    done = player(playbook, {**variables(seconds), "benchmark_run_name": name})
    if done.rc:
        raise SystemExit(done.output)
    folder = done.cwd / "results" / name
    return {
        it["suite"]: Measured(it, folder) for it in map(json.loads, (folder / "samples.jsonl").read_text().splitlines())
    }


@contextmanager
def bare_command(player: Player, measured: Measured) -> Iterator[Callable[[int], str]]:
    """Runs the sample's own command for so many seconds over SSH, with no instrument and no Ansible."""
    lab, suite, (command,) = player.lab, measured.sample["suite"], measured.sample["commands"]
    host = command["host"]
    files = {name: text for name, text in measured.raw(host).items() if name.endswith(".lua")}
    if suite == "sysbench":
        files[LOGIN] = lab.run(f"cat {PASSWORD_FILE}").stdout
    lab.run(f"mkdir -p -m 700 {SCRATCH}", host)
    for name, text in files.items():
        lab.run(f"cat > {SCRATCH}/{name}", host, stdin=text)
    if suite == "fio":
        lab.run(FILL)

    def run(seconds: int) -> str:
        argv = [LENGTH.sub(rf"\g<1>{seconds}", word) for word in command["argv"]]
        return lab.run(f"cd {SCRATCH} && {shlex.join(argv)}", host, timeout=seconds + 60).stdout

    yield run
    lab.run(f"rm -f {FIO_FILE}")


def bare(player: Player, measured: Measured, seconds: int) -> float:
    with bare_command(player, measured) as run:
        return rate_of(measured.sample["suite"], run(seconds))


def switched(player: Player, measured: Measured, seconds: int, cgroup: bool) -> list[float]:
    """Ratios from switching perf on and off under one long bare run, faster than the machine's speed wanders."""
    lab, perf = player.lab, measured.window["perf"]
    options = json.dumps({"events": perf["events"], "spare": [], "cpus": perf["cpus"], "cgroup": cgroup})
    script = shlex.join(["python3", "-m", "bench._switching", measured.sample["suite"], options, str(seconds)])
    with bare_command(player, measured) as run, ThreadPoolExecutor() as pool:
        load = pool.submit(run, seconds + 5)
        ratios = lab.run(f"sleep 2; cd {CODE} && {script}", timeout=seconds + 60).stdout.split()
        load.result()
    return list(map(float, ratios))


def rate_of(suite: str, output: str) -> float:
    if suite == "fio":
        return float((report(output) or {})["jobs"][0]["read"]["iops"])
    found = result(suite, output)
    return float(
        found["requests"] / found["duration"] * 1e6 if suite == "wrk" else found["events"] / found["time_total"]
    )


def conclusion(ratios: list[float]) -> str:
    found = estimate(ratios)
    if found.interval is None:
        return f"{found.centre:.3f}: one pair gives no interval"
    low, high = found.interval
    if low >= 1 - GOAL and high <= 1 + GOAL:
        verdict = f"within {GOAL:.0%}"
    elif high < 1 - GOAL or low > 1 + GOAL:
        verdict = f"NOT within {GOAL:.0%}"
    else:
        verdict = f"this machine's noise cannot resolve {GOAL:.0%}"
    return f"{found.centre:.3f} ({low:.3f} to {high:.3f}): {verdict}"


def show(title: str, ratios: dict[str, list[float]]) -> None:
    print(f"{title}, with its 95% interval:")
    for suite, found in sorted(ratios.items()):
        print(f"  {suite:9}{len(found):4} pairs  {conclusion(found)}")


@contextmanager
def own_lab() -> Iterator[Player]:
    lab = DockerLab("bench-tools")
    try:
        lab.up().run(f"mkdir -p {CODE}")
        for folder in ("bench", "plugins"):  # for _switching.py
            lab.docker("cp", ROOT / folder, f"{lab.container('sut1')}:{CODE}")
        with tempfile.TemporaryDirectory() as cwd:
            yield Player(lab, Path(cwd))
    finally:
        lab.down()
        engine.stop_if_idle()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pairs", type=int, default=10)
    parser.add_argument("--seconds", type=int, default=5, help="of each run")
    parser.add_argument("--switching", type=int, default=120, help="seconds of switching perf under each tool")
    options = parser.parse_args()
    ratios: dict[str, list[float]] = defaultdict(list)
    costs: list[float] = []
    with own_lab() as player:
        latest = through_collection(player, "site", "warm-up", options.seconds)
        for pair in range(options.pairs):  # bare first, then bare last, so that drift cancels
            alone = {} if pair % 2 else {suite: bare(player, it, options.seconds) for suite, it in latest.items()}
            latest = through_collection(player, "benchmark", f"pair-{pair}", options.seconds)
            alone = alone or {suite: bare(player, it, options.seconds) for suite, it in latest.items()}
            for suite, measured in latest.items():
                ratios[suite].append(measured.rate / alone[suite])
                costs.append(measured.sampler_share)
        close_up = {
            cgroup: {suite: switched(player, it, options.switching, cgroup) for suite, it in latest.items()}
            for cgroup in SCOPES
        }
    show(f"Throughput through the collection / bare, in runs of {options.seconds} s", ratios)
    for cgroup, scope in SCOPES.items():
        show(f"The rate of work with perf / without, under one run, counting {scope}", close_up[cgroup])
    print(
        f"The sampler used {sum(costs) / len(costs):.2%} of a core, and at most {max(costs):.2%}. The goal is under 1%."
    )


if __name__ == "__main__":
    main()
