import csv
import json

import pytest

from plugins.plugin_utils.core.errors import LabError
from plugins.plugin_utils.report.charts import choose_charts
from plugins.plugin_utils.report.text import terminal_summary
from plugins.plugin_utils.results.reader import read_run
from tests.fixtures.report.pages import Page, report
from tests.fixtures.report.points import reported
from tests.fixtures.report.schemas import run_folder_violations
from tests.fixtures.report.synthetic import peak_search, repeats, write_run

LIMIT = {"p99_limit": "0.005s"}


@pytest.fixture(scope="module")
def searched(tmp_path_factory):
    old, new = peak_search("old", 4e5, 4, params=LIMIT), peak_search("new", 16e5, 16, "p99_limit", 7, LIMIT)
    new[0][-1].update(status="failed", reason="fio ran out of files.", metrics={}, primary=None, operations=None)
    info = {"hosts": ["old", "new"], "expected": 12, "precision": 0.02, "budget": {"seconds": 7200, "last_stage": 1}}
    folder = write_run(tmp_path_factory.mktemp("peak"), old[1] + new[1], info, pilots=old[0] + new[0])
    return report(folder, gate=True)


def test_hosts_pair_although_each_ran_at_its_own_load(searched):
    (item,) = json.loads(searched.files["summary.json"])["comparisons"]
    assert (item["verdict"], item["ratio"]) == ("better", pytest.approx(4, rel=0.03))
    assert [item[side]["peak"]["value"] for side in ("baseline", "candidate")] == [4, 16]
    assert run_folder_violations(searched.folder) == []


def test_pilots_change_no_statistic_count_or_gate(searched, tmp_path):
    for name in ("run.json", "samples.jsonl"):
        (tmp_path / name).write_bytes((searched.folder / name).read_bytes())
    without = report(tmp_path, gate=True, max_charts=0)
    ours, theirs = (json.loads(it.files["summary.json"]) for it in (searched, without))
    assert {key for key in ours if ours[key] != theirs[key]} == {"run", "peak_searches"}
    named = searched.files["samples.csv"].replace(searched.folder.name.encode(), tmp_path.name.encode())
    assert named == without.files["samples.csv"]
    assert searched.analysis.gate.passed


def test_throughput_and_p99_are_drawn_against_the_load_with_the_chosen_one_marked(searched):
    throughput, p99 = choose_charts(searched.analysis)[0]["fio randread_4k numjobs=peak p99_limit=0.005s"]
    for chart in (throughput, p99):
        assert [(line.label, line.chosen) for line in chart.lines] == [("old: numjobs=4", 4), ("new: numjobs=16", 16)]
        assert [[mark.x for mark in line.marks] for line in chart.lines] == [[1, 2, 4, 8], [1, 2, 4, 8, 16]]
    assert [mark.y for mark in throughput.lines[0].marks] == pytest.approx([1e5, 2e5, 4e5, 4e5], rel=0.04)
    assert p99.lines[0].marks[-1].y == pytest.approx(2.6 * 8 * 32 / 4e5, rel=0.04)
    assert (throughput.limit, p99.limit) == (None, 0.005)


def test_the_chosen_load_and_its_reason_go_with_the_point_everywhere(searched):
    text = Page(searched.files["report.html"].decode()).text
    for expected in ("at numjobs=16", "On new it ended by p99_limit.", "fio ran out of files.", "precision 2%"):
        assert expected in text
    assert "numjobs=16" in terminal_summary(searched.analysis)
    assert "numjobs=16" in searched.files["summary.md"].decode()
    row = list(csv.DictReader((searched.folder / "samples.csv").open()))[-1]
    assert (row["params.numjobs"], row["peak.value"], row["peak.ended"]) == ("peak", "16", "p99_limit")
    search = json.loads(searched.files["summary.json"])["peak_searches"][1]
    assert search["pilots"][-1] == {"value": 32, "status": "failed", "operations": None, "latency_p99": None}


def test_a_peak_stays_off_the_curve_of_fixed_loads_and_competes_with_them_for_the_best(tmp_path):
    fixed = [it for jobs in (1, 2, 8) for it in repeats(jobs * 1e5, params={"numjobs": jobs}, p99=1e-3)]
    analysis = report(write_run(tmp_path, fixed + peak_search("sut1", 16e5, 16, params=LIMIT)[1])).analysis
    scaling = choose_charts(analysis)[0]["fio randread_4k"][0]
    assert [[mark.x for mark in line.marks] for line in scaling.lines] == [[1, 2, 8]]
    (best,) = analysis.best
    assert (len(best.points), best.point.peak.value) == (4, 16)


def test_a_search_that_ran_out_of_pilots_is_a_caveat():
    caveats = reported(peak_search("sut1", 1e9, 512, "pilots")[1]).caveats
    assert caveats == [
        "sut1: at 1 point of fio randread_4k, the search ended before it found the peak, so the server may do better."
    ]


def test_a_server_that_met_the_p99_limit_at_no_load_wins_nothing():
    slow = peak_search("slow", 1e9, 8, "p99_limit", params=LIMIT)[1]
    slow[0]["peak"]["reached"] = False  # the repeats share it
    analysis = reported(peak_search("a", 1e9, 1, "p99_limit", params=LIMIT)[1] + slow, thresholds=[{"min": 1}])
    (item,) = analysis.contests[0].comparisons
    assert (item.verdict, item.reason) == ("inconclusive", "candidate: its search found no load that was low enough")
    assert [failure.subject[:4] for failure in analysis.gate.failures] == ["slow"]


@pytest.mark.parametrize(("p99", "said"), [(0.004, False), (0.006, True)])
def test_repeats_that_pass_the_limit_which_their_pilot_kept_are_a_caveat(p99, said):
    peak = {"parameter": "numjobs", "value": 8, "ended": "p99_limit", "reason": ""}
    caveats = reported(repeats(1000, p99=p99, params={"numjobs": "peak", **LIMIT}, peak=peak)).caveats
    assert ["above the p99_limit" in caveat for caveat in caveats] == [True] * said


def test_a_run_that_was_killed_during_its_search_shows_the_pilots_so_far(tmp_path):
    write_run(tmp_path, [], {"state": "running"}, pilots=peak_search("sut1", 4e5, 4)[0])
    with (tmp_path / "pilots.jsonl").open("a") as stream:
        stream.write('{"format": 1, "ho')
    text = Page(report(tmp_path).files["report.html"].decode()).text
    for expected in ("Throughput against numjobs", "no repeat has run", "pilots.jsonl ends in a half-written line (5)"):
        assert expected in text


@pytest.mark.parametrize("pilot", [None, {"parameter": "numjobs"}, {"parameter": "numjobs", "value": 0}])
def test_a_pilot_without_its_load_is_refused_with_its_line(tmp_path, pilot):
    pilots, samples = peak_search("sut1", 4e5, 4)
    pilots[1]["pilot"] = pilot
    with pytest.raises(LabError, match=r'pilots.jsonl, line 2: "pilot" must be an object'):
        read_run(write_run(tmp_path, samples, pilots=pilots))
