"""The load on synthetic servers and clients of many sizes."""

import re
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from plugins.plugin_utils.core.errors import DoesNotFit
from plugins.plugin_utils.nginx.desired import Nginx
from plugins.plugin_utils.suites.wrk.sizing import divide
from plugins.plugin_utils.suites.wrk.suite import SUITE
from tests.fixtures.services import contexts
from tests.fixtures.services.synthetic import host, resolved


def lab(params, server=128, clients=(64,), limits=None, case="keepalive", **variables):
    """`server` and `clients` are numbers of CPUs, and `limits` those of each client."""
    sut = host(nodes=1, cores=server // 2, clients=len(clients))
    sut = replace(sut, services=resolved(Nginx, **variables).plan(sut).services)
    loaders = tuple(host(nodes=1, cores=cpus // 2, name=name) for name, cpus in zip(sut.clients, clients))
    for loader in loaders:
        loader.limits.update(limits or {})
    return replace(contexts.context("wrk", case, params), server=sut, loaders=loaders or (sut,))


def started(workload):
    """The threads and connections of each client's processes, as their command lines have them."""
    lines = [[" ".join(it.argv) for it in load.commands] for load in workload.loads.values()]
    found = [re.findall(r"--threads=(\d+) --connections=(\d+)", " ".join(own)) for own in lines]
    return [[(int(threads), int(connections)) for threads, connections in own] for own in found]


@pytest.mark.parametrize(
    ("params", "scene", "expected"),
    [
        ({"connections": "16x"}, {"clients": (64, 64, 64)}, [[(64, 704)], [(64, 704)], [(64, 640)]]),
        ({"connections": 683}, {}, [[(43, 473), (21, 210)]]),
        ({"connections": 720}, {"clients": (64, 8)}, [[(64, 640)], [(8, 80)]]),
        ({"connections": 18}, {"clients": (64, 8)}, [[(16, 16)], [(2, 2)]]),
        ({"connections": 1}, {"clients": (8, 64)}, [[], [(1, 1)]]),
        ({"connections": 64}, {"limits": {"cpu_quota": 1.5}}, [[(2, 64)]]),
        ({"connections": 64, "threads": 4}, {"clients": (64, 8)}, [[(4, 32)], [(4, 32)]]),
    ],
)
def test_every_client_uses_its_cpus_and_what_runs_is_recorded(params, scene, expected):
    workload = SUITE.workload(lab(params, **scene))
    assert started(workload) == expected
    for (name, load), own in zip(workload.loads.items(), expected):
        threads, connections = [it[0] for it in own], sum(it[1] for it in own)
        assert [it.threads for it in load.commands if it.name != "idle"] == threads
        assert workload.resolved["by_client"][name] == {"threads": sum(threads), "connections": connections}
        assert len({it.name for it in (*load.commands, *load.warmup)}) == max(1, 2 * len(own))


@given(st.integers(1, 100_000), st.lists(st.integers(1, 512), min_size=1, max_size=8))
def test_no_connection_is_lost_and_no_cpu_left_out(connections, cpus):
    clients = divide(connections, cpus)
    processes = [it for own in clients for it in own]
    assert sum(it.connections // it.threads * it.threads for it in processes) == connections
    assert sum(it.threads for it in processes) == min(connections, sum(cpus))
    assert all(sum(it.threads for it in own) <= most for own, most in zip(clients, cpus))
    assert sum(map(bool, clients)) == min(connections, len(cpus))
    assert len(processes) <= len(cpus) + 1


@pytest.mark.parametrize(
    ("connections", "scene", "message"),
    [
        (100_000, {}, "load1 would open 100,000 connections, and has local ports for 28,168. Add a host"),
        (100_000, {"clients": ()}, "sut1 would open 100,000"),
        (40_000, {"clients": (64, 8)}, "load1 would open 35,560"),
        (4096, {"limits": {"open_files": 4096}}, "on load1 would open 4,288 files, and may open 4,096"),
        ("1000x", {"nginx_profile": "stock"}, "Raise nginx_connections_per_worker"),
        (300_000, {"server": 400, "nginx_profile": "stock"}, "more than the 241,600 that nginx's workers can hold"),
    ],
)
def test_connections_that_a_host_cannot_hold_do_not_fit(connections, scene, message):
    with pytest.raises(DoesNotFit, match=message):
        SUITE.fit(lab({"connections": connections}, **scene))


def test_an_experiment_leaves_out_the_step_at_which_a_local_load_has_no_core():
    context = lab({}, clients=(), nginx_cpus="all")
    own = replace(context.point, variant={"nginx_cpus": "all"})
    assert SUITE.fit(replace(context, point=own)) == [own]
    with pytest.raises(DoesNotFit, match="leave none for wrk"):
        SUITE.fit(replace(context, point=replace(own, optional=True)))


@pytest.mark.parametrize("profile", ["stock", "tuned"])
@pytest.mark.parametrize("cpus", [2, 64, 384, 512])
def test_the_profiles_carry_a_search_to_128_connections_a_cpu(cpus, profile):
    scene = {"server": cpus, "clients": (64,) * 4, "nginx_profile": profile}
    first = SUITE.first_load(lab({}, **scene), "connections")
    assert first == 2 * cpus
    for doubling in range(7):
        context = lab({"connections": first << doubling}, **scene)
        assert SUITE.fit(context) == [context.point]


@pytest.mark.parametrize(("declared", "expected"), [(("20s", "3s"), 6), (("2s", "0s"), 2)])
def test_a_pilot_is_never_longer_than_its_point(declared, expected):
    point = lab(dict(zip(("duration", "warmup"), declared))).point
    assert SUITE.seconds(SUITE.pilot(point)) == expected


def test_the_method_depends_on_the_point_and_not_on_the_hosts():
    assert {SUITE.method(lab({}, clients=clients)) for clients in ((), (2,), (64, 6, 6))} == {2}
    single = lab({"connections": 1})
    assert SUITE.method(single) == 1
    assert SUITE.method(replace(single, point=replace(single.point, peak="connections"))) == 2


def test_a_file_to_serve_is_paid_for_once_and_the_access_log_in_each_sample():
    costs = SUITE.costs(lab({"body": "3G", "warmup": "0s"}, nginx_profile="stock"))
    assert [(it.kind, it.lasts) for it in costs] == [("filling", "run"), ("logging", "sample")]
    assert costs[0].written == 3 * 2**30
    assert SUITE.costs(lab({"body": "memory", "warmup": "0s"})) == []
