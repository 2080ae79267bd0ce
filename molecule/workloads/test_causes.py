"""Five web servers, of which three are slowed down in known ways. A quota makes each one's CPU its limit."""

import json

import pytest

from tests.fixtures.report.pages import Page
from tests.fixtures.report.schemas import run_folder_violations
from tests.fixtures.upgrade import samples_in, succeeded

QUOTAS = {"sut1": "0.4", "sut2": "0.2", "sut3": "0.4", "sut4": "0.4", "sut5": "0.4"}
THROTTLED, LOGGING, LARGER_KEY, TWIN = "sut2", "sut3", "sut4", "sut5"
KEY = "/etc/ssl/rsa4096.pem"
HOSTS = {
    LOGGING: {"nginx_log_requests": True},
    LARGER_KEY: {"nginx_directives": {"server": [f"ssl_certificate {KEY}", f"ssl_certificate_key {KEY}"]}},
}
SHORT = {"duration": 3, "warmup": 0, "connections": 8, "threads": 1}
LAB = {
    "storage_pools": [{"name": "data", "layout": "directory", "mount": "/data"}],
    "nginx_profile": "tuned",
    "benchmark_flame_graphs": True,
    "benchmark_perf_events": "topdown",
}


@pytest.fixture(scope="module")
def measure(new_lab, playbook_on):
    lab = new_lab(servers=len(QUOTAS), limits={host: {"quota": quota} for host, quota in QUOTAS.items()})
    lab.run(f"openssl req -x509 -nodes -subj /CN=benchlab -newkey rsa:4096 -keyout {KEY} -out {KEY}", LARGER_KEY)

    def against_sut1(servers, case, params, **variables):
        plan = [{"suite": "wrk", "case": case, "params": {**SHORT, **params}}]
        variables = {**LAB, "benchmark_plan": plan, "benchmark_run_name": case, **variables}
        limit = ["--limit", ",".join(["sut1", *servers, "load1"])]
        done = playbook_on(lab)("site", variables, host_vars=HOSTS, args=limit)
        succeeded(done)
        return done.cwd / "results" / case

    return against_sut1


@pytest.fixture(scope="module")
def handshakes(measure):
    return measure([THROTTLED, LARGER_KEY, TWIN], "https_new_connection", {"certificate": "rsa"}, benchmark_repeats=7)


def why(run, server):
    comparisons = json.loads((run / "summary.json").read_text())["comparisons"]
    return next(it["why"] for it in comparisons if it["candidate_host"] == server)


def test_a_quota_is_fewer_busy_cpus(handshakes):
    found = why(handshakes, THROTTLED)
    assert (found["cause"], found["differences"]) == ("busy_cpus", ["limits.cpu_quota"]), found
    assert found["sentence"].startswith("sut2 is slower mainly because fewer CPUs were busy")


def test_a_larger_key_is_more_time_in_the_library(handshakes):
    found = why(handshakes, LARGER_KEY)
    assert found["cause"] in ("cpu_time_per_operation", "instructions_per_operation"), found
    assert (found["mode"], "nginx.directives" in found["differences"]) == ("user", True)
    assert "libcrypto" in found["functions"][0]["name"], found["functions"]


def test_identical_servers_get_factors_and_no_cause(handshakes):
    found = why(handshakes, TWIN)
    assert found["factors"][0]["name"] == "busy_cpus"
    assert (found["cause"], found["sentence"], found["functions"]) == (None, None, [])


def test_profiles_are_kept_apart_from_the_samples_and_drawn(handshakes):
    profiles = [json.loads(line) for line in (handshakes / "profiles.jsonl").read_text().splitlines()]
    assert (len(samples_in(handshakes)), len(profiles), run_folder_violations(handshakes)) == (28, 4, [])
    assert all("nginx;" in (handshakes / it["profile"]["stacks"]).read_text() for it in profiles)
    page = (handshakes / "report.html").read_text()
    assert page.count('class="flames"') == 3 * 3
    assert "fewer CPUs were busy" in Page(page).text


def test_the_access_log_is_more_time_for_each_request_with_its_system_call_on_top(measure):
    """The log costs only about an eighth, so it takes many repeats and a narrow margin to reach a verdict."""
    found = why(measure([LOGGING], "keepalive", {}, benchmark_repeats=25, report_margin="2%"), LOGGING)
    assert found["cause"] in ("cpu_time_per_operation", "instructions_per_operation"), found
    assert "nginx.log_requests" in found["differences"]
    assert found["functions"][0]["name"].endswith("write"), found["functions"]
