"""Synthetic output, laid out as tools/perf/util/stat-display.c prints it, with the names and units of pmu-events."""

import pytest

from plugins.module_utils.instruments import perf as perf_module
from plugins.module_utils.instruments.perf import NO_ROOM, Perf
from plugins.module_utils.system.probe import Output
from plugins.plugin_utils.checks import counters, topdown
from tests.fixtures.files import synthetic_tree

NAMES = ("retiring", "bad_speculation", "frontend_bound", "backend_bound")


def printed(unit, names=NAMES, values=(30.0, 5.0, 25.0, 40.0)):
    first, *others = (f"{value};{unit}{name}" for name, value in zip(names, values))
    rows = [f"900;;slots;1000;100.00;{first}", *(f";;;;;{it}" for it in others)]
    return "\n".join(["100;;cycles;1000;100.00;;", "80;;instructions;1000;100.00;0.80;insn per cycle", *rows, ""])


def record(output, **more):
    plain = {"events": counters.event_list("topdown"), "cgroup": False, "refused": {}, "reason": None}
    return {**plain, "output": output, **more}


@pytest.mark.parametrize(
    "output",
    [
        printed("%  tma_"),
        printed("", [name.title() for name in NAMES], (0.3, 0.05, 0.25, 0.4)),
        printed("%slots  "),
        printed("percent of slots  "),
        printed("percent of slots  ", ("retired_fraction", "slots_lost_misspeculation_fraction", *NAMES[2:])),
    ],
    ids=["Intel", "Intel before perf 6.1", "AMD", "Neoverse", "AmpereOne"],
)
def test_the_four_shares(output):
    assert [it.value for it in topdown.metrics(record(output)).values()] == pytest.approx([0.3, 0.05, 0.25, 0.4])
    assert counters.parse(record(output))["cycles"]["value"] == 100


def test_amds_fifth_share_completes_the_sum():
    output = printed("%  ", (*NAMES, "smt_contention"), (20.0, 5.0, 20.0, 30.0, 25.0))
    assert topdown.metrics(record(output))["topdown_smt_contention"].value == 0.25


@pytest.mark.parametrize(
    ("given", "words"),
    [
        (record(printed("%  ", values=(30.0, 87.9, 25.0, 40.0))), "add up to 183%"),
        (record(printed("%  ", NAMES[2:])), "no figure for retiring, bad_speculation"),
        (record(printed("%  tma_") * 2), "of two kinds"),
        (record("", refused={"topdown": perf_module.NO_TOPDOWN}), "has no top-down metrics"),
    ],
)
def test_shares_that_cannot_be_right_are_null(given, words):
    assert {(it.value, words in it.reason) for it in topdown.metrics(given).values()} == {(None, True)}


def test_an_event_that_a_metric_counts_again_is_not_doubled():
    assert counters.parse(record(printed("%  ") + "101;;cycles;1000;100.00;;\n"))["cycles"]["value"] == 100


@pytest.mark.parametrize(
    ("free", "asked", "dropped"),
    [(6, "default", 0), (5, "default", 2), (2, "default", 4), (5, ["default", "cache-misses"], 2)],
)
def test_the_default_set_is_cut_to_the_free_counters(tmp_path, monkeypatch, free, asked, dropped):
    probe = synthetic_tree(tmp_path, {"sys/bus/event_source/devices/cpu/type": "4"})
    software = ("context-switches", "cpu-migrations", "page-faults")

    def hardware(argv):
        return [it for word in argv if (it := word.partition("--event=")[2]) and it not in software]

    def run(argv, _timeout):
        share = min(100, 100 * free / len(hardware(argv)))
        return Output(0, "", "".join(f"5;;{event};1000;{share:.2f};;\n" for event in hardware(argv)))

    launched = []
    monkeypatch.setattr(probe, "run", run)
    monkeypatch.setattr(perf_module, "find_perf", lambda _probe: "perf")
    monkeypatch.setattr(Perf, "launch", lambda _self, argv: launched.append(hardware(argv)) or True)
    options = {"events": counters.event_list(asked), "spare": counters.spare_events(asked)}
    refused = Perf({**options, "cpus": [0, 1], "cgroup": False}, tmp_path, probe).result()["refused"]
    assert (len(launched[0]), list(refused.values())) == (6 - dropped, [NO_ROOM] * dropped)
    assert {"cycles", "instructions", *(asked[1:] if isinstance(asked, list) else ())} <= set(launched[0])
