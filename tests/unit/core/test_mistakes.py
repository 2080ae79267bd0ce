"""All mistakes in one pass, and none that only follows from another."""

import pytest

from plugins.plugin_utils.core.mistakes import check_fully
from plugins.plugin_utils.core.spelling import advice
from tests.fixtures.plans import POOL, select

FIO = {"suite": "fio", "case": "randread_4k"}
MISTAKES = {
    "storage_pools[0].layout": {"storage_pools": [{**POOL, "layout": "raid00"}]},
    "kernel_thp": {"kernel_thp": "sometimes"},
    "kernel_swap": {"kernel_swap": "maybe"},
    "nginx_profile": {"nginx_profile": "fast"},
    "nginx_workers": {"nginx_workers": "many"},
    "mysql_series": {"mysql_series": "5.7"},
    "network_mtu": {"network_mtu": "jumbo"},
    "benchmark_repeats": {"benchmark_repeats": "some"},
}


def problems(**given):
    return check_fully(lambda: select(**given)).problems


def places(**given):
    return sorted(it.partition(": ")[0] for it in problems(**given))


def test_a_mistake_in_each_role_is_named_once_and_the_plan_is_not_blamed_for_them():
    given = {name: value for typed in MISTAKES.values() for name, value in typed.items()}
    plan = [{**FIO, "pool": "data"}, {"suite": "wrk", "case": "keepalive"}, {**FIO, "vary": {"pool.layout": ["raid0"]}}]
    assert places(**given, benchmark_plan=plan, nginx_pool="data") == sorted(MISTAKES)


def test_every_mistake_of_one_pool_is_named():
    pool = {**POOL, "layout": "raid00", "drives": {"count": "four"}, "filesystem": "ntfs", "mount": "data"}
    assert places(storage_pools=[pool]) == [
        f"storage_pools[0].{it}" for it in ("drives.count", "filesystem", "layout", "mount")
    ]


def test_six_bad_entries_are_all_named_with_their_way_out():
    ways_out = {
        'Did you mean "fio"?': {"suite": "fioo", "case": "randread_4k"},
        'Did you mean "randread_4k"?': {"suite": "fio", "case": "randread_4kk"},
        "move it under sweep": {**FIO, "params": {"iodepth": [1, 32]}},
        "those go under vary": {"suite": "wrk", "case": "keepalive", "sweep": {"nginx_sendfile": [True, False]}},
        'Did you mean "repeats"?': {**FIO, "repeat": 3},
        'Did you mean "nginx_sendfile"?': {"suite": "wrk", "case": "keepalive", "vary": {"nginx_sendfil": [True]}},
    }
    found = sorted(problems(benchmark_plan=list(ways_out.values())))
    assert [way_out in problem for way_out, problem in zip(ways_out, found, strict=True)] == [True] * 6


def test_a_sweep_does_not_repeat_its_mistakes():
    sweep = {**FIO, "sweep": {"iodepth": list(range(1, 501))}}
    assert (
        len(problems(benchmark_repeats=1, benchmark_plan=[{**sweep, "vary": {"kernel_thp": ["alwys", "nevr"]}}])) == 2
    )
    assert len(problems(benchmark_repeats=1, benchmark_plan=[sweep], storage_pools=[])) == 2  # one, and the way out
    many = problems(benchmark_plan=[{**FIO, "vary": {"kernel_thp": [f"x{it}" for it in range(100)]}}])
    assert (len(many), many[-1]) == (6, "benchmark_plan[0]: 95 more problems.")


def test_a_good_inventory_is_checked_once():
    calls = []
    assert check_fully(lambda: calls.append(1) or "plan") == ("plan", [], frozenset())
    assert calls == [1]


@pytest.mark.parametrize("typed", ["zzz", "name17x"])
def test_of_seventy_choices_few_are_named(typed):
    assert 1 <= advice(typed, [f"name{it}" for it in range(70)]).count("name") <= 5
