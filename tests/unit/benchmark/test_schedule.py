from collections import Counter
from itertools import groupby

from hypothesis import given
from hypothesis import strategies as st

from plugins.plugin_utils.contract.point import Point
from plugins.plugin_utils.run import schedule


def points(key="nginx_sendfile", repeats=3, **more):
    return [
        Point("wrk", "keepalive", {"n": n}, {key: value}, repeats=repeats, seconds=9, **more)
        for value in "ab"
        for n in range(3)
    ]


def samples(steps):
    return [(server, step.point.key, step.repeat) for step in steps for server in step.servers]


def test_each_block_holds_every_point_once_in_an_order_that_the_seed_decides():
    order = list(schedule.order(points(), seed=1))
    blocks = [order[start : start + 6] for start in (0, 6, 12)]
    assert [{repeat for _point, repeat in block} for block in blocks] == [{1}, {2}, {3}]
    assert all(len({point.key for point, _repeat in block}) == 6 for block in blocks)
    assert len({tuple(point.key for point, _repeat in block) for block in blocks}) > 1
    assert order == list(schedule.order(points(), seed=1)) != list(schedule.order(points(), seed=2))


def test_a_costly_variant_is_switched_to_once():
    costly = points("storage_pools.data.layout")
    assert len(list(groupby(point.variant for point, _repeat in schedule.order(costly, 1)))) == 2
    assert not schedule.interleaved(costly)
    assert schedule.interleaved(points("storage_pools.data.mount_options"))


def test_stages_run_in_order():
    plan = [Point("fio", "late", repeats=2, stage=2), Point("fio", "early", repeats=2)]
    assert [point.case for point, _repeat in schedule.order(plan, 1)] == ["early", "early", "late", "late"]


@given(st.lists(st.tuples(st.sets(st.sampled_from("xyz")), st.integers(1, 3)), min_size=1, max_size=5), st.integers())
def test_every_sample_runs_once_and_no_client_drives_two_servers_at_a_time(servers, seed):
    clients = {f"s{n}": names for n, (names, _repeats) in enumerate(servers)}
    plans = {f"s{n}": points(repeats=repeats, remote=True) for n, (_names, repeats) in enumerate(servers)}
    steps = schedule.build(plans, clients, seed)
    wanted = [(server, it.key, n + 1) for server, plan in plans.items() for it in plan for n in range(it.repeats)]
    assert Counter(samples(steps)) == Counter(wanted)
    for step in steps:
        busy = [client for server in step.servers for client in clients[server]]
        assert len(busy) == len(set(busy))
        assert all(bool(clients[server]) == step.remote for server in step.servers)


def test_legs_switch_each_server_before_it_is_measured_under_a_variant():
    steps = schedule.build({"a": points(remote=True), "b": points(remote=True)}, {"a": ["x"], "b": []}, 3)
    in_force, measured = {}, []
    for leg in schedule.segments(steps):
        if leg.kind == "switch":
            in_force.update(dict.fromkeys(leg.servers, steps[leg.steps[0]].point.variant))
            continue
        measured += leg.steps
        assert all(in_force[server] == steps[n].point.variant for n in leg.steps for server in steps[n].servers)
    assert measured == list(range(len(steps)))


def test_a_resumed_schedule_is_the_rest_of_the_first():
    whole = samples(schedule.build({"a": points()}, {"a": []}, 5))
    assert samples(schedule.build({"a": points()}, {"a": []}, 5, done=[(*it, False) for it in whole[:7]])) == whole[7:]


def test_the_lease_of_an_idle_client_bridges_the_whole_wait():
    steps = schedule.build({"a": [Point("fio", "x", repeats=4, seconds=99)]}, {"a": ["idle"]}, 1)
    assert schedule.longest_wait(steps, [100] * 4, {"a": ["idle"]}) == 400
    assert schedule.longest_wait(steps, [100] * 4, {"a": []}) == 100
