"""The search for a peak, on a server with a staged ceiling and with a client that is too weak."""

import json
import signal
import time

import pytest

from plugins.plugin_utils.results.model import USABLE
from plugins.plugin_utils.stats.precision import repeats_needed

# nginx delays its answers, so that it gives no more than RATE a second.
RATE = 400
CEILING = {
    "nginx_directives": {
        "http": [f"limit_req_zone $server_port zone=ceiling:1m rate={RATE}r/s;"],
        "server": ["limit_req zone=ceiling burst=100000;"],
    }
}
WRK = {"suite": "wrk", "case": "keepalive", "params": {"duration": 1, "warmup": 0, "connections": "peak"}}


def lines(file):
    return [json.loads(line) for line in file.read_text().split("\n")[:-1]] if file.exists() else []


@pytest.fixture(scope="module")
def weak_client(new_lab):
    return new_lab(limits={"load1": {"quota": "0.2"}})


def test_a_ceiling_on_the_server_is_found_and_kept_by_a_resumed_run(playbook):
    plan, folder = {**CEILING, "benchmark_plan": [WRK], "benchmark_repeats": 2}, playbook.cwd / "results/ceiling"
    running, deadline = playbook.start("site", {**plan, "benchmark_run_name": "ceiling"}), time.monotonic() + 600
    while not lines(folder / "samples.jsonl"):
        assert running.process.poll() is None and time.monotonic() < deadline, running.output
        time.sleep(0.1)
    running.send(signal.SIGKILL)
    running.wait()
    pilots = lines(folder / "pilots.jsonl")

    resumed = playbook("site", {**plan, "benchmark_resume": "ceiling"})

    assert resumed.rc == 0, resumed.output
    assert lines(folder / "pilots.jsonl") == pilots
    first, second = lines(folder / "samples.jsonl")
    assert first["peak"] == second["peak"]
    assert (first["params"]["connections"], first["peak"]["ended"]) == ("peak", "plateau")
    assert second["resolved"]["connections"] == first["peak"]["value"]
    assert first["peak"]["value"] in [it["pilot"]["value"] for it in pilots]
    assert max(it["operations"] for it in pilots) <= 1.1 * RATE


def test_a_client_that_gives_out_first_is_blamed(weak_client, playbook_on):
    playbook = playbook_on(weak_client)

    result = playbook("site", {"benchmark_plan": [WRK], "benchmark_repeats": 1, "benchmark_run_name": "weak"})

    assert result.rc == 0, result.output
    (sample,) = lines(playbook.cwd / "results/weak/samples.jsonl")
    assert sample["peak"]["ended"] == "client"
    assert "load1" in sample["peak"]["reason"]
    assert "add a client" in sample["peak"]["reason"].lower()


def test_a_budget_drops_the_last_stage_and_a_precision_the_spare_repeats(playbook):
    fixed = {**WRK, "params": {**WRK["params"], "connections": 8}}
    long = {**WRK, "params": {"duration": "1h"}, "stage": 2}
    plan = {"benchmark_plan": [fixed, long], "benchmark_budget": "1h", "benchmark_precision": "90%"}

    result = playbook("site", {**CEILING, **plan, "benchmark_run_name": "short"}, clients=False)

    assert result.rc == 0, result.output
    run = json.loads((playbook.cwd / "results/short/run.json").read_text())
    samples = lines(playbook.cwd / "results/short/samples.jsonl")
    needed = repeats_needed([it["operations"] for it in samples[:5] if it["status"] in USABLE], 0.9, 10)
    assert [it["repeat"] for it in samples] == list(range(1, needed + 1))
    assert needed < 10
    assert (run["state"], run["expected"], run["budget"]) == ("complete", needed, {"seconds": 3600, "last_stage": 1})
    assert ["benchmark_budget" in it["reason"] for it in run["skipped"]] == [True]
