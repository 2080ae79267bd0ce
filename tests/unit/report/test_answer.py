import pytest

from plugins.plugin_utils.report import words
from plugins.plugin_utils.report.answer import answers, highlights, scoreboard
from plugins.plugin_utils.report.differences import differences
from plugins.plugin_utils.report.text import terminal_summary
from tests.fixtures.report.points import compared, reported, run_of
from tests.fixtures.report.synthetic import host_record, repeats


def side(*centres, **fields):
    return [
        item for place, centre in enumerate(centres) for item in repeats(centre, noise=0, case=f"c{place}", **fields)
    ]


@pytest.mark.parametrize(
    ("centres", "headline"),
    [
        ((200, 300), "b is better than a at both points."),
        ((200, 50), "b is better than a at 1 of 2 points, and worse at 1."),
        ((100, 50), "b is worse than a at 1 of 2 points."),
        ((100, 101), "b is equivalent to a at both points."),
    ],
)
def test_headlines(centres, headline):
    assert answers(compared(side(100, 100), side(*centres)))[0].headline == headline


def test_a_headline_leaves_out_what_every_variant_shares():
    samples = side(100, variant={"cpus": 1, "irq": "near"}) + side(50, variant={"cpus": 1, "irq": "other"})
    assert answers(reported(samples))[0].headline == "irq=other is worse than irq=near."


def test_the_answer_says_how_much_how_sure_and_what_differed():
    baseline = run_of(side(100, 100, 100, tool={"name": "fio", "version": "3.33"}), "a", hosts=[host_record("sut1")])
    candidate = run_of(
        side(120, 150, 80, tool={"name": "fio", "version": "3.39"}), "b", hosts=[host_record("sut1", 64)]
    )
    analysis = compared(baseline, candidate)
    gain, loss, differed = answers(analysis)[0].details
    assert gain == "Largest gain: iops +50.0% (+50.0% to +50.0%) on fio c1."
    assert loss == "Loss: iops -20.0% (-20.0% to -20.0%) on fio c2."
    assert "accidental (software.tools.fio)" in differed
    assert "cpu.cores" in differed
    assert [row[1].text for row in scoreboard(analysis).rows] == [
        "better (+20.0%)",
        "better (+50.0%)",
        "worse (-20.0%)",
    ]


def test_missing_records_are_not_taken_for_equal_hosts():
    assert "What differed is unknown: a side has no host record." in answers(compared(side(1), side(1)))[0].details


def test_a_quick_run_gives_the_difference_and_no_verdict():
    (answer,) = answers(reported(side(100, n=3, variant={"on": False}) + side(130, n=3, variant={"on": True})))
    assert answer.headline == "on=true against on=false is inconclusive."
    assert answer.details == [
        "Difference seen: iops +30.0% on fio c0.",
        "No verdict: too few repeats: 3 usable, and a verdict needs 5 a side.",
    ]


def test_differences_are_exactly_what_changed():
    found = differences(host_record("a"), host_record("b", fio="3.41", governor="powersave"))
    assert [(item.baseline, item.candidate) for item in found] == [("performance", "powersave"), ("3.39", "3.41")]


def test_the_terminal_names_what_went_wrong_with_the_run():
    info = {
        "lost": {"sut2": "No route to host"},
        "interleaved": False,
        "expected": 20,
        "notes": ["Fans at full speed."],
    }
    text = terminal_summary(reported(repeats(1000, suite="wrk", work={"load": "local"}), info))
    for expected in (
        "sut2 was lost",
        "No route to host",
        "not interleaved",
        "10 of 20",
        "Fans at full",
        "server itself",
    ):
        assert expected in text


def test_only_a_services_load_could_have_come_from_a_client():
    assert reported(repeats(1000, suite="fio", work={"load": "local"})).caveats == []


def test_a_run_that_compares_nothing_leads_with_its_best_and_worst_points():
    (row,) = highlights(reported(sweep())).rows
    assert [cell.text for cell in row[3:]] == ["800/s", "800 to 800/s", "iodepth=64", "100/s", "iodepth=1"]


def sweep(**fields):
    loads = ((1, 100, 0.001), (8, 500, 0.0019), (64, 800, 0.02))
    return [
        item
        for depth, rate, p99 in loads
        for item in repeats(rate, noise=0, p99=p99, params={"iodepth": depth, **fields}, cores=4)
    ]


@pytest.mark.parametrize(("limit", "depth", "rate"), [(None, 64, 800), ("2ms", 8, 500), ("1.5ms", 1, 100)])
def test_the_best_throughput_under_a_limit_per_core_and_per_price(limit, depth, rate):
    (best,) = reported(sweep(), p99_limit=limit, prices={"sut1": 2000}).best
    assert (best.point.workload.params, best.per_core, best.per_price) == ({"iodepth": depth}, rate / 4, rate / 2)


def test_no_best_throughput_when_nothing_meets_the_limit():
    (best,) = reported(sweep(), p99_limit="1us").best
    assert (best.point, best.reason) == (None, "no point met the p99 limit")


def test_block_sizes_do_not_compete_for_the_best_throughput():
    assert [best.params for best in reported(sweep(bs="1M") + sweep(bs="4k")).best] == [{"bs": "4k"}, {"bs": "1M"}]


def test_a_price_for_an_unknown_host_becomes_a_note():
    assert "report_prices names sut7, which was not measured." in reported(sweep(), prices={"sut7": 1}).caveats


@pytest.mark.parametrize(
    ("value", "unit", "text"),
    [
        (98576, "1/s", "98.6k/s"),
        (999_700, "1/s", "1.00M/s"),
        (6.6e10, "B/s", "66.0 GB/s"),
        (0.0009999, "s", "1.00 ms"),
        (7e-8, "s", "70.0 ns"),
        (0, "s", "0 s"),
        (1.234, "1", "1.23"),
        (12345.6, "MiB/s", "12,346 MiB/s"),
        (None, "s", "–"),
    ],
)
def test_quantities(value, unit, text):
    assert words.quantity(value, unit) == text
