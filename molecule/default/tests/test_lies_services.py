"""wrk exits with 0 through all of these: a client or an nginx out of CPU, answers of 404, and a killed nginx."""

import json
import signal
import time

import pytest

NGINX = {
    "storage_pools": [{"name": "data", "layout": "directory", "mount": "/data"}],
    "nginx_file_cache": False,
    "benchmark_repeats": 1,
}
HONEST, STARVED, SLOW_TLS, BECOMES_404, ALWAYS_404, KILLED = 7, 10, 11, 12, 14, 16  # each sample's connections
STARVATION = 3000  # microseconds of each 100 ms: less than even a busy machine has to spare


def entry(connections, case="keepalive", **params):
    params = {"duration": 3, "warmup": 0, "connections": connections, "body": "1k", **params}
    return {"suite": "wrk", "case": case, "params": params, "stage": connections}


def stored(running):
    path = running.cwd / "results/lies/samples.jsonl"
    whole_lines = path.read_text().split("\n")[:-1] if path.exists() else []
    return {it["params"]["connections"]: it for it in map(json.loads, whole_lines)}


def flagged(sample):
    return {it["name"]: it["status"] for it in sample["checks"] if it["status"] in ("suspect", "invalid")}


@pytest.fixture(scope="module")
def samples(new_lab, playbook_on):
    lab = new_lab()

    def await_wrk(connections):
        lab.run(f"until pgrep -f '^wrk .*connections={connections} '; do sleep 0.05; done", "load1", timeout=600)

    def await_the_end_of_the_window():
        measuring = "pgrep -f '^wrk .*--script'"
        start = f"for glance in $(seq 100); do {measuring} && break; sleep 0.2; done"
        lab.run(f"{start}; while {measuring}; do sleep 0.2; done", "load1", timeout=600)

    def allow(host, microseconds):
        lab.docker("update", f"--cpu-quota={microseconds}", lab.container(host))

    plan = [
        entry(HONEST),
        entry(STARVED, warmup=3),
        entry(SLOW_TLS, "https_new_connection", warmup=3, threads=1),
        entry(BECOMES_404),
        entry(ALWAYS_404),
        entry(KILLED, body="memory"),
    ]
    running = playbook_on(lab).start("site", {**NGINX, "benchmark_plan": plan, "benchmark_run_name": "lies"})
    try:
        await_wrk(STARVED)
        allow("load1", STARVATION)
        while STARVED not in stored(running) and running.process.poll() is None:
            time.sleep(0.1)
        allow("load1", -1)
        await_wrk(SLOW_TLS)
        allow("sut1", STARVATION)
        await_the_end_of_the_window()
        allow("sut1", -1)
        await_wrk(BECOMES_404)
        lab.run("rm /data/benchlab/nginx/www/small/1024")
        await_wrk(KILLED)
        lab.run("systemctl kill --signal=KILL benchlab-nginx")
        running.wait()
    finally:
        running.send(signal.SIGKILL)
    assert len(stored(running)) == len(plan), running.output
    return stored(running)


def test_a_saturated_client_is_named_as_the_limit(samples):
    assert flagged(samples[STARVED])["generator_cpu"] == "suspect"
    assert samples[STARVED]["limit"]["resource"] == "client"


def test_a_client_that_polls_for_a_slow_servers_handshakes_is_not_blamed(samples):
    assert samples[SLOW_TLS]["details"]["polling"]["load1"] > 0.1
    assert "generator_cpu" not in flagged(samples[SLOW_TLS])
    assert samples[SLOW_TLS]["limit"]["resource"] != "client"


def test_the_honest_twin_has_evidence_from_both_sides_and_is_not_flagged(samples):
    # A machine that is busy with other tests may start a client late and is a neighbour. Saying so is right.
    assert flagged(samples[HONEST]).keys() <= {"clients_on_time", "neighbours"}
    assert all(samples[HONEST]["telemetry"][host]["net.eth0.sent"]["values"] for host in ("sut1", "load1"))
    assert samples[HONEST]["resolved"]["by_client"]["load1"]["connections"] == HONEST
    assert samples[HONEST]["counters"]["context-switches"]["value"] > 0


def test_404_is_never_a_result(samples):
    assert (samples[BECOMES_404]["status"], flagged(samples[BECOMES_404])["error_answers"]) == ("invalid", "invalid")
    assert samples[ALWAYS_404]["status"] == "failed"
    assert "404" in samples[ALWAYS_404]["reason"]


def test_a_server_killed_mid_run_is_never_a_result(samples):
    assert samples[KILLED]["status"] == "failed"
    assert "nginx" in samples[KILLED]["reason"]
