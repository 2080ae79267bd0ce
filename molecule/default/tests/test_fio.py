"""Real fio and perf in a container, through the playbooks: the honest samples beside those that lie."""

import json

import pytest

POOLS = [{"name": "data", "layout": "directory", "mount": "/data"}]
JOB_FILE = """
[global]
ioengine=libaio
direct=1
size=8m
[reads]
rw=randread
numjobs=2
iodepth=4
[background]
rw=write
filename=log
rate=2m
[mixed]
stonewall
rw=randrw
rwmixread=80
rwmixwrite=20
bssplit=4k/50:64k/50
"""
VERIFYING = """
[global]
filename=/srv/theirs/keep
size=${AMOUNT}
bs=64k
direct=1
verify=crc32c
[write]
rw=randwrite
[check]
stonewall
rw=randread
"""
PASTED = """sudo fio -name=t -rw=write -bs=4k -size=1M -numjobs=10 --loops 2 \\
  --directory=/srv/theirs --gtod_reduce=1 --write_lat_log=/srv/theirs/log --output=/srv/theirs/keep | tee out"""


# These may be true of a starved container, or of one whose drive is a cache of its host.
BUSY_MACHINE = {"quiet_before", "neighbours", "littles_law", "stalls", "tool_cpu"}


def doubts(sample):
    """The checks that object, other than those which a busy machine gives cause to."""
    assert sample["status"] in ("valid", "suspect"), sample["reason"]
    return {name for name, check in sample["checks"].items() if check["status"] == "suspect"} - BUSY_MACHINE


def entry(case, **params):
    return {"suite": "fio", "case": case, "params": {"runtime": 1, "ramp_time": 0, "size": "32M", **params}}


@pytest.fixture(scope="module")
def run(playbook, lab):
    (playbook.cwd / "own.fio").write_text(JOB_FILE)
    (playbook.cwd / "verifying.fio").write_text(VERIFYING)
    plan = [
        entry("randrw_4k", runtime=2, ramp_time="500ms", numjobs=2, cores="all"),
        entry("randread_4k_ceiling", hipri=True),
        entry("randread_4k", ioengine="psync", iodepth=64),
        entry("randread_4k", ioengine="libaio", iodepth=64),
        entry("read_128k", ioengine="psync", buffered=True, invalidate=False, size="1M"),
        entry("read_128k", ioengine="psync", buffered=True),
        entry("randwrite_4k", precondition=True, steady_state=True, round_time="100ms", size="8M"),
        entry("job_file", job_file="own.fio", rwmixread=10),
        entry("commit_4k"),
        entry("randread_4k", rate_iops=5_000_000),
        entry("read_latency", numjobs=1100, size="512M"),
        {"suite": "fio", "case": "command_line", "params": {"command_line": PASTED}},
        {"suite": "fio", "case": "job_file", "params": {"job_file": "verifying.fio", "AMOUNT": "2m"}},
    ]
    lab.run("mkdir -p /data /srv/theirs && echo theirs > /srv/theirs/keep")
    variables = {"storage_pools": POOLS, "benchmark_plan": plan, "benchmark_repeats": 1, "benchmark_run_name": "fio"}
    recorded = {"benchmark_perf_events": "default,no_such_event", "benchmark_thread_states": True}
    result = playbook("site", {**variables, **recorded}, clients=False)
    assert result.rc == 0, result.output
    assert "/srv/theirs/keep is mapped to /data/benchlab/fio/keep.fio-data" in result.output
    return result.cwd / "results/fio"


@pytest.fixture(scope="module")
def sample(run):
    samples = [json.loads(line) for line in (run / "samples.jsonl").read_text().splitlines()]

    def find(case, **params):
        (found,) = (it for it in samples if it["case"] == case and params.items() <= it["params"].items())
        assert found["status"] != "failed", found["reason"]
        return {**found, "checks": {check["name"]: check for check in found["checks"]}}

    return find


def test_an_honest_sample_has_its_figures_and_evidence(sample, run):
    found = sample("randrw_4k")
    assert not doubts(found)
    figures = {name: metric["value"] for name, metric in found["metrics"].items()}
    assert figures["bandwidth"] == pytest.approx(figures["iops"] * 4096, rel=0.01)
    assert figures["latency_p50"] <= figures["latency_p99"] <= figures["latency_max"] * 1.02
    assert figures["operations_per_core"] > 0
    assert len(found["series"]["iops"]["values"]) == 2
    assert found["telemetry"]["sut1"]["cpu_busy"]["values"]
    assert "fio" in {row["name"] for row in found["telemetry"]["sut1"]["thread_states"]}
    assert found["limit"]["evidence"]
    assert {"fio.command", "fio.stdout", "perf.txt"} <= {(run / path).name for path in found["raw"]}


def test_an_event_that_perf_refuses_costs_neither_the_others_nor_the_sample(sample):
    counters = sample("randrw_4k")["counters"]
    assert counters["context-switches"]["value"] > 0
    assert counters["no_such_event"]["value"] is None
    assert "no_such_event" in counters["no_such_event"]["reason"]
    assert all((it["value"] is None) == bool(it["reason"]) for it in counters.values())


def test_a_fallback_is_recorded(sample):
    found = sample("randread_4k_ceiling")
    assert (found["status"], found["checks"]["engine"]["status"]) == ("suspect", "suspect")
    assert "no polling queues" in found["reason"]
    assert "hipri" not in found["work"]["engine"] + " ".join(found["commands"][0]["argv"])


@pytest.mark.parametrize(
    ("case", "check", "lie", "twin"),
    [
        ("randread_4k", "queue_depth", {"ioengine": "psync"}, {"ioengine": "libaio"}),
        ("read_128k", "cache", {"size": "1M"}, {"size": "32M"}),
    ],
)
def test_the_lie_is_caught_and_its_twin_is_not(sample, case, check, lie, twin):
    assert (sample(case, **lie)["status"], sample(case, **lie)["checks"][check]["status"]) == ("invalid", "invalid")
    assert not doubts(sample(case, **twin))


def test_conditioning_is_stored_with_its_verdict(sample):
    found = sample("randwrite_4k")
    steady = found["details"]["steady_state"]
    assert list(found["details"]["preconditioned"].values()) == [2 * 8 * 2**20]
    assert len(steady["rounds"]) in (range(5, 26) if steady["reached"] else [25])
    assert found["checks"]["steady_state"]["status"] == ("passed" if steady["reached"] else "suspect")


def test_each_stage_of_a_job_file_is_a_point(sample):
    reads, mixed = sample("job_file", section="reads"), sample("job_file", section="mixed")
    assert not doubts(reads) | doubts(mixed)
    assert reads["metrics"]["background_bandwidth"]["value"] <= 2.2 * 2**20
    assert "write_iops" in mixed["metrics"].keys() - reads["metrics"].keys()


def test_a_pasted_command_does_the_io_that_it_says(sample):
    found = sample("command_line")
    assert found["status"] in ("valid", "suspect"), found["reason"]
    assert found["details"]["moved"]["write"] == {"total_ios": 10 * 2 * 256, "io_bytes": 10 * 2 * 2**20}
    figures = {name: metric["value"] for name, metric in found["metrics"].items()}
    assert figures["iops"] * figures["duration"] == pytest.approx(10 * 2 * 256)
    assert figures["latency_p99"] > 0
    assert found["work"]["method"] == 3


def test_data_is_verified_in_its_own_stage_and_in_a_later_one(sample):
    written, checked = sample("job_file", section="write"), sample("job_file", section="check")
    assert "verify_iops" in written["metrics"].keys() - checked["metrics"].keys()
    assert [checked["details"]["moved"][way]["total_ios"] for way in ("read", "write")] == [32, 0]
    assert {written["status"], checked["status"]} <= {"valid", "suspect"}


def test_what_the_jobs_name_is_left_alone(run, host):
    assert host.file("/srv/theirs").listdir() == ["keep"]
    assert host.file("/srv/theirs/keep").content_string == "theirs\n"


def test_an_override_beats_the_job_files_other_spelling(sample):
    figures = {name: it["value"] for name, it in sample("job_file", section="mixed")["metrics"].items()}
    assert figures["read_iops"] < figures["write_iops"]


def test_a_commit_takes_its_write_and_its_flush(sample):
    found = sample("commit_4k")
    assert found["metrics"]["latency_mean"]["value"] > found["metrics"]["flush_latency_mean"]["value"] > 0
    assert (found["checks"]["littles_law"]["status"], found["work"]["method"]) == ("passed", 2)


def test_a_missed_rate_is_said(sample):
    assert "rate" in doubts(sample("randread_4k", rate_iops=5_000_000))


def test_more_jobs_than_the_soft_limit_on_files_share_out_the_working_set(sample):
    found = sample("read_latency")
    argv = found["commands"][0]["argv"]
    assert (found["resolved"]["threads"], len({it for it in argv if it.startswith("--filename=")})) == (1100, 2)
    assert (found["checks"]["filled"]["status"], found["checks"]["cache"]["status"]) == ("passed", "passed")


def test_nothing_is_left_on_the_pool(run, host):
    assert not host.file("/data/benchlab/fio").exists


def test_a_profile_names_a_tool_that_started_ahead_of_the_window(playbook):
    plan = [entry("randread_4k", ramp_time=1, cores=1)]
    variables = {"benchmark_repeats": 1, "benchmark_run_name": "profiled", "benchmark_flame_graphs": True}
    result = playbook("site", {"storage_pools": POOLS, "benchmark_plan": plan, **variables}, clients=False)
    assert result.rc == 0, result.output

    folder = result.cwd / "results/profiled"
    profile = json.loads((folder / "profiles.jsonl").read_text())
    stacks = (folder / profile["profile"]["stacks"]).read_text()
    assert "fio;[fio]" in stacks, stacks
    assert profile["commands"][0]["argv"][0] == "taskset"
