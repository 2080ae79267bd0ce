"""A change that waits for the control node's word. A thread stands in for the detached process."""

import threading

import pytest

from plugins.module_utils.tunables import job

MTU = "/sys/class/net/enp0s3/mtu"


@pytest.fixture
def start(sut):
    threads = []

    def detach(*argv):
        threads.append(threading.Thread(target=job.run_guarded, args=(sut.machine(), argv[-1])))
        threads[-1].start()

    def begin(seconds, **variables):
        planned = sut.job("network", sut.plan("network", **variables).apply)
        job.start_guarded(sut.machine(), {**planned, "rollback": seconds}, "one")
        return threads[-1]

    sut._systemd_run = detach
    yield begin
    for thread in threads:
        thread.join()


def test_nothing_is_persisted_before_the_word_to_keep_it(sut, start):
    start(60, network_mtu=9000)

    assert (sut.read(MTU), sut.glob("/etc/benchlab/*")) == ("9000", [])
    assert job.guarded_status(sut.machine(), "one")["state"] == "waiting"
    assert job.keep_guarded(sut.machine(), "one")["state"] == "kept"
    assert sut.plan("network", network_mtu=9000).actions == []


@pytest.mark.parametrize("variables", [{"network_mtu": 9000, "network_channels": 1}, {}], ids=["change", "restore"])
def test_silence_rolls_back_to_the_last_state_and_a_late_word_changes_nothing(sut, start, variables):
    sut.provision("network", network_mtu=1400, network_xps=False)
    before = sut.snapshot()

    start(0.05, **variables).join()

    assert "rolled it back" in job.keep_guarded(sut.machine(), "one")["message"]
    assert sut.snapshot() == before


def test_a_guarded_change_that_a_restart_ended_has_failed(sut):
    assert job.guarded_status(sut.machine(), "gone")["state"] == "failed"
