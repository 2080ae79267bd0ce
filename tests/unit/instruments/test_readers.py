import os
import subprocess
import sys
import time

import pytest

from plugins.module_utils.instruments import tasks, telemetry
from plugins.module_utils.instruments.clock import SteadyClock
from plugins.module_utils.instruments.perf import Perf
from plugins.module_utils.instruments.tasks import Use
from plugins.module_utils.instruments.window import Window
from plugins.module_utils.measure import processes
from plugins.module_utils.measure.processes import Running
from plugins.module_utils.system import devices
from plugins.module_utils.system.errors import SampleError
from plugins.module_utils.system.probe import Probe
from tests.fixtures.files import synthetic_tree


def test_a_volume_on_an_array_resolves_to_whole_drives(tmp_path):
    slaves = ["dm-0/slaves/md1", "md1/slaves/nvme0n1p1", "md1/slaves/nvme1n1"]
    files = {f"sys/class/block/{it}": "" for it in slaves}
    states = {"sys/block/md1/md/sync_action": "resync", "sys/block/md10/md/sync_action": "idle"}
    probe = synthetic_tree(tmp_path, {**files, **states, "sys/block/nvme0n1/nvme0n1p1/partition": "1"})
    (tmp_path / "sys/class/block/nvme0n1p1").symlink_to("../../block/nvme0n1/nvme0n1p1")
    assert devices.drives_among(probe, devices.stack(probe, "dm-0")) == ["nvme0n1", "nvme1n1"]
    assert devices.busy_arrays(probe) == {"md1": {"action": "resync", "drives": ["nvme0n1", "nvme1n1"]}}


def test_a_multipath_head_is_counted_on_its_paths(tmp_path):
    stats = {"nvme2n1": 0, "nvme2c2n1": 8, "nvme2c3n1": 8, "nvme2c2n10": 99, "sda": 1}
    files = {f"sys/block/{name}/stat": f"1 0 {sectors} 0 1 0 {2 * sectors} 0" for name, sectors in stats.items()}
    probe = synthetic_tree(tmp_path, {**files, "sys/block/sda/queue/iostats": "0"})
    assert devices.bytes_moved(probe, "nvme2n1") == {"read": 8192, "write": 16384}
    assert devices.bytes_moved(probe, "sda") is None


@pytest.mark.parametrize(("speed", "ceiling"), [("16.0 GT/s PCIe", 7.877e9), ("5 GT/s", 2e9), ("Unknown", None)])
def test_four_pcie_lanes(tmp_path, speed, ceiling):
    link = "sys/block/nvme0n1/device/device/current_link"
    probe = synthetic_tree(tmp_path, {f"{link}_speed": speed, f"{link}_width": "4"})
    assert devices.pcie_ceiling(probe, "nvme0n1") == (ceiling and pytest.approx(ceiling, rel=1e-3))


@pytest.mark.parametrize(
    ("files", "seconds", "quota"),
    [
        ({"cpu.stat": "usage_usec 1500000\nuser_usec 9", "cpu.max": "50000 100000"}, 1.5, 0.5),
        ({"cpu.stat": "usage_usec 0", "cpu.max": "max 100000"}, 0, None),
        ({"cpuacct/cpuacct.usage": "2000000000", "cpu/cpu.cfs_quota_us": "-1", "cpu/cpu.cfs_period_us": "9"}, 2, None),
        ({"cpu/cpu.cfs_quota_us": "200000", "cpu/cpu.cfs_period_us": "100000"}, None, 2),
    ],
)
def test_both_kinds_of_cgroup(tmp_path, files, seconds, quota):
    probe = synthetic_tree(tmp_path, {f"sys/fs/cgroup/{name}": text for name, text in files.items()})
    assert (telemetry.cgroup_cpu_seconds(probe), telemetry.cpu_quota(probe)) == (seconds, quota)


def test_neighbours_are_neither_the_load_nor_the_service_nor_the_kernel(tmp_path):
    running = {1: ("systemd", 0, 0), 5: ("kworker", 2, 0x200000), 10: ("python", 1, 0), 11: ("timeout", 10, 0)}
    running.update({12: ("fio", 11, 0), 20: ("nginx", 1, 0), 30: ("a) R (b", 1, 0)})
    files = {
        f"proc/{pid}/stat": f"{pid} ({name}) S {parent} 0 0 0 0 {flags} 0 0 0 0 {tasks.HERTZ} 0 0 {tasks.HERTZ} 20"
        for pid, (name, parent, flags) in running.items()
    }
    files["proc/20/cgroup"] = "0::/system.slice/benchlab-nginx.service"
    files["proc/30/io"] = "rchar: 9\nread_bytes: 1\nwrite_bytes: 2\ncancelled_write_bytes: 9"
    found = tasks.neighbours(tasks.Processes(synthetic_tree(tmp_path, files)), 10, "benchlab-nginx")
    assert found == {1: Use("systemd", 2, 0), 30: Use("a) R (b", 2, 3)}


def test_an_old_process_that_ends_does_not_bring_its_past_into_the_window():
    before = {1: Use("bash", 1, 0), 2: Use("import", 500, 9000)}
    used = tasks.used_between(before, {1: Use("bash", 502, 9000), 3: Use("new", 1, 40)}, 4)
    assert (used["cpu"], used["io"]) == (0.5, 10)


def test_the_window_reads_this_machine(tmp_path):
    options = {"telemetry": {"container": False, "unit": None, "quiet": None}, "threads": {"unit": None}}
    window = Window(options, tmp_path)
    record = window.record(lambda: subprocess.run(["sleep", "1.2"], check=True), SteadyClock())
    window.close()
    ticks = record["telemetry"]["ticks"]
    assert len(ticks) >= 2
    assert set(map(str, os.sched_getaffinity(0))) <= ticks[0]["cpus"].keys()
    assert sum(map(sum, ticks[-1]["cpus"].values())) > sum(map(sum, ticks[0]["cpus"].values()))
    assert ("sleep", "S") in {(row["name"], row["state"]) for row in record["threads"]["rows"]}


def test_without_perf_the_record_says_so(tmp_path, monkeypatch):
    monkeypatch.setattr(Probe, "which", lambda _probe, _command: None)
    perf = Perf({"events": ["cycles"], "spare": [], "cpus": [0], "cgroup": False}, tmp_path)
    perf.start()
    perf.stop()
    assert (perf.result()["reason"], perf.result()["seconds"]) == ("perf is not installed", None)


def test_the_children_of_a_tool_that_crashed_are_ended(tmp_path):
    crash = "import os, subprocess; print(subprocess.Popen(['sleep', '60']).pid, flush=True); os._exit(3)"
    with (tmp_path / "lock").open("w") as lock:
        done = Running({"name": "a", "argv": [sys.executable, "-c", crash], "cpus": ()}, tmp_path, 30, lock.fileno())
        result = done.result()
    for _attempt in range(200):
        child = tasks.parse_task(Probe().read(f"/proc/{int(result['stdout'])}/stat"))
        if child is None or child.state == "Z":
            break
        time.sleep(0.05)
    assert (result["rc"], child and child.state) in ((3, None), (3, "Z"))


def test_a_sample_waits_for_a_leftover_tool_but_not_for_one_that_cannot_die(tmp_path, monkeypatch):
    monkeypatch.setattr(processes, "RUN_DIR", tmp_path)
    with processes.turn() as lock:
        leftover = Running({"name": "a", "argv": ["sleep", "0.3"], "cpus": ()}, tmp_path, 30, lock)
    with processes.turn() as lock:
        assert time.time() - 0.3 >= leftover.result()["started"]
        os.write(lock, f"{time.monotonic() - processes.SECONDS_TO_DIE}\n".encode())
        with pytest.raises(SampleError, match="has not ended"), processes.turn():
            pass
