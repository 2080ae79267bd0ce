import json

import pytest


def check(run, name):
    return next((it for it in run.sample()["checks"] if it["name"] == name), None)


@pytest.mark.parametrize(("factor", "status"), [(1, "passed"), (1.2, "suspect"), (400, "suspect")])
@pytest.mark.parametrize(("option", "each"), [("rate_iops", 1), ("rate", 4096)])
def test_a_rate_counts_for_each_job_and_direction(recording, point, option, each, factor, status):
    run = recording()
    reached = run.report["jobs"][0]["read"]["iops"] / 2
    run.point = point(run["case"], **run["params"], **{option: int(reached * each * factor)})
    assert check(run, "rate")["status"] == status
    assert check(run, "rate")["observed"] == pytest.approx(1 / factor, rel=0.05)


def test_the_rate_of_a_writer_in_the_background_is_checked_too(recording, point):
    run = recording("reads_beside_writes")
    assert (check(run, "rate")["status"], check(recording(), "rate")) == ("passed", None)
    run.point = point(run["case"], **{**run["params"], "background_rate": "100M"})
    assert '"background" reached' in check(run, "rate")["advice"]


def test_a_job_that_keeps_its_cpu_busy_is_its_own_limit(recording, point):
    run = recording("cached_reads")
    assert check(recording(), "tool_cpu")["status"] == "passed"
    assert (check(run, "tool_cpu")["status"], "Raise numjobs" in check(run, "tool_cpu")["advice"]) == ("suspect", True)
    run.point = point(run["case"], **run["params"], cpu_bound=True)
    assert check(run, "tool_cpu")["status"] == "unknown"


@pytest.mark.parametrize(
    ("user", "system", "params", "status", "advice"),
    [
        (90, 5, {"refill_buffers": True}, "suspect", "remove refill_buffers"),
        (10, 85, {}, "unknown", "the server is the limit"),
        (5, 42, {}, "passed", ""),
        (5, 42, {"cores": 1}, "suspect", "more CPUs"),
    ],
)
def test_two_jobs_on_two_cores_or_one(recording, point, user, system, params, status, advice):
    run = recording()
    report = run.report
    report["jobs"][0].update(usr_cpu=user, sys_cpu=system)
    run.fio["stdout"], run.point = json.dumps(report), point(run["case"], **run["params"], **params)
    assert check(run, "tool_cpu")["status"] == status
    assert advice in check(run, "tool_cpu")["advice"]
