import pytest

from plugins.plugin_utils.lock import revisions
from plugins.plugin_utils.lock.entry import LockEntry
from plugins.plugin_utils.lock.sorting import differences
from plugins.plugin_utils.lock.text import TO_LOCKED, failures

CORRECTIONS = [{"names": ["mysql.max_*"], "what": "sizes it from the CPUs", "was": [4096]}]
NAME = "mysql.max_connections"


def entry(**parts):
    return LockEntry(**parts, hardware={"cpu.cores": 512})


def causes(locked, here, former_plan=None):
    return revisions.causes(differences(locked, here, {}), locked, here, CORRECTIONS, former_plan or here.benchmark)


@pytest.mark.parametrize(
    ("locked", "here", "blamed"),
    [
        (entry(settings={NAME: 4096}), entry(derived={NAME: 8192}), True),
        (entry(derived={NAME: 2048}), entry(derived={NAME: 8192}), True),
        (entry(settings={NAME: 500}), entry(derived={NAME: 8192}), False),
        (entry(settings={NAME: 4096}), entry(settings={NAME: 500}), False),
        (entry(derived={"nginx.workers": 1}), entry(derived={"nginx.workers": 8}), False),
    ],
    ids=["old constant", "old rule", "was declared", "is declared or drifted", "never corrected"],
)
def test_the_release_is_blamed_only_for_what_it_corrected(locked, here, blamed):
    assert causes(locked, here) == ({NAME: "this release sizes it from the CPUs"} if blamed else {})


def test_the_release_is_blamed_for_a_plan_only_where_this_inventory_gave_the_locked_one():
    locked = entry(benchmark={"load_generators": 1, "fio a": "repeats=10", "fio b": "repeats=10"})
    here = entry(benchmark={"load_generators": 2, "fio b": "repeats=3", "fio c": "repeats=10"})
    former = {"load_generators": 2, "fio a": "repeats=10", "fio b": "repeats=3"}
    named = causes(locked, here, former)
    assert set(named) == {"benchmark.fio a", "benchmark.fio c"}

    *own, way_out, cause, release = failures(differences(locked, here, {}), named, "9.9.9")
    assert ([it.partition(" is ")[0] for it in own], way_out) == (
        ["benchmark.fio b", "benchmark.load_generators"],
        TO_LOCKED,
    )
    assert cause == "benchmark.fio a, benchmark.fio c: this release changed the shipped experiment."
    assert "benchlab.poc 9.9.9" in release


def test_only_shipped_experiments_are_replaced_by_their_former_files():
    plan = [{"experiment": "layouts", "stage": 2}, {"experiment": "mine.yml"}, {"suite": "cpu"}]
    former = revisions.with_experiments_of(1, {"benchmark_experiment": "vendor_poc", "benchmark_plan": plan})
    assert former["benchmark_experiment"].endswith("experiments/1/vendor_poc.yml")
    assert former["benchmark_plan"][0]["experiment"].endswith("experiments/1/layouts.yml")
    assert former["benchmark_plan"][1:] == plan[1:]
