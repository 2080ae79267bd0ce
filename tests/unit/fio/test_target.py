import os
import shutil

import pytest

from plugins.module_utils.measure import processes
from plugins.module_utils.suites import fio, fio_fill, fio_place, fio_steady
from plugins.module_utils.suites.fio_run import FioError, Runner
from plugins.module_utils.system.errors import SampleError
from plugins.module_utils.system.probe import Probe

MIB = 2**20


@pytest.mark.parametrize(
    ("rounds", "reached"),
    [
        ([100, 100, 100, 100], False),
        ([500, 300, 100, 101, 99, 100, 100], True),
        ([100, 89, 111, 89, 100], False),  # level, but wider than 20%
        ([108, 104, 100, 96, 92], False),  # within 20%, but falling by 16%
        ([104, 102, 100, 98, 96], True),
        ([0, 0, 0, 0, 0], False),
    ],
)
def test_steady_state_takes_both_parts_of_the_rule(rounds, reached):
    assert fio_steady.convergence(rounds)["reached"] is reached


@pytest.mark.parametrize(
    ("rounds", "earlier", "wanted"),
    [
        ([], 0, True),
        ([100] * 5, 0, False),
        ([2**n for n in range(24)], 0, True),
        ([2**n for n in range(25)], 0, False),
        ([100] * 5, 5, True),  # each later sample has one round
        ([100] * 6, 5, False),
        ([100] * 5 + [300], 5, True),  # which shows that the state was lost
        ([2**n for n in range(26)], 25, False),  # and is the only one where no steady state came
    ],
)
def test_rounds_go_on_until_steady_and_end_after_25(rounds, earlier, wanted):
    assert fio_steady.wants_a_round(rounds, earlier) is wanted


def test_blocks_never_written_are_seen(tmp_path):
    fio_fill.allocate(tmp_path, {"a.fio-data": 2 * MIB})
    path = tmp_path / "a.fio-data"
    with path.open("r+b") as file:
        file.write(os.urandom(MIB))
    assert [fio_fill.unwritten_share(path, size) for size in (MIB, 2 * MIB)] == [0, 0.5]


def test_too_little_space_costs_nobody_else_a_file(tmp_path):
    for name in ("notes.txt", "earlier.fio-data"):
        (tmp_path / name).write_text("x")
    with pytest.raises(SampleError, match="MiB free"):
        fio_fill.allocate(tmp_path, {"a.fio-data": shutil.disk_usage(tmp_path).total})
    assert [path.name for path in tmp_path.iterdir()] == ["notes.txt"]


def test_a_link_is_never_followed_out_of_the_pool(tmp_path):
    (tmp_path / "theirs").mkdir()
    (tmp_path / "theirs/kept.fio-data").write_text("x")
    (tmp_path / "fio").symlink_to("theirs")
    (tmp_path / "a.fio-data").symlink_to("theirs/kept.fio-data")
    with pytest.raises(SampleError, match="through a link"):
        fio_place.locate(Probe(), {"name": "data", "directory": str(tmp_path / "fio"), "drives": []})
    with pytest.raises(OSError, match="symbolic links"):
        fio_fill.allocate(tmp_path, {"a.fio-data": MIB})
    assert (fio_fill.own_files(tmp_path / "fio"), (tmp_path / "theirs/kept.fio-data").read_text()) == ([], "x")


def test_a_directory_that_is_not_on_the_pools_drives_is_refused(tmp_path):
    with pytest.raises(SampleError, match='not on the drives of pool "data"'):
        fio_place.locate(Probe(), {"name": "data", "directory": str(tmp_path / "fio"), "drives": ["nvme99n1"]})


@pytest.mark.parametrize(
    ("refused", "used", "reasons"),
    [
        ((), {"ioengine": "io_uring", "fixedbufs": True}, ["hipri"]),
        (("fixedbufs",), {"ioengine": "io_uring"}, ["hipri", "fixedbufs"]),
        (("io_uring",), {"ioengine": "libaio"}, ["hipri", "io_uring"]),
        (("io_uring", "libaio"), {"ioengine": "psync"}, ["hipri", "io_uring", "libaio"]),
    ],
)
def test_the_probe_steps_down_and_says_why(monkeypatch, tmp_path, refused, used, reasons):
    def run(_runner, jobs, _deadline):
        if {*jobs[0], jobs[0]["ioengine"]} & set(refused):
            raise FioError("not permitted")

    monkeypatch.setattr(Runner, "run", run)
    wanted = {"ioengine": "io_uring", "direct": True, "hipri": True, "fixedbufs": True}
    found = Runner({"drives": []}, tmp_path, 0).engine(wanted, "a")
    assert found["used"] == {**used, "direct": True}
    assert [reason.partition(":")[0] for reason in found["reasons"]] == reasons


def test_a_pool_that_goes_away_while_it_is_waited_for_is_not_written(monkeypatch, tmp_path):
    drives, work = iter([["a"], ["system"]]), iter(["the check of md127", None])
    monkeypatch.setattr(processes, "RUN_DIR", tmp_path)
    monkeypatch.setattr(fio, "RUN_DIR", tmp_path)
    monkeypatch.setattr(fio_place, "beneath", lambda _probe, _path: next(drives))
    monkeypatch.setattr(fio_place, "background_work", lambda _probe, _located: next(work))
    place = {"name": "data", "directory": str(tmp_path / "fio"), "drives": ["a"]}
    with pytest.raises(SampleError, match="lies on system"):
        fio.prepare({"place": place, "wait": True, "needs": {"a.fio-data": MIB}})
    assert not (tmp_path / "fio").exists()


def test_only_a_raw_pools_own_drives_are_ever_located(monkeypatch):
    place = {"name": "data", "lab": "lab", "directory": None, "drives": ["B"]}
    members = [{"identity": "A", "path": "/dev/synthetic1"}, {"identity": "B", "path": "/dev/synthetic2"}]
    monkeypatch.setattr(fio_place, "raw_devices", lambda *_arguments: members)
    located = fio_place.locate(Probe(), place)
    assert located["devices"] == {"B": "/dev/synthetic2"}
    members[1]["path"] = "/dev/synthetic3"
    with pytest.raises(SampleError, match="have changed"):
        fio.before({"place": place, "located": located})
    members.pop()
    with pytest.raises(SampleError, match="B is no longer in pool"):
        fio.before({"place": place, "located": located})
