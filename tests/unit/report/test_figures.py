"""Figures that would mislead: those that some repeats lack, those per core, and those of very large hosts."""

import json

import pytest

from plugins.plugin_utils.portrait.reading import portrait
from plugins.plugin_utils.record.host_file import host_file
from plugins.plugin_utils.report.charts import choose_charts
from plugins.plugin_utils.report.tables import best_table
from tests.fixtures.portrait.planning import planned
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


def large_host(name, **limits):
    described = portrait({"cores": 256, "nodes": 2, "memory": "6T", "drives": {"count": 24, "size": "15T"}})
    inspection = planned(described, {}, record=True)
    record = host_file(inspection.host, inspection.settings, "server")
    return {**record, "host": name, "limits": {**record["limits"], **limits}}


def test_a_cpu_quota_is_said_on_the_first_screen(tmp_path):
    samples = repeats(1000, host="a") + repeats(500, host="b")
    publication = report(write_run(tmp_path, samples, hosts=[large_host("a"), large_host("b", cpu_quota=0.5)]))
    text = Page(publication.files["report.html"].decode()).text
    first, _, evidence = text.partition("Case by case")
    assert "More than the hardware differed between a and b: limits.cpu_quota." in first
    assert "limited to 0.5" in first
    assert "limits.cpu_quota is none on a, but 0.5 on b" in evidence


def test_24_drives_are_summed_up_and_the_busiest_and_the_idlest_named(tmp_path):
    shares = {f"nvme{drive}n1": 0.04 for drive in range(24)} | {"nvme7n1": 0.11, "nvme9n1": 0.01}
    samples = repeats(1000, details={"member_share": shares}, limit={"resource": "drive"})
    text = Page(report(write_run(tmp_path, samples, hosts=[large_host("sut1")])).files["report.html"].decode()).text
    assert "24 drives\nmost: nvme7n1 11.0%\nleast: nvme9n1 1.0%" in text
    assert "12 x transport nvme" in text.partition("Hardware in brief")[2]


def test_a_heat_map_leaves_the_pairs_that_were_not_measured_blank(tmp_path):
    pairs = [(0, 0), (0, 1), (1, 1), (2, 2)]
    samples = [it for cpu, memory in pairs for it in repeats(1000, params={"cpu_node": cpu, "memory_node": memory})]
    (heat,) = choose_charts(report(write_run(tmp_path, samples)).analysis)[0]["fio randread_4k"]
    assert [[mark.x for mark in line.marks] for line in heat.lines] == [[0, 1], [1], [2]]
    assert heat.subtitle == "sut1; blank pairs have no result"


@pytest.mark.parametrize(("noise", "said"), [(0.02, False), (0.1, True)])
def test_a_precision_that_the_repeats_fell_far_short_of_is_a_caveat(noise, said):
    caveats = reported(repeats(1000, noise=noise), info={"precision": 0.02}).caveats
    assert ["twice as wide as the precision of 2%" in caveat for caveat in caveats] == [True] * said
