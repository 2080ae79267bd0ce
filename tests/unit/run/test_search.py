"""The rule for a peak, against servers whose curves are known."""

import random
from dataclasses import replace

import pytest

from plugins.plugin_utils.run.search import MOST_PILOTS, Peak, Pilot, advance


def queue(load, slots=48, service=0.001):
    """A closed loop on `slots` servers: throughput is flat beyond them, and latency follows by Little's law."""
    throughput = min(load, slots) / service
    return Pilot(load, throughput, load / throughput)


def search(server, first=4, p99_limit=None, most=None):
    pilots = []
    while True:
        found = advance(pilots, first, p99_limit, lambda load: "Add a client." if most and load > most else None)
        if isinstance(found, Peak):
            return found, [it.load for it in pilots]
        pilots.append(server(found))


def test_the_load_doubles_until_throughput_has_twice_not_risen():
    found, loads = search(queue)

    assert loads == [4, 8, 16, 32, 64, 128, 256]
    assert (found.value, found.ended, found.check().status) == (64, "plateau", "passed")


def test_one_slow_pilot_does_not_end_the_search():
    found, _loads = search(lambda load: replace(queue(load), throughput=7000) if load == 16 else queue(load))

    assert found.value == 64


def test_noise_never_costs_more_than_the_noise():
    dice = random.Random(1)
    for _search in range(300):
        found, _loads = search(lambda it: replace(queue(it), throughput=queue(it).throughput * dice.gauss(1, 0.03)))
        assert (found.value >= 48, found.reached) == (True, True)


def test_a_limit_on_p99_is_approached_to_an_eighth():
    def rising(load):
        return Pilot(load, 1000 * load**0.5, load * 0.0001)

    found, loads = search(rising, p99_limit=0.005)

    assert loads == [4, 8, 16, 32, 64, 48, 56, 52]
    assert (found.value, found.ended, found.reached) == (48, "p99_limit", True)


@pytest.mark.parametrize(("limit", "value", "reached"), [(0.0015, 64, True), (0.0005, 1, False)])
def test_a_search_that_starts_above_the_limit_goes_down(limit, value, reached):
    found, _loads = search(queue, first=256, p99_limit=limit)

    assert (found.value, found.ended, found.reached) == (value, "p99_limit", reached)


def test_a_p99_that_was_cut_off_is_over_any_limit():
    found, _loads = search(lambda load: replace(queue(load), p99=None) if load > 16 else queue(load), p99_limit=9)

    assert (found.value, found.ended) == (16, "p99_limit")


def test_a_search_that_starts_where_load_gets_in_its_own_way_goes_down():
    found, _loads = search(lambda load: Pilot(load, min(load * 100, 25600 / load)), first=64)

    assert (found.value, found.reached) == (16, True)


def test_a_rate_is_one_that_was_kept():
    found, _loads = search(lambda rate: Pilot(rate, min(rate, 11000), kept_rate=rate <= 11000), first=1000)

    assert (found.value, found.reached) == (11000, True)


@pytest.mark.parametrize("what", ["client", "link", "tool"])
def test_a_plateau_that_is_not_the_servers_names_what_to_add(what):
    found, _loads = search(lambda load: replace(queue(load), held=(what, "Add one.") if load > 32 else None))

    assert (found.ended, found.check().status, found.check().advice) == (what, "suspect", "Add one.")


@pytest.mark.parametrize(("what", "value", "ended"), [("client", 64, "client"), ("tool", 128, "plateau")])
def test_one_held_pilot_on_the_plateau_blames_a_client_but_not_a_thread(what, value, ended):
    found, _loads = search(lambda load: replace(queue(load), held=(what, "Add one.") if load == 64 else None))

    assert (found.value, found.ended) == (value, ended)


def test_the_most_that_the_hosts_can_run_is_tried_and_named():
    found, loads = search(lambda load: queue(load, slots=1000), most=100)

    assert loads[-2:] == [64, 96]
    assert (found.value, found.ended, found.reached) == (96, "tool", False)
    assert found.reason == "Throughput was still rising at 96, and no more can be run: Add a client."


def test_a_load_that_fails_twice_ends_the_search():
    found, loads = search(lambda load: Pilot(load, None, problem="It crashed.") if load > 8 else queue(load))

    assert loads == [4, 8, 16, 16]
    assert (found.value, found.reached, found.reason) == (8, False, "The pilots at 16 did not count: It crashed.")


def test_pilots_are_limited_and_say_so():
    found, loads = search(lambda load: Pilot(load, load))

    assert (len(loads), found.ended, found.reached) == (MOST_PILOTS, "pilots", False)
