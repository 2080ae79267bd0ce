"""The two experiments at full length, on described servers."""

import pytest

from plugins.plugin_utils.benchmark import catalogue
from plugins.plugin_utils.benchmark.expansion import expand
from plugins.plugin_utils.contract.suite import SampleContext
from plugins.plugin_utils.core.errors import DoesNotFit
from plugins.plugin_utils.core.variables import Variables
from plugins.plugin_utils.lab import DesiredHost
from plugins.plugin_utils.portrait.reading import portrait
from tests.fixtures.portrait.planning import planned

CALLS_A_SAMPLE = 10  # seconds; generous for Ansible's own part


def fitted(host, points):
    for point in points:
        suite = catalogue.suite(point.suite)
        try:
            yield from (
                (suite, SampleContext(it, host, (host,))) for it in suite.fit(SampleContext(point, host, (host,)))
            )
        except DoesNotFit:
            continue


@pytest.mark.parametrize("name", ["numa_matrix", "cpu_costs"])
@pytest.mark.parametrize(
    ("cores", "nodes", "memory"), [(1, 1, "4G"), (16, 16, "4G"), (192, 8, "1536G"), (256, 16, "6T")]
)
def test_it_fits_the_limit_on_samples_and_ten_hours(name, cores, nodes, memory):
    given = {"benchmark_experiment": name}
    host = planned(portrait({"cores": cores, "nodes": nodes, "memory": memory}), given, clients={}).host
    variables = Variables(given)
    points = list(fitted(host, expand(variables, lambda _variant: DesiredHost.resolve(variables).lab).points))
    seconds = sum(
        it.point.repeats * (CALLS_A_SAMPLE + suite.seconds(it.point) + sum(cost.seconds for cost in suite.costs(it)))
        for suite, it in points
    )
    assert 100 <= sum(it.point.repeats for _suite, it in points) <= variables.data["benchmark_max_samples"]
    assert seconds < 10 * 3600
