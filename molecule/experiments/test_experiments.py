"""Every shipped experiment at its quick length, from one command to a report: `make test-experiments`."""

import pytest

from plugins.plugin_utils.benchmark.catalogue import experiment_names

ON_THE_GUEST = {"irq_placement", "layouts", "mount_options", "queue_sharing", "scheduler"}
STATE = r"""findmnt --noheadings --output FSTYPE,OPTIONS /data; cat /sys/block/md*/md/level
grep -ho '\[.*\]' /sys/block/nvme*/queue/scheduler | sort"""


@pytest.fixture(scope="module")
def on_guest(guest, playbook_on, experiment):
    """Runs an experiment on the guest, which must then be as it is declared."""
    playbook = playbook_on(guest)
    provisioned = playbook("provision", demo=True)
    assert provisioned.rc == 0, provisioned.output

    def run(name, **variables):
        before = guest.run(STATE).stdout
        found = experiment(playbook, name, **variables)
        assert guest.run(STATE).stdout == before
        return found

    return run


@pytest.mark.parametrize("name", sorted(set(experiment_names()) - ON_THE_GUEST))
def test_in_containers(name, docker_lab, playbook_on, experiment):
    samples, report = experiment(playbook_on(docker_lab), name)

    assert samples
    assert all(sample["case"] in report for sample in samples)


def test_vendor_poc_on_the_guest(on_guest):
    samples, report = on_guest("vendor_poc")

    assert {it["suite"] for it in samples if "peak" in it} == {"sysbench", "wrk", "fio"}
    assert {it["suite"] for it in samples} == {"sysbench", "wrk", "fio", "memory", "cpu"}
    assert "pilot" in report


def test_layouts(on_guest):
    samples, report = on_guest("layouts")

    reads = {it["variant"]["storage_pools.data.layout"]: it for it in samples if it["case"] == "randread_4k"}
    busy = {name: sum(share > 0.1 for share in it["details"]["member_share"].values()) for name, it in reads.items()}
    assert busy == {"single": 1, "lvm_linear": 1, "lvm_striped": 4, "raid0": 4, "raid6": 4}
    assert len(samples) == 10
    assert "not interleaved" in report


def test_scheduler(on_guest):
    samples, report = on_guest("scheduler")

    measured = sorted((it["suite"], it["variant"]["kernel_io_scheduler"]) for it in samples)
    assert measured == sorted([(suite, name) for suite in ("fio", "fio", "sysbench") for name in ("bfq", "none")])
    assert len({it["fingerprint"] for it in samples}) == 2
    assert "bfq" in report


def test_mount_options(on_guest):
    samples, report = on_guest("mount_options")

    assert len(samples) == 6
    assert len({it["fingerprint"] for it in samples}) == 3
    assert "data=writeback" in report


def test_queue_sharing_skips_what_the_drives_cannot_do(on_guest):
    samples, report = on_guest("queue_sharing")

    assert [it["params"]["queues"] for it in samples] == ["separate"] * 2  # each of its CPUs has a queue of its own
    assert "2 points skipped" in report


def test_irq_placement(on_guest):
    samples, _report = on_guest("irq_placement")

    assert {it["variant"]["network_irq_affinity"] for it in samples} == {"service", "other_node", "irqbalance"}
    assert all("nic_in_path" in it["reason"] for it in samples)  # the guest has no client


def test_a_boot_argument_is_varied_with_reboots(on_guest, guest):
    fio = {"suite": "fio", "case": "randread_4k", "params": {"runtime": 1, "ramp_time": 0, "size": "8M"}}
    plan = [{**fio, "vary": {"kernel_boot_args.nvme.poll_queues": [1]}}]

    (sample,), report = on_guest("boot", benchmark_experiment=None, benchmark_plan=plan)

    assert sample["variant"] == {"kernel_boot_args.nvme.poll_queues": 1}
    assert "not interleaved" in report
    assert "poll_queues" not in guest.run("cat /proc/cmdline /boot/grub/grub.cfg").stdout
