"""Load at a fixed rate from two clients: a steady server, a frozen one, one with a ceiling, and answers of 404."""

import json
import signal

import pytest

CEILING = 100  # requests a second, of those with the header X-Ceiling
LAB = {
    "storage_pools": [{"name": "data", "layout": "directory", "mount": "/data"}],
    "nginx_file_cache": False,
    "nginx_directives": {
        "http": [f"limit_req_zone $http_x_ceiling zone=ceiling:1m rate={CEILING}r/s;"],
        "server": [
            "limit_req zone=ceiling burst=100000;",
            "location = /order { if ($http_x_token !~ ^c0ffee) { return 403; } "
            "if ($content_length != 8) { return 400; } return 201; }",
        ],
    },
    "benchmark_repeats": 1,
    "benchmark_run_name": "rate",
}
OWN, FROZEN, CLOSED_LOOP, TOO_HIGH, BECOMES_404 = range(5)
ORDER = {"path": "/order", "method": "POST", "body": {"n": 1}, "headers": {"X-Token": "c0ffee-and-cake"}, "status": 201}
PLAN = [
    ("http", "fixed_rate", {"rate": 301, "duration": 2, "warmup": 1, "protocol": "https", **ORDER}),
    ("http", "fixed_rate", {"rate": 400, "duration": 10, "warmup": 0, "p99_limit": "50ms"}),
    ("wrk", "keepalive", {"connections": 4, "duration": 10, "warmup": 0}),
    ("http", "fixed_rate", {"rate": 3 * CEILING, "duration": 2, "warmup": 0, "timeout": 1, "headers": "X-Ceiling: 1"}),
    ("http", "fixed_rate", {"rate": 102, "duration": 4, "warmup": 0}),
]


def flagged(sample):
    return {it["name"]: it["status"] for it in sample["checks"] if it["status"] in ("suspect", "invalid")}


def value(sample, metric):
    return sample["metrics"][metric]["value"]


@pytest.fixture(scope="module")
def folder(new_lab, playbook_on):
    lab = new_lab(clients=2)
    plan = [{"suite": suite, "case": case, "params": it, "stage": n} for n, (suite, case, it) in enumerate(PLAN, 1)]
    running = playbook_on(lab).start("site", {**LAB, "benchmark_plan": plan})

    def once_running(pattern, command, clients=("load1",)):
        watch = f"for glance in $(seq 25); do pgrep -f '{pattern}' && break; sleep 0.2; done"
        for client in clients:
            while not lab.run(watch, client).stdout:
                assert running.process.poll() is None, running.output
        lab.run(command)

    freeze = "sleep 1; pkill -STOP -x nginx; sleep 1; pkill -CONT -x nginx"
    try:
        once_running("^vegeta .*-rate=200 ", freeze, ("load1", "load2"))
        once_running("^wrk .*--script", freeze)
        once_running("^vegeta .*-rate=51 ", "rm /data/benchlab/nginx/www/small/1024")
        running.wait()
    finally:
        running.send(signal.SIGKILL)
    assert (running.cwd / "results/rate/report.html").exists(), running.output
    return running.cwd / "results/rate"


@pytest.fixture(scope="module")
def samples(folder):
    return [json.loads(line) for line in (folder / "samples.jsonl").read_text().splitlines()]


def test_two_clients_share_the_rate_and_nginx_counts_the_same(samples):
    sample = samples[OWN]

    assert [it["rate"] for it in sample["resolved"]["by_client"].values()] == [151, 150]
    assert (sample["details"]["due"], sample["details"]["unanswered"]) == (602, 0)
    assert sample["details"]["statuses"].keys() == {"201"}
    assert sample["details"]["statuses"]["201"] == pytest.approx(sample["details"]["server_requests"], abs=5)
    assert (sample["primary"], sample["tool"]) == ("latency_p99", {"name": "vegeta", "version": "12.13.0"})
    assert not flagged(sample).keys() & {"error_answers", "server_count", "socket_errors", "timeouts"}


def test_a_secret_header_reaches_no_result(folder):
    holding = [it.name for it in folder.rglob("*") if it.is_file() and b"and-cake" in it.read_bytes()]

    assert holding == []


def test_one_frozen_second_in_ten_is_in_p95_where_the_closed_loop_hides_it(samples):
    # The slowest twentieth of the requests are those that fell due in the first half of the frozen second.
    assert value(samples[FROZEN], "latency_p95") > 0.45
    assert flagged(samples[FROZEN])["p99_limit"] == "suspect"
    assert value(samples[CLOSED_LOOP], "latency_max") > 0.9
    assert value(samples[CLOSED_LOOP], "latency_p95") < 0.2


def test_a_rate_that_is_not_kept_up_is_said_and_its_tail_is_not_made_up(samples):
    sample = samples[TOO_HIGH]

    assert flagged(sample).keys() >= {"offered_rate", "timeouts"}
    assert value(sample, "requests") <= 1.1 * CEILING or "clients_on_time" in flagged(sample)
    assert value(sample, "latency_p99") is None


def test_404_is_never_a_result(samples):
    assert (samples[BECOMES_404]["status"], flagged(samples[BECOMES_404])["error_answers"]) == ("invalid", "invalid")
    assert "answered 404" in samples[BECOMES_404]["reason"]
