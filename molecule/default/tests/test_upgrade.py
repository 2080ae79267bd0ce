"""Services, data, lock and run of a released commit carry over. Drives and tunables are in the guest's scenario."""

import pytest
import yaml

from tests.fixtures.upgrade import RELEASES, assert_resumed, kill_after_one_sample, released, succeeded

SYSBENCH = {"time": 1, "warmup": 0, "tables": 1, "table_size": 1000, "threads": 2}
LAB = {
    "storage_pools": [{"name": "data", "layout": "directory", "mount": "/data"}],
    "nginx_sendfile": True,
    "mysql_buffer_pool": "64M",
    "mysql_redo_capacity": "64M",
    "lock_file": "lab.lock.yml",
    "benchmark_repeats": 3,
    "benchmark_plan": [
        {"suite": "sysbench", "case": "oltp_point_select", "params": SYSBENCH, "vary": {"nginx_sendfile": [False]}}
    ],
}
SQL = "/opt/benchlab/mysql/*/bin/mysql -S /run/benchlab-mysql/mysql.sock -BNe"
DATA = f"{SQL} 'SELECT @@server_uuid; CHECKSUM TABLE benchlab_1x1000.sbtest1'; cat /run/benchlab-mysql/pid /data/notes"


def assert_release_is_named(then, today, variables):
    """The experiment was reworked since, and nothing else is said to differ."""
    variables = {**variables, "lock_file": "experiment.lock.yml"}
    succeeded(then("lock", variables))
    refused = today("verify", variables)
    said = " ".join(refused.output.split())
    assert refused.rc != 0
    assert "more: this release changed the shipped experiment, or the quick length of a plan." in said
    assert "The cause is the release" in said
    assert "Remove each accidental difference" not in said


@pytest.mark.parametrize("commit", RELEASES)
def test_a_released_lab_carries_over(commit, new_lab, playbook_on):
    lab = new_lab(clients=0)
    today = playbook_on(lab)
    then = released(today, commit)
    succeeded(then("provision", {**LAB, "lock_file": None}))
    succeeded(then("lock", LAB))
    lab.run("echo mine > /data/notes")
    assert succeeded(today("provision", LAB)).changed == 0
    assert "0 accidental" in succeeded(today("verify", LAB)).output
    assert_release_is_named(then, today, {**LAB, "benchmark_plan": [], "benchmark_experiment": "numa_matrix"})
    folder = kill_after_one_sample(then, LAB)
    data = lab.run(DATA).stdout

    assert_resumed(today, LAB, folder, expected=3)

    assert lab.run(DATA).stdout == data
    succeeded(today("lock", LAB))
    assert yaml.safe_load((today.cwd / LAB["lock_file"]).read_text())["entries"]["server"]["limits"]["open_files"] > 0
    succeeded(today("teardown", {**LAB, "storage_confirm": "data"}))
    assert lab.run("ls /data; ls /etc/benchlab", check=False).stdout == "notes\n"
