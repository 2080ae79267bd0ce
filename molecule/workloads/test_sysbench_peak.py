"""The search for a rate, on a script whose ceiling is known. MySQL 8.4 runs from a user's my.cnf, without clients."""

import json

import pytest

from testlab.system import ROOT

FILES = ROOT / "tests/fixtures/mysql"
THREADS, SLEEP = 8, 0.05
SLEEPER = f"""
function thread_init() con = sysbench.sql.driver():connect() end
function event() con:query("DO SLEEP({SLEEP})") end
"""
PEAK = {"rate": "peak", "p99_limit": "900ms", "threads": THREADS, "time": 3, "warmup": 0}
ORDERS = {"script": f"{FILES}/orders/orders.lua", "script_files": f"{FILES}/orders/cities.txt", "time": 1, "warmup": 1}


@pytest.fixture(scope="module")
def variables(lab, tmp_path_factory):
    lab.offer_mysql(["8.4"])
    script = tmp_path_factory.mktemp("scripts") / "sleeper.lua"
    script.write_text(SLEEPER)
    cases = {"sleeper": {"params": {"script": str(script)}}, "orders": {"params": ORDERS}}
    return {
        "mysql_series": "8.4",
        "mysql_config_file": f"{FILES}/production/my.cnf",
        "benchmark_cases": {"sysbench": cases},
        "benchmark_plan": [
            {"suite": "sysbench", "case": "sleeper", "params": PEAK},
            {"suite": "sysbench", "case": "orders"},
        ],
        "benchmark_repeats": 1,
        "benchmark_run_name": "slo",
    }


def test_the_peak_is_found_below_the_ceiling_and_no_pilot_fails(playbook, variables):
    result = playbook("site", variables, clients=False)

    assert result.rc == 0, result.output
    pilots, samples = (
        [json.loads(line) for line in (result.cwd / f"results/slo/{name}.jsonl").read_text().splitlines()]
        for name in ("pilots", "samples")
    )
    orders, sleeper = sorted(samples, key=lambda it: it["case"])
    assert [it["reason"] for it in (*pilots, orders) if it["status"] == "failed"] == []
    assert 0.4 * THREADS / SLEEP <= sleeper["peak"]["value"] <= 1.1 * THREADS / SLEEP
    assert (sleeper["primary"], sleeper["peak"]["reached"]) == ("transactions", True)
    assert "p99_limit" in {it["name"] for it in sleeper["checks"]}


def test_the_lab_can_be_locked_verified_and_torn_down(playbook, variables):
    for name in ("lock", "verify", "teardown"):
        result = playbook(name, variables, clients=False)
        assert result.rc == 0, result.output
