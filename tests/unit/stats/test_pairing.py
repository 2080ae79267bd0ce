import random

import pytest

from plugins.plugin_utils.report.exports import comparison_document, summary_document
from tests.fixtures.report.points import compared, reported
from tests.fixtures.report.synthetic import repeats


def verdicts(analysis):
    return [
        (contest.baseline.label, contest.candidate.label, item.verdict)
        for contest in analysis.contests
        for item in contest.comparisons
    ]


def test_hosts_are_compared_and_never_pooled():
    analysis = reported(repeats(1000, host="a") + repeats(2000, host="b") + repeats(500, host="c"))
    assert [point["metrics"]["iops"]["n"] for point in summary_document(analysis)["points"]] == [10, 10, 10]
    assert verdicts(analysis) == [("a", "b", "better"), ("a", "c", "worse")]


def test_the_baseline_host_is_the_chosen_one_or_the_inventorys_first():
    samples = repeats(1000, host="a") + repeats(2000, host="b")
    assert verdicts(reported(samples, baseline_host="b")) == [("b", "a", "worse")]
    assert verdicts(reported(samples, info={"hosts": ["load", "b", "a"]})) == [("b", "a", "worse")]
    absent = reported(samples, baseline_host="z")
    assert verdicts(absent) == [("a", "b", "better")]
    assert "report_baseline_host names z, which has no samples here. The baseline is a." in absent.caveats


def test_hosts_of_unequal_size_match_on_declared_parameters():
    small = repeats(1000, host="small", params={"cores": "all"}, resolved={"cores": 4}, cores=4)
    large = repeats(6000, host="large", params={"cores": "all"}, resolved={"cores": 32}, cores=32)
    document = comparison_document(compared(small, large + repeats(3000, host="large", params={"cores": 16})))
    assert [(item["params"], item["verdict"]) for item in document["comparisons"]] == [({"cores": "all"}, "better")]
    assert [(item["params"], item["missing_from"]) for item in document["missing"]] == [({"cores": 16}, "baseline")]
    per_core = [best["per_core"] for best in document["best_throughput"]]
    assert per_core == [pytest.approx(250, rel=0.01), pytest.approx(187.5, rel=0.01), None]


def test_points_match_whatever_the_order_and_spelling_of_numbers():
    baseline = repeats(1000, params={"iodepth": 32, "rw": "read"}, variant={"mysql_series": "8.0"})
    candidate = repeats(1000, params={"rw": "read", "iodepth": "32"}, variant={"mysql_series": 8.0})
    assert verdicts(compared(baseline, candidate)) == [("a", "b", "equivalent")]
    assert verdicts(compared(repeats(1, params={"x": True}), repeats(1, params={"x": 1}))) == []


def test_any_number_of_vendors_meet_one_baseline():
    analysis = compared(repeats(1000), repeats(1500), repeats(700), repeats(1000))
    assert verdicts(analysis) == [("a", "b", "better"), ("a", "c", "worse"), ("a", "d", "equivalent")]
    assert "day-to-day variation" in analysis.caveats[0]


def test_hosts_pair_by_name_and_otherwise_by_their_work():
    before = repeats(1000, host="x") + repeats(2000, host="y")
    assert verdicts(compared(before, before)) == [("a/x", "b/x", "equivalent"), ("a/y", "b/y", "equivalent")]
    assert verdicts(compared(before, repeats(1500, host="z"))) == [("x", "z", "better"), ("y", "z", "worse")]
    assert verdicts(compared(before, repeats(1500, host="z"), baseline_host="y")) == [("y", "z", "worse")]
    old = repeats(1000, host="db", case="oltp") + repeats(1000, host="web", case="get")
    new = repeats(2000, host="n1", case="get") + repeats(500, host="n2", case="oltp")
    assert verdicts(compared(old, new)) == [("web", "n1", "better"), ("db", "n2", "worse")]


def test_a_baseline_host_without_a_partner_is_missing():
    analysis = compared(repeats(1000, host="x") + repeats(1000, host="y"), repeats(1000, host="x"))
    assert [(item["baseline_host"], item["missing_from"]) for item in comparison_document(analysis)["missing"]] == [
        ("a/y", "candidate")
    ]


@pytest.mark.parametrize(
    ("info", "chosen", "expected"),
    [
        ({}, {}, "stock"),
        (
            {"plan": [{"suite": "fio", "case": "randread_4k", "vary": {"profile": ["tuned", "fast", "stock"]}}]},
            {},
            "tuned",
        ),
        ({}, {"profile": "fast"}, "fast"),
    ],
)
def test_the_baseline_variant_does_not_depend_on_the_shuffle(info, chosen, expected):
    samples = [item for name in ("fast", "stock", "tuned") for item in repeats(1000, variant={"profile": name})]
    for seed in range(5):
        random.Random(seed).shuffle(samples)
        (contest,) = reported(samples, info=info, baseline_variant=chosen).contests
        assert [item.baseline.workload.variant["profile"] for item in contest.comparisons] == [expected] * 2


def test_the_first_value_is_the_baseline_when_the_plan_says_pool_for_short():
    layouts, name = ["single", "lvm_linear", "raid0"], "storage_pools.data.layout"
    samples = [item for layout in layouts for item in repeats(1000, variant={name: layout})]
    info = {"plan": [{"suite": "fio", "case": "randread_4k", "vary": {"pool.layout": layouts}}]}
    (contest,) = reported(samples, info=info).contests
    assert [item.baseline.workload.variant[name] for item in contest.comparisons] == ["single"] * 2


def test_variants_meet_only_at_equal_parameters_and_the_gaps_are_listed():
    samples = repeats(1000, params={"jobs": 1}, variant={"s": "bfq"}) + repeats(
        2000, params={"jobs": 1}, variant={"s": "none"}
    )
    samples += repeats(4000, params={"jobs": 4}, variant={"s": "bfq"}) + repeats(50, params={"jobs": 64})
    (contest,) = reported(samples + repeats(9000, params={"jobs": 8}, variant={"s": "none"})).contests
    assert [item.verdict for item in contest.comparisons] == ["better"]
    assert [(side, workload.params) for side, workload in contest.missing] == [
        ("candidate", {"jobs": 4}),
        ("baseline", {"jobs": 8}),
    ]


def test_an_unknown_baseline_variant_becomes_a_note():
    analysis = reported(repeats(1000, variant={"s": "bfq"}), baseline_variant={"s": "cfq"})
    assert "No point has the report_baseline_variant s=cfq, so it is not used." in analysis.caveats
