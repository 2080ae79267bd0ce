import json
from dataclasses import replace

import pytest

from plugins.module_utils.system.probe import Probe
from plugins.module_utils.system.topology import last_level_caches
from plugins.plugin_utils.benchmark import catalogue
from plugins.plugin_utils.core.errors import DoesNotFit, LabError
from tests.fixtures.native.contexts import GIB, raw_of, synthetic_host, trial_of

CPU, MEMORY = catalogue.suite("cpu"), catalogue.suite("memory")
MIB = 2**20
# Nodes 0 and 1 have CPUs with SMT; node 1 has no memory, and node 2 has nothing else.
ODD = synthetic_host([(0, (0, 4)), (0, (1, 5)), (1, (2, 6)), (1, (3, 7))], (64 * GIB, 0, 8 * GIB))
CACHES = [{"size": 32 * MIB, "cpus": [0, 1, 4, 5]}, {"size": 96 * MIB, "cpus": [2, 3, 6, 7]}]
BIG_CACHES = [{"size": 512 * MIB, "cpus": [0, 1, 4, 5]}, {"size": GIB, "cpus": [2, 3, 6, 7]}]
HONEST = {"verified": True, "workers": 4, "least_cpu_share": 1, "warmup": 0.2, "rate": 8e9, "series": [8e9] * 5}


def arguments(suite, context):
    (command,) = suite.workload(context).loads["sut1"].commands
    return dict(word.split("=") for word in command.argv[1:])


def parsed(suite, context, **result):
    text = json.dumps({**HONEST, "node_share": 1, "huge_page_share": 1, **result})
    return suite.parse(context, suite.workload(context), raw_of(context, text))


def flagged(outcome):
    return {check.name: check.status for check in outcome.checks if check.status in ("suspect", "invalid")}


def test_each_stands_for_the_nodes_that_have_cpus_and_those_that_have_memory():
    context = trial_of("memory", "triad", ODD, CACHES, cpu_node="each", memory_node="each")
    points = MEMORY.fit(context)
    assert [(it.params["cpu_node"], it.params["memory_node"]) for it in points] == [(0, 0), (0, 2), (1, 0), (1, 2)]
    last = arguments(MEMORY, replace(context, point=points[-1]))
    assert (last["cpus"], last["node"]) == ("2,3", "2")


@pytest.mark.parametrize(
    ("params", "caches", "expected"),
    [({}, BIG_CACHES, 6 * GIB), ({"cores": 1}, BIG_CACHES, 2 * GIB), ({}, [], GIB), ({"size": "1M"}, CACHES, MIB)],
)
def test_arrays_are_four_times_the_caches_in_use(params, caches, expected):
    assert int(arguments(MEMORY, trial_of("memory", "copy", ODD, caches, **params))["size"]) == expected


def test_a_working_set_that_memory_keeps_near_the_cache_is_suspect():
    context = trial_of("memory", "triad", synthetic_host(memory=(600 * MIB,)), CACHES)
    assert int(arguments(MEMORY, context)["size"]) == 100 * MIB
    assert flagged(parsed(MEMORY, context)) == {"working_set": "suspect"}


@pytest.mark.parametrize(
    ("result", "expected"),
    [
        ({}, {}),
        ({"node_share": None}, {}),
        ({"verified": False}, {"result": "invalid"}),
        ({"node_share": 0.5}, {"memory_node": "invalid"}),
        ({"least_cpu_share": 0.5}, {"cpu_share": "suspect"}),
        ({"series": [8e9, 0, 8e9, 8e9]}, {"stalls": "suspect"}),
    ],
)
def test_lies_are_caught_and_honest_samples_are_not(result, expected):
    assert flagged(parsed(MEMORY, trial_of("memory", "triad", ODD, CACHES, memory_node=2), **result)) == expected


@pytest.mark.parametrize(
    ("pinned", "used", "expected"), [(True, 5, {}), (True, 3, {"cpu_share": "suspect"}), (False, 3, {})]
)
def test_two_pinned_tasks_must_have_had_their_cpu_between_them(pinned, used, expected):
    context = trial_of("cpu", "process_switch", ODD, pinned=pinned)
    raw = raw_of(context, json.dumps({**HONEST, "least_cpu_share": 0.5}), used)
    assert flagged(CPU.parse(context, CPU.workload(context), raw)) == expected


def test_no_work_fails_the_sample():
    with pytest.raises(LabError, match="did no work"):
        parsed(CPU, trial_of("cpu", "syscall", ODD), rate=0)
    context = trial_of("cpu", "primes", ODD)
    with pytest.raises(LabError, match="no finished event"):
        CPU.parse(context, CPU.workload(context), raw_of(context, "total time: 5.0s\ntotal number of events: 0"))


def test_a_cost_is_what_each_worker_sees():
    outcome = parsed(CPU, trial_of("cpu", "syscall", ODD, cores=4), rate=4e7)
    assert (outcome.metrics[outcome.primary].value, outcome.operations) == (pytest.approx(100e-9), 4e7)


def test_the_clock_is_of_one_thread_a_core_and_shows_a_boost_that_ends():
    context = trial_of("cpu", "clock", ODD)
    assert arguments(CPU, context)["cpus"] == "0,1,2,3"
    metrics = parsed(CPU, context, rate=13e9, series=[16e9, 12e9, 12e9, 12e9]).metrics
    assert {name: it.value for name, it in metrics.items()} == {
        "clock": 3.25e9,
        "clock_at_start": 4e9,
        "clock_at_end": 3e9,
    }


@pytest.mark.parametrize(("pinned", "cpus"), [(True, (0,)), (False, tuple(range(8)))])
def test_tasks_that_are_not_pinned_may_go_anywhere(pinned, cpus):
    assert CPU.workload(trial_of("cpu", "thread_switch", ODD, pinned=pinned)).cpus == cpus


@pytest.mark.parametrize(("arch", "flag"), [("x86_64", "-march=native"), ("aarch64", "-mcpu=native")])
def test_programs_are_built_for_the_cpu_at_hand(arch, flag):
    call = MEMORY.preparation(trial_of("memory", "add", synthetic_host(arch=arch))).call
    assert flag in call.arguments["flags"]
    assert set(call.arguments["sources"]) == {"bandwidth.c", "pages.h", "stores.h", "harness.h"}


@pytest.mark.parametrize(
    ("suite", "case", "params", "message"),
    [
        ("cpu", "syscall", {"pattern": "random"}, "syscall takes no pattern"),
        ("cpu", "syscall", {"program": "clock"}, "Choose another case"),
        ("memory", "copy", {"kernel": "triad"}, "copy takes no kernel"),
        ("memory", "latency", {"stores": "cached"}, "latency takes no stores"),
        ("memory", "copy", {"cpu_node": "each", "max_pairs": 4}, "Set cpu_node and memory_node to each"),
        ("memory", "latency", {"stride": 60}, "multiple of 8"),
        ("memory", "latency", {"size": "4k", "stride": "4k"}, "too small"),
        ("memory", "copy", {"cpu_node": 0, "cores": {"node": 1}}, "both say where to run"),
    ],
)
def test_contradictions_are_refused(suite, case, params, message):
    with pytest.raises(LabError, match=message):
        catalogue.suite(suite).validate(trial_of(suite, case, ODD, **params).point, None)


@pytest.mark.parametrize(
    ("suite", "case", "host", "params", "message"),
    [
        ("memory", "copy", ODD, {"memory_node": 1}, "memory_node 1 is absent or empty"),
        ("memory", "copy", ODD, {"memory_node": "each", "size": "2G"}, "over half of the memory"),
        ("cpu", "primes", synthetic_host(), {"cores": "smt_pair"}, "SMT siblings are needed"),
        ("cpu", "false_sharing", ODD, {"cores": 1}, "two CPUs"),
    ],
)
def test_what_a_host_cannot_run_does_not_fit(suite, case, host, params, message):
    with pytest.raises(DoesNotFit, match=message):
        catalogue.suite(suite).fit(trial_of(suite, case, host, **params))


def test_last_level_caches_are_counted_once_each(tmp_path):
    root = tmp_path / "sys/devices/system/cpu"
    for cpu in range(4):
        levels = [
            (1, "Instruction", "64K", cpu),
            (2, "Unified", "1024K", cpu),
            (3, "Unified", "32768K", ("0-1", "2-3")[cpu // 2]),
        ]
        for index, values in enumerate(levels):
            folder = root / f"cpu{cpu}/cache/index{index}"
            folder.mkdir(parents=True)
            for name, value in zip(("level", "type", "size", "shared_cpu_list"), values):
                (folder / name).write_text(f"{value}\n")
    (root / "online").write_text("0-4\n")
    assert last_level_caches(Probe(tmp_path)) == [
        {"size": 32 * MIB, "cpus": [0, 1]},
        {"size": 32 * MIB, "cpus": [2, 3]},
    ]
