import pytest

from plugins.plugin_utils.checks import timing
from plugins.plugin_utils.contract.point import Point
from plugins.plugin_utils.contract.suite import Raw, SampleContext, Workload
from plugins.plugin_utils.core.host import Host


@pytest.mark.parametrize(
    ("clients", "server", "status", "blamed"),
    [
        ([0.1], 0.001, "passed", ""),
        ([1], 0, "suspect", "load0"),
        ([0, 1], 0, "suspect", "load1"),
        ([9.25], 0, "invalid", "load0"),
        ([0, 5], 0, "invalid", "load1"),
        ([0], 5, "invalid", "sut1"),
    ],
)
def test_a_host_that_missed_much_of_the_window_disproves_the_sample(clients, server, status, blamed):
    raw = Raw({f"load{n}": {"late": late} for n, late in enumerate(clients)}, {"sut1": {"late": server}}, {})
    check = timing.punctuality(raw, seconds=10)
    assert (check.status, check.advice.partition(" ")[0]) == (status, blamed)


@pytest.mark.parametrize(
    ("server", "client", "said"),
    [(0.0, 10.0, "clock of load1 stepped by +10 s"), (-0.5, 0.0001, "clock of sut1 stepped by -0.5 s")],
)
def test_a_step_on_either_side_names_the_clock(server, client, said):
    check = timing.steady_clocks(Raw({}, {"sut1": {"clock_step": server}, "load1": {"clock_step": client}}, {}))
    assert check.status == "invalid"
    assert said in check.advice


@pytest.mark.parametrize(
    ("window", "status"), [({"clock_step": 0.0002}, "passed"), ({"clock_step": 1.0}, "invalid"), ({}, "unknown")]
)
def test_a_local_sample_has_its_clock_checked_too(window, status):
    server = Host("sut1", {})
    context = SampleContext(Point("fio", "randread_4k"), server, (server,))
    found = timing.checks(context, Workload({}, 10, 20, ()), Raw({}, {"sut1": window}, {}))
    assert [(it.name, it.status) for it in found] == [("clock", status)]
