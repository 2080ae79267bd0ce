"""The share of a run that is spent outside measured windows: on the Docker lab, and at the suites' own lengths."""

from __future__ import annotations

import argparse
import json
from pathlib import Path
from statistics import fmean
from typing import Any

from bench.overhead import POOL, cost, lab_of
from plugins.plugin_utils.benchmark import catalogue
from plugins.plugin_utils.core import forms

# Each suite's case, its parameters for the window and the warm-up, and data small enough for the lab.
POINTS: dict[str, tuple[str, str, str, dict[str, Any]]] = {
    "fio": ("randread_4k", "runtime", "ramp_time", {"size": "16M"}),
    "wrk": ("keepalive", "duration", "warmup", {}),
    "sysbench": ("oltp_read_write", "time", "warmup", {"threads": 4, "tables": 1, "table_size": 10000}),
}
WINDOW = 2  # seconds
NAME = "windows"


def variables(repeats: int) -> dict[str, Any]:
    plan = [
        {"suite": suite, "case": case, "params": {**data, window: WINDOW, warmup: 0}}
        for suite, (case, window, warmup, data) in POINTS.items()
    ]
    return {**POOL, "mysql_buffer_pool": "256M", "benchmark_plan": plan, "benchmark_repeats": repeats}


def full_length(suite: str) -> tuple[float, float]:
    """The seconds of the window and of the warm-up, where a plan names neither."""
    case, window, warmup, _data = POINTS[suite]
    defaults = catalogue.cases(suite)[case]["params"]
    return forms.seconds(defaults[window]), forms.seconds(defaults[warmup])


def show(folder: Path, seconds: float) -> None:
    lines = (folder / "samples.jsonl").read_text(encoding="utf-8").splitlines()
    samples = [json.loads(line) for line in lines]
    outside = seconds - sum(sample["seconds"] for sample in samples)
    print(
        f"a run of {len(samples)} samples with windows of {WINDOW} s takes {seconds:.0f} s: {outside / seconds:.0%} "
        f"outside the windows, or {outside / len(samples):.1f} s a sample"
    )
    windows, warmups = map(sum, zip(*(full_length(sample["suite"]) for sample in samples)))
    whole = windows + warmups + outside
    print(
        f"at full length that comes to {whole / 60:.0f} min: {(warmups + outside) / whole:.0%} outside the windows, "
        f"{warmups / whole:.0%} in warm-ups and {outside / whole:.0%} in everything else"
    )
    raw = sum(path.stat().st_size for path in folder.glob("raw/**/*") if path.is_file())
    print(
        f"a sample on this lab is {fmean(map(len, lines)) / 1e3:.0f} kB in samples.jsonl "
        f"and {raw / len(samples) / 1e3:.0f} kB under raw/"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=10)
    planned = variables(parser.parse_args().repeats)
    with lab_of(servers=1, clients=1) as player:
        cost(player, "provision", planned)
        run = cost(player, "benchmark", {**planned, "benchmark_run_name": NAME})
        show(player.cwd / "results" / NAME, run.seconds)


if __name__ == "__main__":
    main()
