"""How close the estimate at the start of a run comes, on the Docker lab and on the guest."""

from __future__ import annotations

import json
import sys
import tempfile
from datetime import datetime
from pathlib import Path

from testlab import engine
from testlab.docker import DockerLab
from testlab.guest import Guest
from testlab.play import Player

EXPERIMENTS = {"docker": (None, "nginx_sendfile", "vendor_poc"), "vm": (None, "vendor_poc")}  # None: the lab's own plan


def compare(player: Player, lab: str, experiment: str | None) -> None:
    name, quick = experiment or "demo", {"benchmark_length": "quick", "benchmark_repeats": 2}
    chosen = {"benchmark_experiment": experiment, **quick} if experiment else {}
    result = player("site", demo=True, extra_vars={**chosen, "benchmark_run_name": name})
    if result.rc:
        raise SystemExit(result.output)
    run = json.loads((player.cwd / "results" / name / "run.json").read_text())
    began, ended = (datetime.fromisoformat(run[key]) for key in ("started", "ended"))
    expected, taken = run["estimate"]["seconds"], (ended - began).total_seconds()
    print(f"{lab}, {name}: {expected} s expected, {taken:.0f} s taken ({expected / taken - 1:+.0%})", flush=True)


def main() -> None:
    for kind in sys.argv[1:] or EXPERIMENTS:
        lab = Guest() if kind == "vm" else DockerLab("bench-estimate")
        try:
            with tempfile.TemporaryDirectory() as cwd:
                player = Player(lab.up(), Path(cwd), mitogen=kind == "vm")
                for experiment in EXPERIMENTS[kind]:
                    compare(player, kind, experiment)
        finally:
            lab.down()
            engine.stop_if_idle()


if __name__ == "__main__":
    main()
