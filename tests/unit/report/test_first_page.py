import csv
import json
import re
from collections import Counter
from xml.etree import ElementTree

import pytest

from plugins.plugin_utils.core.errors import LabError
from plugins.plugin_utils.core.variables import Variables
from plugins.plugin_utils.report import publish, words
from plugins.plugin_utils.report.answer import scoreboard
from plugins.plugin_utils.report.tables import comparison_table
from tests.fixtures.report import purchase
from tests.fixtures.report.pages import Page, report
from tests.fixtures.report.points import compared
from tests.fixtures.report.schemas import violations
from tests.fixtures.report.synthetic import host_record, repeats, write_run


def compare(folder, **variables):
    return publish.compare(Variables({"compare_output": str(folder / "out"), "compare_max_charts": 0, **variables}))


def first_page(publication):
    return Page(re.search(r"<h1>.*?</section>", publication.files["report.html"].decode(), re.DOTALL)[0])


@pytest.fixture(scope="module")
def five(tmp_path_factory):
    folder = tmp_path_factory.mktemp("purchase")
    money = {"report_prices": purchase.PRICES, "report_watts": purchase.WATTS, "report_energy_price": 0.18}
    return compare(folder, compare_runs=purchase.write_purchase(folder), compare_title="Servers for 2030", **money)


@pytest.fixture
def two(tmp_path):
    return {name: str(write_run(tmp_path / name, repeats(level))) for name, level in (("a", 100), ("b", 150))}


def test_the_first_page_holds_the_decision(five):
    page = first_page(five)
    expected = [
        "Servers for 2030",
        "Buy birch for performance",
        "or cedar for value",
        "cedar would draw level if the weight of Storage went from 1 to",
        "Score per total cost",
        "Web server",
        "128 cores 2 × Synthetic 9554",
        "768 GiB 12 DIMMs at 4800 MT/s",
        "8 × 3.84 TB Synthetic PM1743 MZ3LO3T8HCJR; also 1 × 480 GB",
        "2 × 100 Gb/s mlx5_core",
        "21,900",
        "day-to-day variation",
    ]
    places = [page.text.index(item) for item in expected]
    assert places == sorted(places)
    assert page.tags.count("svg") == 1
    assert violations("comparison", json.loads(five.files["comparison.json"])) == []
    assert five.files["summary.md"].decode().startswith("# Servers for 2030\n\n**Buy birch for performance")


def test_no_note_is_repeated(five):
    html = five.files["report.html"].decode()
    notes = Counter(re.findall(r'<(?:small|li[^>]*|td class="[a-z ]*note")>([^<]{50,})<', html))
    assert notes
    assert [note for note, count in notes.items() if count > 1 and "Synthetic" not in note] == []


def test_five_caveats_at_most_and_the_gravest_first(tmp_path):
    info = {"notes": [f"Remark {it}." for it in range(6)], "lost": {"c": "No route to host"}}
    hosts = host_record("a"), host_record("b", governor="powersave")
    publication = report(write_run(tmp_path, repeats(1, host="a") + repeats(2, host="b"), info, hosts))
    caveats = json.loads(publication.files["summary.json"])["decision"]["caveats"]
    assert [it[:10] for it in caveats] == ["More than ", "c was lost", "Remark 0.", "Remark 1.", "Remark 2."]
    whole = Page(publication.files["report.html"].decode()).text
    assert ("Remark 3." in first_page(publication).text, whole.count("Remark 3."), whole.count("Remark 0.")) == (
        0,
        1,
        1,
    )


def test_names_stay_text(tmp_path, two):
    name = "<script>$x$ <!--remark 0--> <!--notes-->"
    publication = compare(tmp_path, compare_runs={name: two["a"], "b": two["b"]}, compare_title="<b>")
    assert "script" not in Page(publication.files["report.html"].decode()).tags
    assert f"against {name} (" in first_page(publication).text


def test_a_plus_sign_means_better_also_for_a_latency():
    sides = [repeats(it, noise=0, better="lower") + repeats(1 / it, noise=0, better="lower", case="z") for it in (2, 1)]
    analysis = compared(*sides, gate=True)
    rows = comparison_table(analysis, analysis.contests[0]).rows
    assert [(row[4].text, row[5].text, row[6].shape.centre > 50, row[7].text) for row in rows] == [
        ("+100.0%", "+100.0% to +100.0%", True, "better"),
        ("-50.0%", "-50.0% to -50.0%", False, "worse"),
    ]
    assert [row[1].text for row in scoreboard(analysis).rows] == ["better (+100.0%)", "worse (-50.0%)"]
    assert analysis.gate.failures[0].detail.startswith("-50.0% to")


@pytest.mark.parametrize(
    ("interval", "unit", "text"),
    [
        ((980, 1020), "1/s", "0.980k to 1.02k/s"),
        ((97100, 99800), "1/s", "97.1k to 99.8k/s"),
        ((9e-6, 2e-3), "s", "0.00900 to 2.00 ms"),
        ((0, 3), "1", "0 to 3"),
    ],
)
def test_an_interval_has_one_unit(interval, unit, text):
    assert words.span(interval, unit) == text


def test_an_interval_of_changes_has_one_unit():
    assert words.change_span((2.5, 13.5)) == "+150.0% to +1,250%"


def test_compare_falls_back_on_the_reports_variables_but_not_on_a_name_that_both_runs_use(tmp_path, two):
    def prices(**variables):
        return [it.price for it in compare(tmp_path, compare_runs=two, **variables).analysis.costs.values()]

    assert prices(report_prices={"a": 1, "b": 2}) == [1, 2]
    assert prices(report_prices={"a": 1, "b": 2}, compare_prices={"a": 3, "b": 4}) == [3, 4]
    assert prices(report_prices={"sut1": 1, "elsewhere": 2}) == [None, None]


@pytest.mark.parametrize(
    ("variables", "message"),
    [
        ({"compare_baseline": "x"}, "compare_baseline: compare_runs names the runs too"),
        ({"compare_runs": {"a": "x"}}, "nothing to compare it with"),
        ({"compare_runs": {"a": "x", "b": []}}, "compare_runs.b: the list is empty"),
        ({"compare_runs": {"a": "x", "b": None}}, "compare_runs.b: this is required"),
        ({"compare_runs": ["x", "y"]}, "compare_runs: "),
        ({"compare_watts": {"a": "620 VA"}}, 'compare_watts.a: "620 VA" is not a power'),
        ({"report_energy_price": "18 ct"}, "report_energy_price: "),
        ({"compare_years": 2030}, "not a number of years"),
    ],
)
def test_bad_input_is_refused_with_its_cause(tmp_path, two, variables, message):
    with pytest.raises(LabError, match=message):
        compare(tmp_path, **{"compare_runs": two, **variables})


def test_the_gate_comes_as_junit_and_leaves_with_the_gate(tmp_path):
    folder = write_run(tmp_path / "monday", repeats(1000))
    report(folder, thresholds=[{"min": 900}, {"min": 2000}])
    cases = list(ElementTree.parse(folder / "junit.xml").iter("testcase"))
    assert [case.find("failure") is None for case in cases] == [True, False]
    report(folder)
    assert not (folder / "junit.xml").exists()
    assert {row["run"] for row in csv.DictReader((folder / "samples.csv").open())} == {"monday"}
