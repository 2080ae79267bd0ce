"""The preparation on a target, with a model of drives and a clock in place of fio."""

from pathlib import Path
from types import SimpleNamespace

import pytest

from plugins.module_utils.measure import processes
from plugins.module_utils.suites import fio, fio_fill, fio_place, fio_run
from plugins.module_utils.suites.fio_run import Runner

FIXTURES = Path(__file__).parents[2] / "fixtures/fio"
GIB = 2**30
SETUP = {"ioengine": "psync", "direct": True}


class ModelPool:
    """Ten drives beneath a filesystem, which write `rate` bytes a second together."""

    def __init__(self):
        self.now, self.rate, self.strides, self.rounds, self.blank, self.calls = 0.0, 15e9, [], 0, False, []

    def run(self, jobs, _deadline):
        if jobs[0]["name"].startswith("fill"):
            self.strides.append(jobs)
            self.now, self.blank = self.now + 0.4 + sum(job["size"] for job in jobs) / self.rate, False
        self.rounds += "runtime" in jobs[0]
        return [{"jobname": "foreground", "read": {"iops": 100}, "write": {"iops": 0}}]

    @property
    def written(self):
        return sum(job["size"] for jobs in self.strides for job in jobs)

    def prepare(self, size, precondition=False, steady_state=None, trims=False):
        request = {"place": {"name": "data"}, "needs": {f"{index}.fio-data": size // 16 for index in range(16)}}
        request.update(wait=False, setups=[SETUP], precondition=precondition, steady_state=steady_state, trims=trims)
        while True:
            began, answer = self.now, fio.prepare(request)
            self.calls.append(self.now - began)
            if "progress" not in answer:
                return answer


@pytest.fixture
def pool(monkeypatch, tmp_path):
    model, located = ModelPool(), {"directory": "/data", "devices": {}, "drives": list("abcdefghij")}
    for module in (processes, fio):
        monkeypatch.setattr(module, "RUN_DIR", tmp_path)
    for module in (fio, fio_fill):
        monkeypatch.setattr(module, "time", SimpleNamespace(monotonic=lambda: model.now))
    monkeypatch.setattr(fio_place, "locate", lambda *_arguments: located)
    monkeypatch.setattr(fio_fill, "allocate", lambda *_arguments: None)
    monkeypatch.setattr(fio_fill, "unwritten_share", lambda *_arguments: model.blank)
    monkeypatch.setattr(Runner, "run", model.run)
    return model


def test_terabytes_are_filled_by_many_jobs_in_a_few_long_calls(pool):
    pool.prepare(30 * 1024 * GIB)
    assert pool.written == 30 * 1024 * GIB
    assert len(pool.calls) <= 8
    assert max(pool.calls) < 400
    assert min(map(len, pool.strides)) >= 20
    ends = {}
    for job in (job for jobs in pool.strides for job in jobs):
        assert job["offset"] == ends.get(job["filename"][0], 0)
        ends[job["filename"][0]] = job["offset"] + job["size"]


def test_after_a_sample_that_trims_everything_is_filled_again(pool):
    for trims in (False, True, False, False):
        pool.prepare(16 * GIB, trims=trims)
    assert pool.written == 2 * 16 * GIB


def test_slow_drives_get_short_strides(pool):
    pool.rate = 5e7
    pool.prepare(100 * GIB)
    assert max(pool.calls) < 600


def test_preconditioning_is_paid_once_for_the_same_data(pool):
    pool.prepare(GIB)
    assert sum(pool.prepare(GIB, precondition=True)["written"].values()) == pool.written == 2 * GIB
    pool.prepare(GIB // 2)
    pool.prepare(GIB, precondition=True)
    assert pool.written == 2 * GIB
    pool.prepare(2 * GIB, precondition=True)
    assert pool.written == 4 * GIB


def test_a_rebuilt_pool_is_preconditioned_anew(pool):
    pool.prepare(GIB, precondition=True)
    pool.blank = True
    pool.prepare(GIB, precondition=True)
    assert pool.written == 4 * GIB


def test_a_steady_state_is_reached_once_and_confirmed_before_each_later_sample(pool):
    rounds = {"jobs": [{"name": "foreground", **SETUP}], "seconds": 60}
    assert (pool.prepare(GIB, steady_state=rounds)["steady_state"]["reached"], pool.rounds) == (True, 5)
    pool.prepare(GIB)
    assert (pool.prepare(GIB, steady_state=rounds)["steady_state"]["reached"], pool.rounds) == (True, 6)


@pytest.mark.parametrize(
    ("wanted", "uring", "libaio", "used"),
    [
        ("auto", "io_uring", "libaio", "libaio"),
        ("auto", "libaio", "libaio", "io_uring"),
        ("auto", "io_uring", "io_uring", "io_uring"),  # a kernel that does not count reads
        ("io_uring", "io_uring", "libaio", "io_uring"),
    ],
)
def test_auto_avoids_an_io_uring_that_hands_its_reads_to_workers(monkeypatch, tmp_path, wanted, uring, libaio, used):
    """The listings are real, from overlayfs: there io_uring's reads are a worker's, and libaio's the job's own."""

    def run(_runner, jobs, _deadline):
        assert jobs[0]["exec_postrun"] == fio_run.LIST_THREADS
        listing = FIXTURES / f"threads_{uring if jobs[0]['ioengine'] == 'io_uring' else libaio}.txt"
        (tmp_path / "probe.postrun.txt").write_text(listing.read_text())

    monkeypatch.setattr(Runner, "run", run)
    found = Runner({"drives": ["a"]}, tmp_path, 0).engine({"ioengine": wanted, "direct": True}, "a")
    assert (found["used"]["ioengine"], "worker" in "".join(found["reasons"])) == (used, used == "libaio")
