from dataclasses import replace

import pytest

from plugins.plugin_utils.lock import revisions
from plugins.plugin_utils.lock.entry import LockEntry, entry_of
from plugins.plugin_utils.lock.sorting import differences
from plugins.plugin_utils.lock.text import TO_LOCKED, failures
from tests.fixtures.record.synthetic import setting

NAME, CONFIGURATION = "mysql.max_connections", "mysql.configuration"
RELEASED = {NAME: 4096, CONFIGURATION: "as declared"}


def entry(cores=512, **parts):
    return LockEntry(**parts, hardware={"cpu.cores": cores, "numa.node1.cpus": "256-511"})


def mysql(wanted, observed=None, origin="derived", edited=False):
    status = "drifted" if observed else "applied"
    file = ("other", "drifted") if observed or edited else ()
    return [
        setting("mysql", "max_connections", wanted, observed or wanted, status, origin),
        setting("mysql", "configuration", "as declared", *file),
    ]


@pytest.mark.parametrize(
    ("locked", "settings", "blamed"),
    [
        (RELEASED, mysql(16384), {NAME}),
        (RELEASED, mysql(16384, 4096), {NAME, CONFIGURATION}),
        (RELEASED, mysql(16384, 500), set()),
        (RELEASED, mysql(500, origin="declared"), set()),
        (RELEASED | {NAME: 500}, mysql(16384), set()),
        (RELEASED, mysql(4096, origin="declared", edited=True), set()),
        (RELEASED | {"mysql.series": "8.4"}, mysql(4096, origin="declared", edited=True), {CONFIGURATION}),
    ],
    ids=["provisioned again", "as it was left", "set by hand", "declared now", "declared then", "edited", "8.4"],
)
def test_the_release_is_blamed_only_for_what_it_corrected(locked, settings, blamed):
    locked, here = entry(settings=locked), replace(entry_of({"settings": settings}), hardware=entry().hardware)
    found = [it for it in differences(locked, here, {}) if it.kind == "accidental"]
    assert set(revisions.setting_causes(found, locked, settings, revisions.corrections_since(1))) == blamed


@pytest.mark.parametrize(
    ("value", "cores", "kind"), [(4096, 64, "derived"), (4096, 512, "accidental"), (9, 64, "accidental")]
)
def test_a_larger_host_may_outgrow_a_floor(value, cores, kind):
    found = differences(entry(cores, settings={NAME: value}), entry(derived={NAME: 16384}), {})
    assert [it.kind for it in found if it.name == NAME] == [kind]


def test_the_release_is_blamed_for_a_plan_only_where_this_inventory_gave_the_locked_one():
    locked = entry(benchmark={"load_generators": 1, "fio a": "repeats=10", "fio b": "repeats=10"})
    here = entry(benchmark={"load_generators": 2, "fio b": "repeats=3", "fio c": "repeats=10"})
    former = {"load_generators": 2, "fio a": "repeats=10", "fio b": "repeats=3"}
    named = revisions.plan_causes(differences(locked, here, {}), locked, former)
    assert set(named) == {"benchmark.fio a", "benchmark.fio c"}

    *own, way_out, cause, release = failures(differences(locked, here, {}), named, "9.9.9")
    assert ([it.partition(" is ")[0] for it in own], way_out) == (
        ["benchmark.fio b", "benchmark.load_generators"],
        TO_LOCKED,
    )
    assert cause == "benchmark.fio a, benchmark.fio c: " + revisions.OTHER_EXPERIMENT + "."
    assert "benchlab.poc 9.9.9" in release


def test_only_shipped_experiments_are_replaced_by_their_former_files():
    plan = [{"experiment": "layouts", "stage": 2}, {"experiment": "mine.yml"}, {"suite": "cpu"}]
    former = revisions.with_experiments_of(1, {"benchmark_experiment": "vendor_poc", "benchmark_plan": plan})
    assert former["benchmark_experiment"].endswith("experiments/1/vendor_poc.yml")
    assert former["benchmark_plan"][0]["experiment"].endswith("experiments/1/layouts.yml")
    assert former["benchmark_plan"][1:] == plan[1:]
