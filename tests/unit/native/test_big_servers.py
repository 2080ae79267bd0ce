"""The memory suite on synthetic servers of each maker, and on many NUMA nodes."""

from dataclasses import replace

import pytest

from plugins.plugin_utils.benchmark import catalogue
from plugins.plugin_utils.suites.memory.nodes import spread_pairs
from tests.fixtures.native.contexts import GIB, synthetic_host, trial_of

MEMORY = catalogue.suite("memory")
MIB = 2**20
EVERY_PAIR = {"cpu_node": "each", "memory_node": "each"}


def server(cores, nodes, cores_a_cache, cache, memory=768 * GIB):
    host = synthetic_host([(cpu * nodes // cores, (cpu,)) for cpu in range(cores)], (memory // nodes,) * nodes)
    return host, [{"size": cache, "cpus": range(at, at + cores_a_cache)} for at in range(0, cores, cores_a_cache)]


CHIPLETS = server(192, 2, 8, 32 * MIB)
ONE_CACHE_A_SOCKET = server(128, 2, 64, 320 * MIB)
HIDDEN_SYSTEM_CACHE = server(80, 1, 1, MIB, 256 * GIB)


@pytest.mark.parametrize(
    ("machine", "case", "params", "size"),
    [
        (CHIPLETS, "latency", {}, 3 * GIB),
        (CHIPLETS, "latency", {"cpu_node": 1}, 1536 * MIB),
        (CHIPLETS, "triad", {}, 3 * GIB),
        (CHIPLETS, "triad", {"cores": 1}, GIB),
        (ONE_CACHE_A_SOCKET, "latency", {}, 2560 * MIB),
        (HIDDEN_SYSTEM_CACHE, "latency", {}, GIB),
        (HIDDEN_SYSTEM_CACHE, "triad", {}, GIB),
        (server(2, 1, 2, 8 * MIB, 4 * GIB), "latency", {}, 64 * MIB),
    ],
)
def test_the_working_set_is_far_beyond_every_cache(machine, case, params, size):
    assert MEMORY.workload(trial_of("memory", case, *machine, **params)).resolved["size"] == size


@pytest.mark.parametrize(
    ("case", "params", "stores", "method"),
    [
        ("triad", {}, "streaming", 2),
        ("triad", {"size": "8G"}, "streaming", 2),
        ("triad", {"size": "1M"}, "cached", 1),
        ("triad", {"size": "8G", "stores": "cached"}, "cached", 1),
        ("triad", {"stores": "cached"}, "cached", 2),
        ("latency", {}, None, 2),
        ("latency", {"size": "8G"}, None, 1),
    ],
)
def test_stores_stream_beyond_the_caches_and_what_changed_has_a_new_method(case, params, stores, method):
    context = trial_of("memory", case, *CHIPLETS, **params)
    (command,) = MEMORY.workload(context).loads["sut1"].commands
    assert dict(word.split("=") for word in command.argv[1:]).get("stores") == stores
    assert MEMORY.method(context) == method


@pytest.mark.parametrize("case", ["triad", "latency"])
def test_the_estimate_counts_all_the_time_before_the_window(case):
    context = trial_of("memory", case, *CHIPLETS, size="100G")
    work = MEMORY.workload(context)
    each_sample = sum(cost.seconds for cost in MEMORY.costs(context) if cost.lasts == "sample")
    assert each_sample > 30
    assert MEMORY.seconds(context.point) + each_sample == pytest.approx(work.delay + work.seconds, abs=0.1)


@pytest.mark.parametrize("nodes", range(1, 25))
@pytest.mark.parametrize("most", [16, 64])
def test_few_pairs_still_hold_each_nodes_own_memory(nodes, most):
    pairs = spread_pairs(range(nodes), range(nodes), most)
    assert len(set(pairs)) == len(pairs) <= most
    assert sum(row == column for row, column in pairs) == min(nodes, most)
    assert nodes**2 > most or len(pairs) == nodes**2


def test_sixteen_nodes_are_each_measured_against_near_and_far_memory():
    context = trial_of("memory", "triad", *server(128, 16, 8, 32 * MIB), **EVERY_PAIR, max_pairs=64)
    points = MEMORY.fit(context)
    assert [it.params["memory_node"] for it in points if it.params["cpu_node"] == 5] == [1, 5, 9, 13]
    whole = MEMORY.fit(trial_of("memory", "triad", *server(128, 16, 8, 32 * MIB), **EVERY_PAIR))
    assert (len(points), len(whole)) == (64, 256)
    assert all(point in whole for point in points)
    assert MEMORY.fit(replace(context, point=points[0])) == points[:1]
