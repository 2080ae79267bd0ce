"""A figure that the link, the client or the tool set is only a bound on the server's."""

import json

import pytest

from tests.fixtures.report.pages import Page, report
from tests.fixtures.report.points import compared, point_of
from tests.fixtures.report.schemas import run_folder_violations
from tests.fixtures.report.synthetic import repeats, write_run

REMOTE = {"work": {"load": "remote"}}
LINK = {**REMOTE, "limit": {"resource": "link", "evidence": "eth0 carried 98% of its speed"}}


def checked(name, status="suspect"):
    return {"checks": [{"name": name, "status": status, "advice": "Add more."}]}


def searched(ended):
    return {"peak": {"parameter": "connections", "value": 64, "ended": ended, "reason": "Add more."}}


@pytest.mark.parametrize(
    ("fields", "resource"),
    [
        (LINK, "link"),
        ({"clients": ["load1"], "limit": {"resource": "link"}}, "link"),
        ({**REMOTE, "limit": {"resource": "client"}}, "client"),
        (checked("generator_cpu"), "client"),
        (checked("client_ports"), "client"),
        (checked("tool_cpu"), "tool"),
        *((searched(ended), ended) for ended in ("client", "link", "tool")),
    ],
)
@pytest.mark.parametrize("centre", [1000, 2000])
def test_two_sides_that_were_held_get_no_verdict_and_no_pass(fields, resource, centre):
    analysis = compared(repeats(1000, **fields), repeats(centre, **fields), gate=True)
    (item,) = analysis.contests[0].comparisons
    assert (item.verdict, item.interval, item.repeats_needed) == ("inconclusive", None, None)
    assert item.reason == f"both sides were held by the {resource}, so this does not compare the servers"
    assert not analysis.gate.passed


@pytest.mark.parametrize(
    "fields",
    [
        {"work": {"load": "local"}, "limit": {"resource": "link"}},  # a drive's PCIe link
        {**REMOTE, "limit": {"resource": "server CPU"}},
        checked("generator_cpu", "passed"),
        checked("tool_cpu", "unknown"),
        checked("neighbours"),
        searched("plateau"),
        searched("p99_limit"),
    ],
)
def test_a_limit_of_the_servers_own_is_no_obstacle(fields):
    assert compared(repeats(1000, **fields), repeats(1000, **fields)).contests[0].comparisons[0].verdict == "equivalent"


@pytest.mark.parametrize(
    ("held", "gain", "verdict", "passes"),
    [
        ("candidate", 1.3, "better", True),
        ("candidate", 1.0, "inconclusive", True),
        ("candidate", 0.7, "inconclusive", False),
        ("baseline", 1.3, "inconclusive", False),
        ("baseline", 1.0, "inconclusive", False),
        ("baseline", 0.7, "worse", False),
    ],
)
@pytest.mark.parametrize("better", ["higher", "lower"])
def test_one_side_that_was_held_can_win_but_neither_lose_nor_draw(held, gain, verdict, passes, better):
    centres = {"baseline": 1000, "candidate": 1000 * gain if better == "higher" else 1000 / gain}
    sides = [repeats(it, better=better, **(LINK if side == held else REMOTE)) for side, it in centres.items()]
    analysis = compared(*sides, gate=True)
    (item,) = analysis.contests[0].comparisons
    assert (item.verdict, analysis.gate.passed) == (verdict, passes)
    assert f"the {held} was held by the link" in item.reason
    assert all("Add a faster link" in failure.detail for failure in analysis.gate.failures)


@pytest.mark.parametrize(("count", "held"), [(2, False), (3, True)])
def test_a_point_is_held_once_trimming_cannot_set_its_held_repeats_aside(count, held):
    samples = repeats(1000, **LINK)[:count] + repeats(1000, **REMOTE)[count:]
    assert bool(point_of(samples).held) == held


def test_the_answer_says_what_to_add_and_the_exports_what_held(tmp_path):
    publication = report(write_run(tmp_path, repeats(120e3, host="a", **LINK) + repeats(120e3, host="b", **LINK)))
    answer = Page(publication.files["report.html"].decode()).text.partition("Case by case")[0]
    assert "no point is comparable on all servers. The main cause: held by the link (100% of the weight)" in answer
    assert "Add a faster link" in answer
    assert "eth0 carried 98% of its speed" in answer
    (item,) = json.loads(publication.files["summary.json"])["comparisons"]
    assert (item["obstacle"], item["candidate"]["held"]["resource"]) == ("harness", "link")
    assert run_folder_violations(tmp_path) == []
