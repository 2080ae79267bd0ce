"""A corrected method is never compared or pooled with the old one."""

import csv
import json

import pytest

from plugins.plugin_utils.core.errors import LabError
from plugins.plugin_utils.report.answer import answers
from plugins.plugin_utils.report.charts import choose_charts
from plugins.plugin_utils.report.text import terminal_summary
from plugins.plugin_utils.results.reader import read_run
from tests.fixtures.report.pages import Page, report
from tests.fixtures.report.points import compared, point_of, reported
from tests.fixtures.report.schemas import run_folder_violations
from tests.fixtures.report.synthetic import repeats, sample, write_run

RELEASED, FIRST, SECOND = {"seconds": 30}, {"seconds": 30, "method": 1}, {"seconds": 30, "method": 2}


def resumed(old=4, new=6):
    return repeats(500, work=RELEASED)[:old] + repeats(1000, work=SECOND)[old : old + new]


@pytest.mark.parametrize("work", [RELEASED, None])
def test_a_sample_that_names_no_method_has_the_first(work):
    analysis = compared(repeats(1000, work=work), repeats(1000, work=FIRST), gate=True)
    assert analysis.contests[0].comparisons[0].verdict == "equivalent"
    assert analysis.gate.passed


@pytest.mark.parametrize("old", [RELEASED, FIRST, None])
@pytest.mark.parametrize("older", ["baseline", "candidate"])
def test_two_methods_get_no_verdict_no_ratio_and_no_pass(old, older):
    sides = [repeats(1000, work=old), repeats(1000, work=SECOND)]
    analysis = compared(*(sides if older == "baseline" else reversed(sides)), gate=True)
    (item,) = analysis.contests[0].comparisons
    assert (item.verdict, item.ratio, item.interval) == ("inconclusive", None, None)
    assert "corrected between releases" in item.reason
    assert f"measure the {older} again" in item.reason
    assert [failure.detail for failure in analysis.gate.failures] == [item.reason]


def test_the_answer_names_the_method_though_most_points_lack_a_verdict_for_another_reason():
    def side(work):
        return [*repeats(1, work=work), *repeats(1, n=2, case="a"), *repeats(1, n=2, case="b")]

    details = " ".join(answers(compared(side(RELEASED), side(SECOND)))[0].details)
    assert "No verdict at 1 point: the method of measuring this was corrected between releases" in details
    assert "No verdict at 2 points: too few repeats" in details


def test_charts_name_the_methods_that_they_put_side_by_side(tmp_path):
    samples = repeats(1000, host="a", work=RELEASED) + repeats(900, host="b", work=SECOND)
    (bars,) = choose_charts(report(write_run(tmp_path, samples)).analysis)[0]["fio randread_4k"]
    assert list(bars.x.ticks.values()) == ["a (method 1)", "b (method 2)"]


def test_only_the_newest_method_of_a_resumed_point_counts_and_the_report_says_so(tmp_path):
    publication = report(write_run(tmp_path, resumed(), {"expected": 10}), thresholds=[{"min": 990}])
    (point,) = json.loads(publication.files["summary.json"])["points"]
    assert [point[key] for key in ("samples", "superseded", "rejected", "method", "flaw")] == [6, 4, 0, 2, None]
    assert point["metrics"]["iops"]["min"] > 990
    assert publication.analysis.gate.passed
    text = Page(publication.files["report.html"].decode()).text
    assert "Only the repeats of the newest method count" in text
    assert text.count("It was measured by method 1") == 1
    assert text.count("see note 1") == 4
    assert [row["method"] for row in csv.DictReader((tmp_path / "samples.csv").open())] == ["1"] * 4 + ["2"] * 6
    assert run_folder_violations(tmp_path) == []


def test_too_few_repeats_of_the_newest_method_are_not_made_up_with_old_ones():
    (item,) = compared(repeats(1000, work=SECOND), resumed(7, 3)).contests[0].comparisons
    assert "3 usable since the method was corrected" in item.reason


def test_a_failure_that_names_no_method_counts_against_the_method_of_its_time():
    failure = sample(status="failed", metrics={})
    point = point_of([failure, *resumed(), failure, failure])
    assert (len(point.superseded), len(point.samples), point.rejected) == (5, 8, 2)
    assert point_of([failure, *repeats(1000, work=SECOND)]).rejected == 1


def test_the_best_load_is_not_one_that_only_the_old_method_measured():
    samples = repeats(2000, params={"iodepth": 1}, work=RELEASED) + repeats(1000, params={"iodepth": 2}, work=SECOND)
    assert reported(samples).best[0].point.workload.params == {"iodepth": 2}


@pytest.mark.parametrize(
    "change",
    [{"work": {"seconds": 5}}, {"peak": {"parameter": "numjobs", "value": 4, "ended": "plateau", "reason": ""}}],
)
def test_repeats_that_differ_in_any_other_way_are_called_out_wherever_their_figure_shows(change):
    peak = {"parameter": "numjobs", "value": 8, "ended": "plateau", "reason": ""}
    samples = repeats(1000, work=RELEASED, peak=peak, status="suspect")
    samples[3].update(change)
    analysis = reported(samples, thresholds=[{"min": 1}])
    assert not analysis.gate.passed
    assert analysis.best[0].point is None
    assert "10 suspect, inconsistent" in terminal_summary(analysis)
    assert any("the repeats do not belong together" in caveat for caveat in analysis.caveats)


@pytest.mark.parametrize("method", ["new", 0, 1.5, [2]])
def test_a_method_that_is_no_revision_is_refused_with_its_line(tmp_path, method):
    with pytest.raises(LabError, match=r'line 1: the "method" of "work" must be a whole number'):
        read_run(write_run(tmp_path, [sample(work={"method": method})]))
