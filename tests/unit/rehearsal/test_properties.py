"""Every shipped experiment and profile, rehearsed on labs across the range that users have.

More labs, or others: REHEARSAL_LABS=50 REHEARSAL_SEED=7 pytest tests/unit/rehearsal/test_properties.py
"""

import os
from random import Random

import pytest

from plugins.plugin_utils.benchmark import catalogue
from plugins.plugin_utils.contract.point import Point
from tests.fixtures.rehearsal.rules import RULES, Scene, at_most, figures
from tests.fixtures.rehearsal.shapes import CORNERS, KERNEL_PROFILES, SERVICE_PROFILES, drawn
from tests.fixtures.report.schemas import violations

SEED, LABS = os.environ.get("REHEARSAL_SEED", "1"), int(os.environ.get("REHEARSAL_LABS", "2"))
FEWEST_CORES_TO_COMPARE = 8  # below that, one core is a large part of the host


def scenes(shape, document, length):
    def label(point):
        return Point(point["suite"], point["case"], point["params"], point["variant"]).label

    return {label(it): Scene(shape, document, it, length == "full") for it in document["hosts"]["sut1"]["points"]}


def faults_of_run(shape, document, experiment):
    server = document["hosts"]["sut1"]
    yield from (f"{name} is refused: {it}" for name, host in document["hosts"].items() for it in host["refusals"])
    yield from at_most("minutes", server["seconds"] // 60, 60 * (8 if experiment == "vendor_poc" else 12))
    if experiment == "vendor_poc" and shape.cpus >= 64 and shape.memory >= 64:
        skipped = [it for it in server["skipped"] if shape.clients or it["suite"] != "network"]
        yield from (f"skips {it['suite']} {it['case']}: {it['reason']}" for it in skipped)


def faults_of_growth(before, after):
    """With one more core, no figure more than doubles, and none falls by over a fifth."""
    for label in before.keys() & after.keys():
        old, new = figures(before[label]), figures(after[label])
        for name in old.keys() & new.keys():
            if not 0.8 * old[name] <= new[name] <= 2 * old[name]:
                yield f"{label}: one more core takes {name} from {old[name]:,} to {new[name]:,}"


def faults(shape, experiment, length):
    document = shape.rehearse(experiment, length)
    found = scenes(shape, document, length)
    yield from faults_of_run(shape, document, experiment)
    yield from (f"{label}: {fault}" for label, scene in found.items() for rule in RULES for fault in rule(scene))
    if shape.cores >= FEWEST_CORES_TO_COMPARE and shape.cpus < 512:
        larger = shape.with_one_more_core()
        yield from faults_of_growth(found, scenes(larger, larger.rehearse(experiment, length), length))


@pytest.mark.parametrize("length", catalogue.LENGTHS)
@pytest.mark.parametrize("experiment", catalogue.experiment_names())
def test_experiment_suits_every_lab(experiment, length):
    random = Random(f"{SEED} {experiment} {length}")
    report = []
    for shape in (*CORNERS, *(drawn(random) for _ in range(LABS))):
        found = list(dict.fromkeys(faults(shape, experiment, length)))
        report += [repr(shape), *(f"    {fault}" for fault in found)] if found else []
    if report:
        pytest.fail("\n".join(report), pytrace=False)


def test_the_corners_hold_every_profile_and_give_every_suite_work():
    assert {shape.kernel for shape in CORNERS} == set(KERNEL_PROFILES)
    assert {shape.services for shape in CORNERS} == set(SERVICE_PROFILES)
    for shape in CORNERS:
        document = shape.rehearse("vendor_poc", "full")
        suites = {point["suite"] for point in document["hosts"]["sut1"]["points"]}
        assert suites >= {"fio", "wrk", "sysbench", "memory", "cpu", *(["network"] if shape.clients else [])}, shape
        assert violations("rehearsal", document) == []
