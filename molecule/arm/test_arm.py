"""A whole loan on the aarch64 guest."""

import json
import math

import pytest

from testlab.guest import Guest
from tests.fixtures.delivered import LAB, FirstDay
from tests.fixtures.upgrade import samples_in, succeeded

TRIAD = {"suite": "memory", "case": "triad", "params": {"size": "8M", "duration": 1}}


@pytest.fixture(scope="module")
def guest():
    return Guest().up(shape="arm")


@pytest.fixture(scope="module")
def lab(guest):
    return guest


class TestFirstDay(FirstDay):
    @pytest.fixture(scope="class")
    @classmethod
    def variables(cls):
        """Its kernel rejects the firmware's table of NUMA nodes, and makes up a single one."""
        return {**LAB, "network_irq_affinity": {"node": 0}, "benchmark_plan": [*LAB["benchmark_plan"], TRIAD]}

    def test_the_record_describes_an_arm_processor(self, record):
        cpu = record["hardware"]["cpu"]
        assert (cpu["architecture"], cpu["cores"]) == ("aarch64", 2)
        assert "Neoverse" in cpu["model"]

    def test_cycles_are_counted_and_what_the_pmu_lacks_is_null_with_a_reason(self, run):
        for sample in samples_in(run):
            assert sample["counters"]["cycles"]["value"] > 0
            assert sample["counters"]["instructions"]["value"] is None
            assert sample["counters"]["instructions"]["reason"]


def test_the_split_and_the_stacks_rest_on_real_cycles(playbook):
    primes = {"suite": "cpu", "case": "primes", "params": {"duration": 5}, "vary": {"kernel_thp": ["always", "never"]}}
    lab = {"benchmark_plan": [primes], "benchmark_repeats": 2, "benchmark_flame_graphs": True}
    done = playbook("site", {**lab, "benchmark_run_name": "split"})
    succeeded(done)

    folder = done.cwd / "results/split"
    (comparison,) = json.loads((folder / "summary.json").read_text())["comparisons"]
    factors = {it["name"]: it for it in comparison["why"]["factors"]}
    assert list(factors) == ["busy_cpus", "clock", "cycles_per_operation"]
    assert factors["clock"]["baseline"] == pytest.approx(1e9, rel=0.15)  # as QEMU counts them
    assert math.prod(it["gain"] for it in factors.values()) == pytest.approx(comparison["ratio"])
    for line in (folder / "profiles.jsonl").read_text().splitlines():
        profile = json.loads(line)["profile"]
        assert (profile["event"], "sysbench;" in (folder / profile["stacks"]).read_text()) == ("cycles", True)
