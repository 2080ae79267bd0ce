from dataclasses import replace

import pytest

from plugins.plugin_utils.benchmark.costs import PointCosts, ServerCosts, resyncs
from plugins.plugin_utils.benchmark.expansion import Selection
from plugins.plugin_utils.contract.point import Point, digest
from plugins.plugin_utils.contract.suite import Cost
from plugins.plugin_utils.core.errors import LabError
from plugins.plugin_utils.core.host import Drive, Host, Pool
from plugins.plugin_utils.core.variables import Variables
from plugins.plugin_utils.run import progress, run_file
from plugins.plugin_utils.run.estimate import Spending, seconds_left, time_a_call
from plugins.plugin_utils.run.forecast import RunLimits, ServerPlan, forecast

HOUR = 3600
STAGES = [Point("fio", f"case{stage}", repeats=10, seconds=360, stage=stage) for stage in (1, 2, 3)]


def server(points, costs=None, clients=(), **more):
    known = ServerCosts({point.key: PointCosts(it) for point, it in zip(points, costs or ())}, **more)
    return ServerPlan(Selection(False, list(points), costs=known), list(clients))


def alone(*arguments, limits=None, **more):
    return forecast({"sut1": server(*arguments, **more)}, limits or RunLimits(), seed=0)


def test_a_fill_is_paid_once_and_a_larger_one_adds_the_difference():
    fills = [[Cost("filling", seconds, seconds * 10, "run", "data")] for seconds in (100, 300, 200)]

    found = alone(STAGES, fills)

    assert (found.spent["filling"], found.written_by("sut1"), found.spent["measuring"]) == (300, 3000, 3 * HOUR)


@pytest.mark.parametrize(
    ("variable", "lasts", "times"),
    [
        ("nginx_sendfile", "sample", 6),
        ("nginx_sendfile", "run", 1),
        ("mysql_page_size", "run", 2),
        ("mysql_page_size", "variant", 2),
    ],
)
def test_what_a_switch_undoes_is_paid_again(variable, lasts, times):
    points = [Point("sysbench", "x", variant={variable: value}, repeats=3) for value in "ab"]

    assert alone(points, [[Cost("loading", 100, lasts=lasts)]] * 2).spent["loading"] == 100 * times


def test_a_restart_is_paid_with_each_switch():
    points = [Point("sysbench", "x", variant={"mysql_cpus": count}, repeats=10) for count in (1, 2)]

    found = alone(points, [[Cost("restarting", 100, lasts="variant")]] * 2)

    changes = sum(one.point != other.point for one, other in zip(found.steps, found.steps[1:]))
    assert found.spent["restarting"] == 100 * (changes + 1)


def test_resyncs_count_for_provisioning_and_for_a_variant_but_not_for_the_way_back():
    variant = {"storage_pools.data.layout": "raid6"}
    costs = {digest({}): {"data": Cost("resyncing", 1)}, digest(variant): {"data": Cost("resyncing", 100)}}

    found = alone([Point("fio", "x", variant=variant, repeats=3)], resyncs=costs, unbuilt=["data"])

    assert found.spent["resyncing"] == 101


@pytest.mark.parametrize(("layout", "size", "hours"), [("raid6", 22 * 4e12, 6.67), ("raid0", 24 * 4e12, None)])
def test_a_resync_follows_the_size_of_the_members(layout, size, hours):
    pool = Pool("data", layout, drives=(Drive("nvme", "id", int(4e12)),) * 24, size=int(size))

    found = resyncs(Host("sut1", {}, pools={"data": pool}))

    assert [round(it.seconds / HOUR, 2) for it in found.values()] == ([hours] if hours else [])


def test_a_reboot_counts_there_and_back():
    assert alone([Point("fio", "x", variant={"kernel_boot_args.a": 1})], reboot_seconds=200).spent["rebooting"] == 400


def test_servers_that_share_a_client_wait_for_each_other():
    points = [replace(it, remote=True) for it in STAGES]

    found = forecast({name: server(points, clients=["load1"]) for name in "ab"}, RunLimits(), 0)

    assert found.seconds == pytest.approx(2 * found.seconds_of("a"), rel=0.01)


@pytest.mark.parametrize(("hours", "kept"), [(3.5, [1, 2, 3]), (2.5, [1, 2]), (1.5, [1])])
def test_a_budget_drops_the_last_stages_on_every_server(hours, kept):
    quick = [replace(it, seconds=1) for it in STAGES]

    found = forecast({"slow": server(STAGES), "quick": server(quick)}, RunLimits(hours * HOUR), 0)

    assert found.seconds <= hours * HOUR
    for selection in found.selections.values():
        assert [point.stage for point in selection.points] == kept
        assert [it["case"] for it in selection.skipped] == [f"case{it}" for it in (2, 3) if it not in kept]
    assert ("do not fit the budget" in progress.overview(found)) == (len(kept) < 3)


def test_a_budget_below_the_first_stage_is_refused():
    with pytest.raises(LabError, match="the first stage alone takes about 1 h 0 min, and the budget is 30 min"):
        alone(STAGES, limits=RunLimits(1800))


@pytest.mark.parametrize(("last", "budget", "stages"), [(1, 1.5, []), (None, 1.5, [2, 3]), (1, 9, [2, 3])])
def test_a_resumed_run_keeps_its_stages_unless_the_budget_is_another(last, budget, stages):
    limits, done = RunLimits(budget * HOUR), [("sut1", STAGES[0].key, it + 1, False) for it in range(10)]
    stored = {"budget": {"seconds": 1.5 * HOUR, "last_stage": last}}

    found = forecast({"sut1": server(STAGES)}, limits, 0, done, run_file.last_stage(stored, limits))

    assert sorted({step.point.stage for step in found.steps}) == stages


@pytest.mark.parametrize(("typed", "seconds"), [("6h", 21600), ("6 H", 21600), ("1h30m", 5400), ("2d", 172800)])
def test_a_budget_as_typed(typed, seconds):
    assert RunLimits.read(Variables({"benchmark_budget": typed})).budget == seconds


@pytest.mark.parametrize("typed", ["2%", "2 %", 2, "2", 0.02, "2,0%"])
def test_a_precision_as_typed(typed):
    assert RunLimits.read(Variables({"benchmark_precision": typed})).precision == 0.02


@pytest.mark.parametrize(
    ("name", "typed", "words"),
    [("budget", 6, "lacks its unit"), ("precision", "0%", "precision of 0"), ("precision", 0.5, "could mean")],
)
def test_limits_that_are_unclear_are_refused(name, typed, words):
    with pytest.raises(LabError, match=f"benchmark_{name}.*{words}"):
        RunLimits.read(Variables({f"benchmark_{name}": typed}))


def test_the_time_left_scales_what_was_guessed_and_not_the_tools_own_time():
    step = Spending()
    step.add(Cost("measuring", 60))
    step.add(Cost("loading", 9.9))

    assert seconds_left([step] * 5, [step] * 5, elapsed=349.5) == pytest.approx(349.5)
    assert seconds_left([step] * 5, [step] * 5, elapsed=349.5 + 60.4) == pytest.approx(300 + 2 * 49.5)


@pytest.mark.parametrize(
    ("repeats", "calls", "expected"), [(10, [9, 2, 3], 3), (10, [2, 9, 2], 2), (5, [2, 3, 9], 3), (4, [9], 9)]
)
def test_one_slow_call_decides_only_the_estimate_of_a_few_samples(repeats, calls, expected):
    ahead, made = iter(calls), []
    points = [Point("fio", "case", repeats=repeats)]
    assert time_a_call(lambda: made.append(next(ahead)), points, clock=lambda: sum(made)) == expected
    assert made == calls


def test_a_host_that_is_slow_to_read_back_pays_for_that_once_a_sample():
    point = Point("fio", "case", repeats=10, seconds=60)
    costs = ServerCosts({point.key: PointCosts(preparation="fill", every_time=True, settles=True)})
    plan = ServerPlan(Selection(False, [point], costs=costs), [])
    slow, slower = (forecast({"sut1": replace(plan, call_seconds=it)}, RunLimits(), seed=0).seconds for it in (4, 5))
    assert slower - slow == pytest.approx(10)
