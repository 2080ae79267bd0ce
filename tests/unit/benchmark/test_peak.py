import pytest

from plugins.plugin_utils.benchmark import catalogue
from plugins.plugin_utils.contract import peak
from plugins.plugin_utils.core.errors import DoesNotFit, LabError
from tests.fixtures.plans import select


def points(suite="fio", case="randread_4k", **entry):
    return select(driven=True, benchmark_plan=[{"suite": suite, "case": case, **entry}]).points


@pytest.mark.parametrize("name", catalogue.suite_names())
def test_every_load_parameter_can_be_searched(name):
    case, suite = next(iter(catalogue.cases(name))), catalogue.suite(name)
    found = {it: points(name, case, params={it: " Peak "})[0] for it in suite.LOAD_PARAMS}

    assert {it: (point.peak, point.params) for it, point in found.items()} == {it: (it, {it: "peak"}) for it in found}


def test_the_suite_sees_a_number_and_no_limit():
    (point,) = points(params={"iodepth": "peak", "p99_limit": "5ms"})

    seen = peak.at_load(point, catalogue.suite("fio"), 64)

    assert (seen.params, "p99_limit" in seen.options, peak.p99_limit(point)) == ({"iodepth": 64}, False, 0.005)
    assert peak.searched_again(seen.with_values({"section": "a"}), point) == point.with_values({"section": "a"})


def test_a_load_beyond_the_tools_range_does_not_fit():
    with pytest.raises(DoesNotFit, match="iodepth: 65536 is out of range"):
        peak.at_load(points(params={"iodepth": "peak"})[0], catalogue.suite("fio"), 65536)


def test_a_limit_belongs_only_to_the_searched_points_of_a_sweep():
    found = points(sweep={"iodepth": [1, "peak"], "p99_limit": ["1ms", "2ms"]})

    assert [it.label.split(" ", 2)[2] for it in found] == [
        "iodepth=1",
        "iodepth=peak p99_limit=0.001s",
        "iodepth=peak p99_limit=0.002s",
    ]


def test_a_case_of_ones_own_can_search():
    cases = {"fio": {"best": {"params": {"rw": "randread", "bs": "8k", "numjobs": "peak", "p99_limit": "1ms"}}}}

    (point,) = select(benchmark_cases=cases, benchmark_plan=[{"suite": "fio", "case": "best"}]).points

    assert (point.peak, peak.p99_limit(point), point.params) == ("numjobs", 0.001, {})


@pytest.mark.parametrize(
    ("params", "words"),
    [
        ({"iodepth": "peak", "numjobs": "peak"}, "iodepth and numjobs are both peak"),
        ({"p99_limit": "5ms"}, "p99_limit ends the search for a peak, and there is none"),
        ({"iodepth": "peak", "p99_limit": 5}, "Write it with its unit"),
        ({"iodepth": "peek"}, "peak searches for the best value"),
        ({"bs": "peak"}, '"peak" is not a size'),
    ],
)
def test_a_search_that_makes_no_sense_is_refused(params, words):
    with pytest.raises(LabError, match=words):
        points(params=params)
