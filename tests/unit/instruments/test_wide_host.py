"""The sampler on a synthetic /proc of 512 CPUs and 24 drives, and among thousands of threads."""

import json
import os
import resource
import shutil
from contextlib import closing

import pytest

from plugins.module_utils.instruments import tasks, threads, ticks
from plugins.module_utils.instruments.perf import Perf
from plugins.module_utils.instruments.telemetry import Telemetry
from plugins.module_utils.system.probe import Probe
from plugins.plugin_utils.checks.activity import Activity
from tests.fixtures.files import synthetic_tree
from tests.fixtures.wide_proc import FIRST_KERNEL_PID, SOFTIRQS, WideProc, task_stat

SECONDS = 20
MEASURED = tuple(range(100, 356))


@pytest.fixture(scope="module")
def recorded(tmp_path_factory):
    """The activity as it is stored, and with every CPU of every reading."""
    root = tmp_path_factory.mktemp("wide")
    host, whole = WideProc(root, cpus=512, drives=24), []
    host.softirqs = [2**32 // 512 - 5500] * len(SOFTIRQS)  # their sums wrap in the sixth second
    telemetry = Telemetry({"container": False, "unit": None, "quiet": None, "cpus": MEASURED}, root, host.probe)
    for second in range(SECONDS + 1):
        host.pass_a_second()
        telemetry.read(second)
        whole.append(ticks.parse_tick(ticks.read_counters(host.probe, second), SOFTIRQS))
    record = json.loads(json.dumps(telemetry.result()))
    return Activity(record, MEASURED, False), Activity({**record, "ticks": whole}, MEASURED, False)


def test_condensing_changes_no_figure(recorded):
    stored, whole = recorded
    assert stored.series() == whole.series()
    assert stored.busy_cpus() == whole.busy_cpus() == pytest.approx(0.7 * len(MEASURED), rel=0.01)
    assert (stored.busiest_cpu(), stored.busiest_drive()) == ((1.0, 511), (1.0, "nvme23n1"))


def test_the_series_follow_the_busiest_and_total_the_drives(recorded):
    series = {name: it["values"] for name, it in recorded[0].series().items()}
    assert series["core.511.busy"] == series["disk.nvme23n1.busy"] == [1.0] * SECONDS
    assert all(24 * 500_000 <= reads <= 24 * 600_000 for reads in series["drives.reads"])
    assert series["softirq.net_rx"] == [512 * 1000] * SECONDS
    assert len(series) < 60


def test_a_second_adds_a_few_kilobytes(recorded):
    assert len(json.dumps(recorded[0].record["ticks"][1])) < 3000


def test_the_softirqs_of_this_machine_have_their_names():
    def by_cpu():
        rows = (line.split() for line in Probe().read("/proc/softirqs").splitlines()[1:])
        return {row[0].rstrip(":"): sum(map(int, row[1:])) for row in rows}

    before, texts, after = by_cpu(), ticks.read_counters(Probe(), 0), by_cpu()
    found = ticks.parse_tick(texts, ticks.softirq_names(Probe()))["softirqs"]
    assert found.keys() == before.keys()
    assert all((found[name] - before[name]) % 2**32 <= after[name] - before[name] for name in before)


@pytest.fixture
def files_read(monkeypatch):
    paths, read = [], tasks.read_short
    monkeypatch.setattr(tasks, "read_short", lambda probe, path: (paths.append(path), read(probe, path))[1])
    return paths


def test_kernel_threads_are_read_once_unless_their_id_is_used_again(tmp_path, files_read):
    processes = tasks.Processes(WideProc(tmp_path, cpus=2, drives=0, kernel_threads=50).probe)
    files_read.clear()
    assert (processes.of_users(), files_read) == ({}, [])
    (tmp_path / f"proc/{FIRST_KERNEL_PID}").rename(tmp_path / "ended")
    synthetic_tree(tmp_path, {f"proc/{FIRST_KERNEL_PID}/stat": task_stat(FIRST_KERNEL_PID, "backup")})
    assert [task.name for task in processes.of_users().values()] == ["backup"]


def server_threads(root, states):
    pid, files = os.getpid() + 1, {"proc/loadavg": f"0.00 0.00 0.00 1/{len(states)} 9"}
    files[f"proc/{pid}/stat"] = task_stat(pid, "mysqld", parent=os.getpid())
    files.update({f"proc/{pid}/task/{n}/stat": task_stat(n, "connection", it) for n, it in enumerate(states)})
    return synthetic_tree(root, files)


def states_seen(sampler):
    return {row["state"]: row["threads"] for row in sampler.result()["rows"]}


def test_a_reading_draws_from_many_threads_and_stands_for_all(tmp_path, files_read):
    sampler = threads.Threads({"unit": None}, tmp_path, server_threads(tmp_path, "R" * 500 + "S" * 1500))
    for _reading in range(100):
        files_read.clear()
        sampler.read()
        assert len(files_read) < 3 * threads.DRAWN
    assert states_seen(sampler) == pytest.approx({"R": 500, "S": 1500}, abs=60)  # seven standard errors


def test_threads_that_start_inside_the_window_are_found_at_once(tmp_path, monkeypatch):
    monkeypatch.setattr(threads, "LISTING_SHARE", 1e-12)
    sampler = threads.Threads({"unit": None}, tmp_path, server_threads(tmp_path, "S" * 2))
    sampler.read()
    server_threads(tmp_path, "S" * 2 + "D" * 40)
    sampler.read()
    assert states_seen(sampler) == {"S": 2, "D": 20}


@pytest.mark.skipif(not shutil.which("perf") or os.geteuid() != 0, reason="needs perf, and root to count whole CPUs")
def test_perf_counts_with_more_events_than_it_may_open_files(tmp_path):
    """512 CPUs by nine events are past the usual soft limit too."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    limit = max(map(int, Probe().names("/proc/self/fd"))) + 20
    options = {"events": ["page-faults"] * 2 * limit, "cpus": [min(os.sched_getaffinity(0))], "cgroup": False}
    resource.setrlimit(resource.RLIMIT_NOFILE, (limit, hard))
    try:
        perf = Perf({**options, "spare": []}, tmp_path)
    finally:
        resource.setrlimit(resource.RLIMIT_NOFILE, (soft, hard))
    with closing(perf):
        perf.start()
        perf.stop()
        record = perf.result()
    if record["refused"]:
        pytest.skip(f"perf may not count here: {record['refused']}")
    assert record["output"].count(";page-faults;") == 2 * limit
