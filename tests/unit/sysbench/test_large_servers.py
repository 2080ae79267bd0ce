"""What points come to on synthetic servers of up to 512 CPUs."""

from dataclasses import replace

import pytest

from plugins.plugin_utils.core.errors import DoesNotFit
from plugins.plugin_utils.mysql.desired import Mysql
from plugins.plugin_utils.suites.sysbench.sizing import Sizing
from plugins.plugin_utils.suites.sysbench.suite import SUITE
from tests.fixtures.services import contexts
from tests.fixtures.services.synthetic import GIB, host, resolved

HEADLINE = {"tables": 16, "size_per_cpu": "128M"}


def context(params, case="oltp_read_write", cpus=512, memory=1024, clients=(64,), variant=None, **variables):
    server = host(cores=cpus // 4, node_memory=memory * GIB // 2, clients=len(clients))
    server = replace(server, services=resolved(Mysql, **variables, **(variant or {})).plan(server).services)
    loaders = tuple(host(1, size // 2, name=name) for name, size in zip(server.clients, clients))
    return replace(contexts.context("sysbench", case, params, variant=variant), server=server, loaders=loaders)


def threads_by_client(point):
    return {name: [it.threads for it in load.commands] for name, load in SUITE.workload(point).loads.items()}


def seconds(point, kind):
    return sum(cost.seconds for cost in SUITE.costs(point) if cost.kind == kind)


@pytest.mark.parametrize(("cpus", "memory", "size"), [(64, 512, 8), (68, 512, 8.5), (512, 1024, 64), (512, 24, 8)])
def test_data_grows_with_the_cpus_as_long_as_the_buffer_pool_holds_it(cpus, memory, size):
    sizing = Sizing.of(context(HEADLINE, cpus=cpus, memory=memory))
    assert sizing.cached == sizing.size == pytest.approx(size * GIB, rel=1e-5)


def test_loads_and_variants_share_one_dataset():
    points = [context({**HEADLINE, "threads": threads}) for threads in (1, 4096)]
    points += [context(HEADLINE, variant=it) for it in ({"mysql_cpus": 8}, {"mysql_profile": "stock"})]
    assert len({Sizing.of(point).schema for point in points}) == 1


@pytest.mark.parametrize("cpus", [4, 64, 128, 132, 512])
def test_a_search_can_double_four_times_under_the_tuned_profile(cpus):
    assert SUITE.first_load(context(HEADLINE, cpus=cpus), "threads") == cpus
    point = context({**HEADLINE, "threads": 16 * cpus}, cpus=cpus)
    assert SUITE.fit(point) == [point.point]


@pytest.mark.parametrize("cramped", [{"mysql_profile": "stock"}, {"memory": 4}])
def test_a_search_starts_lower_where_the_server_takes_few_threads(cramped):
    first = SUITE.first_load(context(HEADLINE, **cramped), "threads")
    assert SUITE.fit(context({**HEADLINE, "threads": 4 * first}, **cramped))
    with pytest.raises(DoesNotFit, match="or use fewer threads"):
        SUITE.fit(context({**HEADLINE, "threads": 5 * first}, **cramped))


def test_a_pilot_is_shorter_and_keeps_the_points_name():
    full, quick = (context({"time": time, "warmup": warmup}).point for time, warmup in (("60s", "30s"), ("3s", "1s")))
    assert (SUITE.seconds(SUITE.pilot(full)), SUITE.pilot(full).key, SUITE.pilot(quick)) == (30, full.key, quick)


def test_clients_get_threads_by_their_cpus_and_no_process_more_than_luajit_holds():
    point = context({"threads": 1800}, clients=(64, 8))
    assert threads_by_client(point) == {"load1": [400] * 4, "load2": [200]}
    assert len({it.name for it in SUITE.workload(point).loads["load1"].commands}) == 4
    assert threads_by_client(context({"threads": 200, "tables": 100})) == {"load1": [67, 67, 66]}


def test_many_threads_start_together_and_the_window_waits_for_them():
    few, many = (SUITE.workload(context({**HEADLINE, "threads": threads})) for threads in (16, 4096))
    assert not any("--start-after" in word for word in few.loads["load1"].commands[0].argv)
    assert all(f"--start-after={many.delay - few.delay:.0f}" in it.argv for it in many.loads["load1"].commands)
    assert many.seconds == few.seconds


def test_a_client_short_of_ports_is_named():
    point = context({"threads": 4096})
    point.loaders[0].limits["local_ports"] = 3000
    with pytest.raises(DoesNotFit, match="load1 would open 4,096 connections"):
        SUITE.fit(point)


@pytest.mark.parametrize(
    ("params", "case", "reset", "method"),
    [
        ({}, "oltp_read_write", "copy", 1),
        ({"data_size": "16G"}, "oltp_insert", "copy", 1),
        ({"data_size": "17G"}, "oltp_insert", "in_place", 2),
        ({"table_size": 10**8}, "oltp_write_only", "in_place", 2),
        ({"data_size": "0.01x"}, "oltp_read_write", "in_place", 2),
        ({**HEADLINE, "rand_type": "special"}, "oltp_read_write", "copy", 2),
        (HEADLINE, "oltp_point_select", "none", 1),
    ],
)
def test_the_reset_and_the_method_follow_the_parameters_and_not_the_host(params, case, reset, method):
    for point in (context(params, case), context(params, case, cpus=4, memory=4)):
        assert (SUITE.preparation(point).call.arguments["reset"], SUITE.method(point)) == (reset, method)
        assert (SUITE.settling(point) is None) == (reset == "none")


def test_terabytes_are_loaded_by_every_cpu_and_not_copied():
    large, small = (context({"data_size": size}, memory=1536) for size in ("2x", "20G"))
    assert SUITE.preparation(large).call.arguments["sessions"] == 512
    assert seconds(large, "resetting") == seconds(small, "resetting") < 5
    assert seconds(large, "loading") > 50 * seconds(small, "loading")


def test_data_that_is_there_costs_no_loading():
    point = context(HEADLINE)
    sizing, whole = Sizing.of(point), seconds(point, "loading")
    for present, left in ((sizing.size // 4, 0.75), (sizing.size, 0)):
        sizing.instances[0]["datasets"] = {sizing.schema: present}
        assert seconds(point, "loading") == pytest.approx(left * whole)
