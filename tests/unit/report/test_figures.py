"""Figures that would mislead: those that some repeats lack, and those per core."""

import json

import pytest

from plugins.plugin_utils.report.charts import choose_charts
from plugins.plugin_utils.report.tables import best_table
from tests.fixtures.report.pages import Page, report
from tests.fixtures.report.points import compared, reported
from tests.fixtures.report.synthetic import metric, repeats, write_run


def timed(slow, lacking, **fields):
    """Five repeats. The slow ones had too few operations for the percentile that is `lacking`."""
    samples = repeats(1000, n=5, **fields)
    for place, item in enumerate(samples):
        for name, seconds in (("p50", 1e-3), ("p90", 2e-3), ("p99", 3e-3), ("p99_9", 4e-3)):
            value = seconds if place >= slow else None if name == lacking else seconds * 10
            item["metrics"][f"latency_{name}"] = metric(value, "s", "lower")
    return samples


@pytest.mark.parametrize("slow", [1, 3])
def test_a_percentile_that_the_slow_repeats_lack_is_not_estimated_from_the_fast_ones(tmp_path, slow):
    publication = report(write_run(tmp_path, timed(slow, "p99_9")))
    (curve,) = choose_charts(publication.analysis)[0]["fio randread_4k"]
    assert list(curve.x.ticks.values()) == ["50", "90", "99"]
    (point,) = json.loads(publication.files["summary.json"])["points"]
    assert "latency_p99_9" not in point["metrics"]
    assert point["partial_metrics"] == {"latency_p99_9": 5 - slow}
    assert f"unknown in {slow} of 5 repeats" in Page(publication.files["report.html"].decode()).text


def test_such_a_p99_meets_neither_a_limit_nor_a_threshold():
    analysis = reported(timed(1, "p99"), p99_limit="1s", thresholds=[{"metric": "latency_p99", "max": "1s"}])
    assert analysis.best[0].point is None
    assert [failure.detail for failure in analysis.gate.failures] == ["latency_p99 is known for only 4 of 5 samples"]


def test_the_latency_curve_leaves_out_only_the_point_that_lacks_its_p99(tmp_path):
    samples = [it for depth in (1, 2, 4) for it in timed(depth == 1, "p99", params={"iodepth": depth})]
    charts = choose_charts(report(write_run(tmp_path, samples)).analysis)[0]["fio randread_4k"]
    assert (charts[1].title, len(charts[1].lines[0].marks)) == ("Latency against throughput", 2)


@pytest.mark.parametrize(("cores", "shown"), [(4, "4 cores"), (0.5, "0.5 cores"), (4 / 3, "1.33 cores")])
def test_per_core_divides_by_the_cores_of_the_point_that_won(cores, shown):
    curve = [(1, 100, 0.25), (4, 400, cores), (64, 300, 64)]
    analysis = reported([it for jobs, rate, n in curve for it in repeats(rate, params={"numjobs": jobs}, cores=n)])
    assert analysis.best[0].per_core == pytest.approx(400 / cores)
    assert best_table(analysis).rows[0][-1].remark == shown


def test_cores_that_a_repeat_does_not_state_give_no_figure_per_core():
    samples = repeats(100, cores=4)
    samples[0]["cores"] = None
    assert reported(samples).best[0].per_core is None


def test_cores_as_an_older_release_counted_them_are_not_held_against_todays_unsaid():
    today = repeats(100, cores=1, work={"method": 1})
    assert "per core" in compared(repeats(100, cores=64), today).caveats[-1]
    assert "per core" not in compared(today, today).caveats[-1]
