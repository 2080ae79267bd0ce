"""What points come to on synthetic servers of up to 512 CPUs."""

from dataclasses import replace

import pytest

from plugins.module_utils.mysql.datadir import DATASET
from plugins.plugin_utils.core.errors import DoesNotFit
from plugins.plugin_utils.mysql.desired import Mysql
from plugins.plugin_utils.suites.tpcc.sizing import Scale
from plugins.plugin_utils.suites.tpcc.suite import SUITE
from tests.fixtures.services import contexts
from tests.fixtures.services.synthetic import GIB, host, resolved


def context(params=None, cpus=512, memory=1024, clients=(64,), free=10_000, **variables):
    server = host(cores=cpus // 4, node_memory=memory * GIB // 2, clients=len(clients))
    server = replace(server, services=resolved(Mysql, **variables).plan(server).services)
    server.services["mysql"].details["free"] = free * GIB
    loaders = tuple(host(1, size // 2, name=name) for name, size in zip(server.clients, clients)) or (server,)
    return replace(contexts.context("tpcc", "standard", params), server=server, loaders=loaders)


def options(point):
    return {
        name: [dict(word[2:].split("=") for word in it.argv if "=" in word) for it in load.commands]
        for name, load in SUITE.workload(point).loads.items()
    }


def seconds(point, kind):
    return sum(cost.seconds for cost in SUITE.costs(point) if cost.kind == kind)


@pytest.mark.parametrize("cpus", [64, 512])
def test_the_defaults_grow_with_the_server(cpus):
    point = context(cpus=cpus, memory=2 * cpus)
    scale = Scale.of(point)

    assert SUITE.fit(point) == [point.point]
    assert (scale.warehouses, scale.threads, scale.cached) == (10 * cpus, 4 * cpus, scale.size)
    assert DATASET.fullmatch(scale.schema)


def test_clients_and_instances_divide_the_work():
    point = context({"warehouses": 1001, "threads": 600}, clients=(64, 32), mysql_instances="per_node")

    found = {
        name: [(it["port"], it["threads"], it["warehouses"]) for it in own] for name, own in options(point).items()
    }

    assert list(found.values()) == [[("13306", each, "500"), ("13307", each, "500")] for each in ("200", "100")]
    assert SUITE.workload(point).resolved["warehouses"] == 1000


def test_a_client_without_a_thread_waits():
    loads = SUITE.workload(context({"threads": 1}, clients=(8, 8))).loads

    assert [load.commands[0].name for load in loads.values()] == ["go-tpc", "idle"]


def test_only_the_hosts_that_run_the_load_may_log_in():
    remote, local = context(clients=(8, 8)), context(clients=())

    assert SUITE.preparation(remote).call.arguments["hosts"] == sorted(set(remote.server.clients.values()))
    assert SUITE.preparation(local).call.arguments["hosts"] == [local.server.address]


@pytest.mark.parametrize(
    ("params", "more", "advice"),
    [
        ({"warehouses": 1000}, {"free": 80}, "80 GiB, too little for 1,000 warehouses"),
        ({"warehouses": 10, "time": "10h"}, {"free": 500}, "Lower warehouses or time"),
        ({"threads": 200}, {"mysql_profile": "stock"}, r"mysql_settings: \{max_connections: 203\}"),
        ({"threads": 100}, {"mysql_settings": {"max_prepared_stmt_count": 6000}}, "max_prepared_stmt_count of 6300"),
        ({"threads": 4000}, {"memory": 8}, "of the server's memory"),
        ({"warehouses": 1}, {"mysql_instances": "per_node"}, "Raise warehouses"),
        ({"threads": 1}, {"mysql_instances": "per_node"}, "Raise threads"),
        ({"threads": 4000, "time": 5}, {}, "to connect"),
    ],
)
def test_what_does_not_fit_is_refused(params, more, advice):
    with pytest.raises(DoesNotFit, match=advice):
        SUITE.fit(context(params, **more))


def test_a_search_starts_where_it_can_double_twice():
    assert SUITE.first_load(context(), "threads") == 512
    assert SUITE.first_load(context(mysql_profile="stock"), "threads") == (151 - 3) // 4


def test_only_missing_warehouses_are_estimated():
    fresh, half, whole = (context({"warehouses": 1000}) for _ in range(3))
    for point, share in ((half, 0.5), (whole, 1)):
        scale = Scale.of(point)
        scale.instances[0]["datasets"] = {scale.schema: int(share * scale.size)}

    assert seconds(whole, "loading") == 0
    assert seconds(half, "loading") == pytest.approx(seconds(fresh, "loading") / 2, rel=0.1)
    assert seconds(whole, "resetting") == seconds(fresh, "resetting") > 0
