"""On the reports of real runs of 2 s with fdatasync=1: with psync, and with libaio at depth 4."""

import json
from pathlib import Path

import pytest

from plugins.plugin_utils.suites.fio import output

FIXTURES = Path(__file__).parents[2] / "fixtures/fio"


@pytest.fixture
def commits(recording, point):
    def make(name, engine, **params):
        run = recording()
        run.point = point("commit_4k", runtime=2, size="16M", ioengine=engine, **params)
        setup = {"ioengine": engine, "direct": True}
        run["prepared"]["engines"] = [{"wanted": setup, "used": setup, "reasons": []}]
        run.fio["stdout"] = (FIXTURES / name).read_text()
        return run

    return make


def test_a_commits_latency_is_its_write_and_its_flush(commits):
    run = commits("commits.stdout", "psync")
    sample, job = run.sample(), run.report["jobs"][0]
    figures = {name: metric["value"] for name, metric in sample["metrics"].items()}
    write, flush = job["write"]["lat_ns"], job["sync"]["lat_ns"]
    assert figures["latency_mean"] * 1e9 == pytest.approx(write["mean"] + flush["mean"], rel=0.01)
    assert figures["latency_mean"] * figures["iops"] == pytest.approx(1, rel=0.05)
    assert figures["flush_latency_mean"] * 1e9 == pytest.approx(flush["mean"])
    assert figures["flush_latency_p50"] * 1e9 == pytest.approx(flush["percentile"]["50.000000"], rel=0.02)
    assert figures["flushes"] == pytest.approx(figures["iops"], rel=0.01)
    assert figures["flush_latency_p50"] < figures["latency_p50"] < figures["latency_max"]
    assert [it["status"] for it in sample["checks"] if it["name"] == "littles_law"] == ["passed"]


def test_a_flush_for_every_tenth_write_lengthens_a_tenth_of_them():
    write = {"total_ios": 1000, "iops": 1000, "runtime": 1000, "lat_ns": {"N": 1000, "mean": 50, "bins": {"50": 1000}}}
    job = {"write": write, "sync": {"lat_ns": {"N": 100, "mean": 900, "bins": {"900": 100}}}}
    flow = output.Flow.of([job], ["write"])
    assert [flow.percentile(share).value * 1e9 for share in (0.5, 0.9, 0.95)] == pytest.approx([50, 50, 950])
    assert flow.mean_latency * 1e9 == pytest.approx(140)


def test_flushes_that_fio_mistimed_give_no_latency(commits):
    run = commits("commits_with_libaio.stdout", "libaio", iodepth=4)
    metrics = run.sample()["metrics"]
    claimed = output.Flow.of(run.report["jobs"])
    assert claimed.total("iops") * claimed.mean_latency > 1.5 * 4
    assert {it["value"] for name, it in metrics.items() if "latency" in name} == {None}
    assert "psync" in metrics["latency_p99"]["reason"]
    assert metrics["iops"]["value"] == json.loads(run.fio["stdout"])["jobs"][0]["write"]["iops"]


def test_work_without_flushes_has_no_figures_for_them(recording):
    assert not [name for name in recording().sample()["metrics"] if name.startswith("flush")]
