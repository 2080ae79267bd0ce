"""A finished run gets more points and repeats. The tests on `lab` are steps of one story, and run in this order."""

import json
import time

import pytest

from tests.fixtures.report.schemas import run_folder_violations
from tests.fixtures.upgrade import RELEASES, released, samples_in, succeeded

POOLS = [{"name": name, "layout": "directory", "mount": f"/{name}"} for name in ("data", "logs")]
PRIMES = {"suite": "cpu", "case": "primes", "params": {"duration": 1}}
FIO = {"suite": "fio", "case": "randread_4k", "params": {"runtime": 1, "ramp_time": 0, "size": "16M"}}
WRK = {"suite": "wrk", "case": "keepalive", "params": {"duration": 1, "warmup": 0}}


@pytest.fixture(scope="module")
def lab(new_lab):
    return new_lab()


def asking(plan, repeats, **more):
    return {"storage_pools": POOLS, "benchmark_plan": plan, "benchmark_repeats": repeats, **more}


def said(result):
    return " ".join(result.output.split())


def kept(folder):
    return {
        path: path.read_bytes() for part in ("raw", "hosts") for path in (folder / part).rglob("*.*") if path.is_file()
    }


def summary_of(folder):
    info = json.loads((folder / "run.json").read_text())
    added = [(it["samples_before"], it["points_added"], it["repeats_added"]) for it in info["extensions"]]
    return info["state"], info["expected"], added


@pytest.mark.parametrize("commit", RELEASES)
def test_a_run_of_an_earlier_release_is_extended(commit, playbook):
    folder = playbook.cwd / "results" / commit
    succeeded(released(playbook, commit)("site", asking([FIO], 1, benchmark_run_name=commit)))
    lines, files = (folder / "samples.jsonl").read_bytes(), kept(folder)

    moved = playbook("benchmark", asking([FIO], 2, benchmark_extend=commit, storage_pools=POOLS[::-1]))
    succeeded(playbook("site", asking([FIO], 2, benchmark_extend=commit)))

    assert "the parameters or files of a point changed" in said(moved), moved.output
    assert (folder / "samples.jsonl").read_bytes().startswith(lines)
    assert files.items() <= kept(folder).items()
    assert summary_of(folder) == ("complete", 2, [(1, 0, 1)])


def test_an_extension_with_another_suite_is_killed_and_resumed(playbook):
    folder, deadline = playbook.cwd / "results/monday", time.monotonic() + 900
    succeeded(playbook("site", asking([PRIMES, FIO], 1, benchmark_run_name="monday")))
    lines, wider = (folder / "samples.jsonl").read_bytes(), asking([PRIMES, WRK], 2)

    running = playbook.start("site", {**wider, "benchmark_extend": "monday"})
    while len(samples_in(folder)) < 3:
        assert running.process.poll() is None and time.monotonic() < deadline, running.output
        time.sleep(0.05)
    running.kill()
    assert "To add to run monday: 3 samples on 1 server" in said(running.wait())
    again = playbook("validate", {**wider, "benchmark_extend": "monday"})
    succeeded(playbook("site", {**wider, "benchmark_resume": "monday"}))

    assert again.rc != 0
    assert "-e benchmark_resume=monday in place of benchmark_extend" in said(again)
    assert (folder / "samples.jsonl").read_bytes().startswith(lines)
    measured = sorted((it["suite"], it["repeat"]) for it in samples_in(folder))
    assert measured == [("cpu", 1), ("cpu", 2), ("fio", 1), ("wrk", 1), ("wrk", 2)]
    assert summary_of(folder) == ("complete", 5, [(2, 1, 1)])
    assert run_folder_violations(folder) == []


@pytest.mark.parametrize(
    ("name", "variables", "words"),
    [
        ("validate", asking([PRIMES, FIO], 1), 'There is nothing to add to run "monday"'),
        ("site", asking([WRK], 3, nginx_sendfile=False), "sut1: the settings changed since it began: nginx"),
    ],
)
def test_a_refusal_leaves_the_run_as_it_was(playbook, name, variables, words):
    record = playbook.cwd / "results/monday/run.json"
    before = record.read_bytes()

    refused = playbook(name, {**variables, "benchmark_extend": "monday"})

    assert refused.rc != 0
    assert words in said(refused), refused.output
    assert record.read_bytes() == before
