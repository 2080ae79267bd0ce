"""What `validate` says of the report's options, and that the gate would have said the same hours later."""

import pytest

from plugins.plugin_utils.checks.counters import EVENT_SETS, event_list
from plugins.plugin_utils.core.variables import Variables
from plugins.plugin_utils.preflight import report_options
from plugins.plugin_utils.report.options import read_options
from tests.fixtures.plans import select
from tests.fixtures.report.points import reported
from tests.fixtures.report.synthetic import repeats

FIO = {"suite": "fio", "case": "randread_4k", "sweep": {"iodepth": [1, 32]}}


def found(plan=(FIO,), hosts=("sut1",), check=report_options.problems, **options):
    points = select(benchmark_plan=list(plan)).points
    given = Variables({f"report_{name}": value for name, value in options.items()})
    return check(read_options("report", given), dict.fromkeys(hosts, points))


@pytest.mark.parametrize(
    ("threshold", "words"),
    [
        ({"case": "randread_4kk", "min": 1}, 'Did you mean "randread_4k"?'),
        ({"suite": "wrk", "min": 1}, 'the plan has no suite "wrk"'),
        ({"host": "sut2", "min": 1}, 'the host "sut2" is not measured'),
        ({"params": {"iodepth": 64}, "min": 1}, "no point is declared with iodepth=64"),
        ({"variant": {"kernel_thp": "never"}, "min": 1}, "no point is declared with kernel_thp=never"),
        ({"metric": "p99", "max": "2ms"}, 'Did you mean "latency_p99"?'),
        ({"metric": "iops", "min": "2 GB/s"}, "iops is in 1/s, and the bound in B/s"),
    ],
)
def test_a_threshold_that_cannot_pass_is_refused(threshold, words):
    (problem,) = found(thresholds=[threshold])
    assert problem.startswith("report_thresholds[0]: ")
    assert words in problem
    assert not reported(repeats(9, p99=1e-4, params={"iodepth": 32}), thresholds=[threshold]).gate.passed


@pytest.mark.parametrize(
    "threshold",
    [
        {"case": "randread_4k", "params": {"iodepth": "32"}, "host": "sut1", "min": "500k"},
        {"metric": "latency_p99_99", "max": "2ms"},
        {"metric": "ipc", "min": 1},
        {"params": {"section": "read"}, "min": 1},
    ],
)
def test_a_threshold_that_may_pass_is_let_through(threshold):
    assert found(thresholds=[threshold]) == []


def test_a_commands_metrics_are_its_own():
    cases = {"command": {"own": {"argv": ["true"], "metrics": {"speed": {"pattern": "(1)", "unit": "MB/s"}}}}}
    points = select(benchmark_cases=cases, benchmark_plan=[{"suite": "command", "case": "own"}]).points
    thresholds = [{"metric": name, "min": "1 GB/s"} for name in ("speed", "sped")]
    (problem,) = report_options.problems(
        read_options("report", Variables({"report_thresholds": thresholds})), {"a": points}
    )
    assert 'no metric "sped". Did you mean "speed"?' in problem


@pytest.mark.parametrize(
    ("plan", "hosts", "options", "words"),
    [
        ([{**FIO, "repeats": 1}], ["a"], {"thresholds": [{"min": 1}]}, "has 1 repeat, and it takes 5"),
        ([{**FIO, "repeats": 4}], ["a", "b"], {"gate": True}, "has 4 repeats"),
        ([FIO], ["a"], {"gate": True}, "has no rival"),
        ([FIO], ["a", "b"], {"gate": True, "baseline_host": "c"}, 'the baseline "c" is not measured'),
        (
            [{**FIO, "vary": {"kernel_thp": ["never"]}}],
            ["a"],
            {"baseline_variant": {"kernel_thp": "nevr"}},
            "kernel_thp=never",
        ),
    ],
)
def test_a_gate_or_baseline_that_cannot_work_is_refused(plan, hosts, options, words):
    (problem,) = found(plan, hosts, **options)
    assert words in problem


def test_the_variables_of_three_vendors_serve_one_of_them():
    options = {
        "prices": {"a": 1, "b": 2},
        "baseline_host": "a",
        "weights": {"wrk": 2},
        "baseline_variant": {"kernel_thp": "never"},
    }
    assert found(hosts=["b"], **options) == []
    notes = found(hosts=["b"], check=report_options.notes, **options)
    assert [name for name in options if not any(f"report_{name}" in note for note in notes)] == []
    analysis = reported(repeats(9, host="b"), **options)
    assert analysis.costs["b"].price == 2
    assert [
        name for name in ("prices", "baseline_host", "baseline_variant") if name not in " ".join(analysis.caveats)
    ] == []


def test_a_gate_does_not_pass_against_another_baseline():
    samples = repeats(9, host="a") + repeats(9, host="b")
    assert [reported(samples, gate=True, baseline_host=it).gate.passed for it in ("b", "c")] == [True, False]


@pytest.mark.parametrize("typed", ["topdwn", "Default", "cylces", "instuctions"])
def test_a_slip_in_an_event_is_refused(typed):
    with pytest.raises(ValueError, match="Did you mean"):
        event_list(typed)


def test_real_events_that_resemble_ours_pass():
    typed = [*EVENT_SETS, "cycles:u", "iTLB-loads", "L1-icache-loads", "stall", "r01c2", "CYCLE_ACTIVITY.STALLS_TOTAL"]
    assert set(typed[len(EVENT_SETS) :]) <= set(event_list(typed))
