import json
from pathlib import Path

import pytest

from plugins.plugin_utils.suites.fio import output

FAILED_JOB = Path(__file__).parents[2] / "fixtures/fio/failed_job.stdout"


def test_an_honest_sample_is_valid_and_in_base_units(recording):
    run = recording()
    sample, job = run.sample(), run.report["jobs"][0]
    figures = {name: metric["value"] for name, metric in sample["metrics"].items()}
    assert (sample["status"], sample["primary"], sample["tool"]) == (
        "valid",
        "iops",
        {"name": "fio", "version": "3.33"},
    )
    assert figures["iops"] == pytest.approx(job["read"]["iops"] + job["write"]["iops"])
    assert figures["bandwidth"] == pytest.approx(figures["iops"] * 4096, rel=1e-3)
    assert figures["read_iops"] / figures["iops"] == pytest.approx(0.7, abs=0.01)
    assert figures["iops"] * figures["latency_mean"] == pytest.approx(2 * 4, rel=0.05)
    assert figures["operations_per_core"] == pytest.approx(figures["iops"] / figures["busy_cpus"])
    series = sample["series"]["iops"]["values"]
    assert (len(series), sum(series) / 4) == (4, pytest.approx(figures["iops"], rel=0.02))
    assert sample["metrics"]["cycles_per_operation"]["value"] is None
    assert "not supported" in sample["metrics"]["cycles_per_operation"]["reason"]


@pytest.mark.parametrize("share", output.PERCENTILES.values())
def test_percentiles_from_the_histogram_are_fios_own(recording, share):
    reads = recording().report["jobs"][0]["read"]
    assert output.Flow([reads]).percentile(share).value * 1e9 == pytest.approx(
        reads["lat_ns"]["percentile"][f"{share * 100:.6f}"]
    )


def test_percentiles_are_merged_and_unknown_when_too_few_were_timed():
    flow = output.Flow([{"lat_ns": {"bins": {"1000": 980}}}, {"lat_ns": {"bins": {"9000000": 20}}}])
    assert [flow.percentile(share).value for share in (0.5, 0.99, 0.9999)] == [1e-6, 9e-3, None]
    assert "10,000" in flow.percentile(0.9999).reason


def test_background_jobs_are_reported_apart(recording):
    run = recording("reads_beside_writes")
    sample = run.sample()
    assert sample["metrics"]["iops"]["value"] == run.report["jobs"][0]["read"]["iops"]
    assert sample["metrics"]["background_bandwidth"]["value"] == pytest.approx(20 * 2**20, rel=0.05)
    assert (sample["status"], sample["primary"]) == ("valid", "latency_p99")
    assert sample["series"]["background_iops"]["values"] == [20, 20, 20]


def test_cached_reads_are_invalid(recording):
    assert recording("cached_reads").flagged() == {"cache": "invalid", "tool_cpu": "suspect"}


def test_a_sync_engine_at_depth_64_is_invalid(recording):
    assert recording("sync_engine_at_depth_64").flagged() == {"queue_depth": "invalid", "littles_law": "suspect"}


def test_buffered_libaio_is_synchronous_whatever_fio_counts(recording, point):
    run = recording()
    run.point = point(run["case"], **run["params"], buffered=True)
    run["prepared"]["engines"][0].update(
        wanted={"ioengine": "auto", "direct": False}, used={"ioengine": "libaio", "direct": False}
    )
    assert run.flagged() == {"queue_depth": "invalid"}


@pytest.mark.parametrize(
    ("layout", "moved", "flagged"),
    [
        ("lvm_striped", {"a": 0.5, "b": 0.5}, {}),
        ("lvm_linear", {"a": 1.0, "b": 0.0}, {"member_share": "suspect"}),
        ("single", {"a": 0.7}, {"cache": "suspect"}),
        ("single", {"a": 0.1}, {"cache": "invalid"}),  # a cache beneath the filesystem
    ],
)
def test_the_drives_own_counts_are_held_against_fios(recording, layout, moved, flagged):
    run = recording()
    run.on_drives(layout, **moved)
    assert run.flagged() == flagged
    assert sum(run.sample()["details"]["member_share"].values()) == pytest.approx(1)


def test_a_pool_that_went_away_during_the_sample_is_invalid(recording):
    run = recording()
    run.on_drives("single", a=1)
    run["answer"]["gauge"]["after"]["moved"] = {"vda": {"read": 1, "write": 1}}
    assert run.flagged() == {"target": "invalid"}


@pytest.mark.parametrize(
    ("factor", "flagged", "limit"), [(0.5, {"link_ceiling": "invalid"}, "link"), (1.1, {}, "link"), (3, {}, None)]
)
def test_a_rate_is_held_against_the_pcie_link(recording, factor, flagged, limit):
    run = recording()
    run.load["before"]["links"] = {"a": run.report["jobs"][0]["read"]["bw_bytes"] * factor}
    assert (run.flagged(), run.sample()["limit"]["resource"]) == (flagged, limit)


@pytest.mark.parametrize(
    ("found", "flagged"),
    [({"unwritten": 0.25}, {"filled": "invalid"}), ({"zeroing_inodes": True}, {"inode_tables": "suspect"})],
)
def test_what_was_found_just_before_the_start(recording, found, flagged):
    run = recording()
    run.load["before"].update(found)
    assert run.flagged() == flagged


@pytest.mark.parametrize(("drives", "status"), [(["a", "b"], "invalid"), (["c", "d"], "suspect")])
def test_an_array_that_syncs_during_the_window(recording, drives, status):
    run = recording()
    run.on_drives("raid1", a=1, b=1)
    run["answer"]["window"]["telemetry"]["arrays"] = {"md127": {"action": "resync", "drives": drives}}
    assert run.flagged() == {"array_sync": status}


def test_a_fallback_is_recorded_and_casts_doubt_only_on_a_named_engine(recording, point):
    run = recording()
    engine = run["prepared"]["engines"][0]
    engine.update(used={"ioengine": "libaio", "direct": True}, reasons=["io_uring: Operation not permitted"])
    assert (run.flagged(), run.sample()["work"]["engine"]) == ({}, "libaio")
    run.point, engine["wanted"]["ioengine"] = point(run["case"], **run["params"], ioengine="io_uring"), "io_uring"
    assert run.flagged() == {"engine": "suspect"}
    assert "Operation not permitted" in run.sample()["reason"]


def test_a_steady_state_that_never_came_is_suspect(recording):
    run = recording()
    run["prepared"]["steady_state"] = {"reached": False, "rounds": [1.0] * 25, "range": 0.4, "slope": 0.3}
    assert run.flagged() == {"steady_state": "suspect"}


def test_a_second_missing_from_the_logs_is_a_stall(recording):
    run = recording()
    for name, log in run.load["files"].items():
        lines = log.splitlines()
        run.load["files"][name] = "\n".join(it for it in lines if not 1100 < int(it.partition(",")[0]) < 2100)
    assert run.flagged() == {"stalls": "suspect"}


def test_a_stall_at_the_end_is_not_filled_in():
    assert output.per_second(["500, 10, 0, 0, 0\n1000, 10, 0, 0, 0"], 3) == [10, 0, 0]
    assert output.per_second(["500, 10, 0, 0, 0"], 1) == [10]


def test_a_job_error_fails_the_sample_whatever_the_exit_code(recording):
    run = recording()
    run.fio["stdout"] = FAILED_JOB.read_text()
    assert (run.sample()["status"], run.sample()["metrics"]) == ("failed", {})
    assert "error 22" in run.sample()["reason"]


@pytest.mark.parametrize(
    ("change", "reason"), [({"runtime": 900}, "was ended after 0.9 of 4 s"), ({"io_bytes": 0}, "finished no I/O")]
)
def test_a_run_cut_short_or_without_work_fails(recording, change, reason):
    run = recording()
    report = run.report
    for way in ("read", "write"):
        report["jobs"][0][way].update(change)
    run.fio["stdout"] = json.dumps(report)
    assert run.sample()["status"] == "failed"
    assert reason in run.sample()["reason"]


def test_a_run_that_a_signal_ended_fails(recording):
    run = recording()
    run.fio["stdout"] = "\nfio: terminating on signal 15\n" + run.fio["stdout"]
    assert (run.sample()["status"], "by a signal" in run.sample()["reason"]) == ("failed", True)


@pytest.mark.parametrize(("count", "flagged"), [(0, {}), (3, {"io_errors": "suspect"})])
def test_errors_that_a_job_carried_on_after_are_said(recording, count, flagged):
    run = recording()
    report = run.report
    report["jobs"][0]["total_err"] = count
    run.fio["stdout"] = json.dumps(report)
    assert run.flagged() == flagged


def test_a_truncated_report_fails(recording):
    run = recording()
    run.fio["stdout"] = run.fio["stdout"][:5000]
    assert run.sample()["reason"] == "fio printed no complete report."
