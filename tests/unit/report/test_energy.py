import json

import pytest

from plugins.plugin_utils.report import energy
from tests.fixtures.report.pages import Page, report
from tests.fixtures.report.points import reported
from tests.fixtures.report.schemas import violations
from tests.fixtures.report.synthetic import metric, repeats, write_run

MONEY = {"prices": {"a": 10_000, "b": 10_000}, "energy_price": 0.2}


def drawing(host, rate=1e5, case="randread_4k", **watts):
    figures = {f"{scope}_power": metric(it, "W", "lower") for scope, it in watts.items()}
    figures |= {f"operations_per_{scope}_joule": metric(rate / it, "1/J") for scope, it in watts.items()}
    sources = dict.fromkeys(watts, "RAPL")
    samples = repeats(rate, host=host, case=case)
    return [{**it, "metrics": it["metrics"] | figures, "power_sources": sources} for it in samples]


@pytest.mark.parametrize(
    ("theirs", "expected"),
    [({"server": 400, "cpu": 100}, ("server", 2)), ({"cpu": 100}, ("cpu", 4)), ({"cpu_and_memory": 90}, None)],
)
def test_only_like_scopes_are_compared(theirs, expected):
    (contest,) = reported(drawing("a", server=800, cpu=400) + drawing("b", **theirs)).contests
    found = energy.efficiency(contest.comparisons[0])
    assert (found and (found["scope"], found["ratio"])) == expected


def test_the_whole_servers_power_enters_the_total_cost_by_the_scores_weights():
    samples = [*drawing("a", server=400), *drawing("a", case="commit_4k", server=800)]
    samples += [*drawing("b", cpu=100), *drawing("b", case="commit_4k", cpu=100)]
    costs = reported(samples, weights={"fio.commit_4k": 3}, **MONEY).decision.costs
    assert (costs["a"].watts, costs["a"].total_cost) == pytest.approx((700, 10_000 + 0.7 * 8766 * 5 * 0.2))
    assert (costs["b"].watts, costs["b"].total_cost) == (None, None)


def test_the_page_says_what_was_measured_by_what_and_what_was_given(tmp_path):
    idle = {"a": {"server": {"watts": 181, "source": "IPMI", "reason": None}}}
    run = write_run(tmp_path, drawing("a", server=800, cpu=400) + drawing("b", cpu=200), {"idle_power": idle})
    files = report(run, watts={"b": 500}, **MONEY).files
    text, summary = (
        " ".join(Page(files["report.html"].decode().replace("<td", " <td")).text.split()),
        json.loads(files["summary.json"]),
    )
    for words in ("181 W IPMI", "800 measured", "500 given", "The watts of b were given", "CPU 250/J 500/J +100.0%"):
        assert words in text
    assert (summary["idle_power"], violations("summary", summary)) == (idle, [])


def test_a_server_that_slows_down_from_repeat_to_repeat_gets_a_caveat():
    def warming(host, step):
        samples = repeats(1e5, host=host)
        for place, it in enumerate(samples):
            clock, degrees = metric(3.5e9 - place * step, "Hz"), metric(50 + 3 * place, "degC", "lower")
            it["metrics"] |= {"cpu_clock": clock, "cpu_temperature": degrees}
        return samples

    caveats = [it for it in reported(warming("a", 0) + warming("b", 5e7)).caveats if "warmer" in it]
    assert [it.partition(":")[0] for it in caveats] == ["b"]
