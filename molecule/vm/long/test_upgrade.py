"""Pools on drives, originals, lock and run of a released commit carry over. Services are in the Docker scenario."""

import hashlib

import pytest

from plugins.plugin_utils.tunables.files import program
from tests.fixtures.upgrade import RELEASES, assert_resumed, kill_after_one_sample, released, succeeded

THP = "/sys/kernel/mm/transparent_hugepage/enabled"
POOL = {"name": "data", "drives": {"serials": ["LABNVME1", "LABNVME2"]}, "layout": "raid0", "mount": "/data"}
FIO = {"runtime": 1, "ramp_time": 0, "size": "16M", "iodepth": 1}
LAB = {
    "storage_pools": [POOL],
    "kernel_thp": "madvise",
    "lock_file": "lab.lock.yml",
    "benchmark_repeats": 3,
    "benchmark_plan": [{"suite": "fio", "case": "randread_4k", "params": FIO, "vary": {"kernel_thp": ["never"]}}],
}
DATA = "findmnt --noheadings --output UUID /data; cat /data/notes"


@pytest.mark.parametrize("commit", RELEASES)
def test_a_released_lab_carries_over(commit, guest, playbook_on):
    def has_todays_boot_program():
        return hashlib.sha256(program()).hexdigest() in guest.run("sha256sum /usr/local/lib/benchlab/kernel.pyz").stdout

    today = playbook_on(guest)
    then = released(today, commit)
    if guest.run("ls /var/lib/benchlab/*-originals.json", check=False).stdout:
        succeeded(today("restore", {"kernel_reboot": True}))
    guest.blank_drives()
    assert "[always]" in guest.run(f"cat {THP}").stdout
    succeeded(then("provision", {**LAB, "lock_file": None}))
    succeeded(then("lock", LAB))
    data = guest.run(f"echo mine > /data/notes; {DATA}").stdout
    assert "0 accidental" in succeeded(today("verify", LAB)).output
    assert not has_todays_boot_program()
    folder = kill_after_one_sample(then, LAB)
    assert "[never]" in guest.run(f"cat {THP}").stdout

    assert_resumed(today, LAB, folder, expected=3)

    assert ("[madvise]" in guest.run(f"cat {THP}").stdout, has_todays_boot_program()) == (True, True)
    assert guest.run(DATA).stdout == data
    succeeded(today("restore", LAB))
    assert "[always]" in guest.run(f"cat {THP}").stdout
    refused = today("teardown", {**LAB, "storage_confirm": "data"})
    assert "holds files that the collection did not create: notes." in " ".join(refused.output.split())
