"""Cases from the inventory, and experiments inside a plan."""

from dataclasses import replace

import pytest

from plugins.plugin_utils.core.errors import LabError
from plugins.plugin_utils.suites.fio.stages import stages
from tests.fixtures.plans import select

OWN = {"fio": {"page": {"description": "InnoDB's page.", "params": {"rw": "randread", "bs": "16KiB"}}}}
FILE = """question: Is it fast?
plan:
  - {suite: fio, case: randread_4k, quick: {sweep: {iodepth: [1, 2]}}, full: {sweep: {iodepth: [1, 2, 4]}}}
  - {suite: cpu, case: syscall, stage: 2, repeats: 3}
"""


def case(suite, **params):
    return {
        "benchmark_cases": {suite: {"own": {"params": params}}},
        "benchmark_plan": [{"suite": suite, "case": "own"}],
    }


def test_a_case_of_the_inventory_lies_over_the_defaults_and_under_the_entry():
    plan = [{"suite": "benchlab.poc.fio", "case": "page", "sweep": {"rw": ["read", "write"]}}]

    first, _second = select(benchmark_cases=OWN, benchmark_plan=plan).points

    assert first.label == "fio page rw=read"
    assert [first.options[name] for name in ("rw", "bs", "iodepth")] == ["read", "16k", 32]


def test_its_parameters_mean_what_they_would_in_the_plan():
    (point,) = select(**case("fio", rw="randread", ioengine="psync")).points
    assert stages(point)[0][0]["iodepth"] == 1


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"benchmark_cases": {"fioo": {}}}, 'benchmark_cases: .*Did you mean "fio"'),
        ({"benchmark_cases": {"fio": {"Randread_4k": {}}}}, "fio has a case of this name"),
        ({"benchmark_cases": {"fio": {"../x": {}}}}, "not a case's name"),
        ({"benchmark_cases": {"fio": {"own": {"bs": "4k"}}}}, 'benchmark_cases.fio.own: "bs" is not a known key'),
        ({"benchmark_cases": {"fio": {"own": {"params": {"bs": "huge"}}}}}, r"own\.params\.bs: .* not a size"),
        (case("sysbench", threads=4), "sets script, which has no default"),
        (case("cpu", program="branches"), "needs pattern"),
        (case("memory", program="bandwidth"), "needs kernel"),
        (case("fio", direct=True, buffered=True), "direct and buffered are both set"),
        ({"benchmark_cases": OWN, "benchmark_plan": [{"suite": "fio", "case": "pages"}]}, 'Did you mean "page"'),
        ({"benchmark_plan": [{"experiment": "queue_dept"}]}, r'\[0\].experiment: .*Did you mean "queue_depth"'),
        ({"benchmark_plan": [{"experiment": "absent.yml"}]}, "absent.yml cannot be read"),
        ({"benchmark_plan": [{"experiment": "queue_depth", "sweep": {}}]}, '"sweep" is not a known key'),
        ({"benchmark_plan": [{"experiments": "queue_depth"}]}, 'Did you mean "experiment"'),
        ({"benchmark_plan": [{"suite": "acme.redis", "case": "get"}]}, "namespace.collection.suite"),
    ],
)
def test_a_mistake_is_named_with_its_place(given, message):
    with pytest.raises(LabError, match=message):
        select(**given)


@pytest.mark.parametrize("length", ["quick", "full"])
@pytest.mark.parametrize("name", ["vendor_poc", "layouts"])
def test_an_included_experiment_is_what_it_would_be_alone(name, length):
    alone = select(benchmark_experiment=name, benchmark_length=length)

    included = select(benchmark_plan=[{"experiment": name}], benchmark_length=length)

    assert (included.points, included.skipped) == (alone.points, alone.skipped)


def test_only_the_experiments_points_are_left_out_where_they_do_not_fit():
    plan = [{"experiment": "queue_depth"}, {"suite": "cpu", "case": "syscall"}]
    assert [point.suite for point in select(benchmark_plan=plan, storage_pools=[]).points] == ["cpu"]
    with pytest.raises(LabError, match="It needs a pool"):
        select(benchmark_plan=[*plan, {"suite": "fio", "case": "read_1m"}], storage_pools=[])


def test_a_point_that_an_experiment_has_too_is_measured_once():
    shared = select(benchmark_experiment="queue_depth", benchmark_length="quick").points
    own = {"suite": "fio", "case": "randread_4k", "params": shared[0].params, "repeats": 7}

    points = select(benchmark_plan=[{"experiment": "queue_depth", "length": "quick"}, own]).points

    assert points == [replace(shared[0], repeats=7, optional=False), *shared[1:]]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_an_experiment_from_a_file(tmp_path, encoding):
    (tmp_path / "mine.yml").write_text(FILE, encoding=encoding, newline="\r\n")

    points = select(benchmark_plan=[{"experiment": f"{tmp_path}/mine.yml", "length": "quick", "stage": 3}]).points

    assert [(it.case, it.repeats, it.stage) for it in points] == [("randread_4k", 2, 3)] * 2 + [("syscall", 3, 4)]
    assert points[0].options["runtime"] == "2s"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "has nothing to measure"),
        ("plan: [\n", "mine.yml, line 2"),
        (FILE + "plan: []\n", '"plan" is given twice'),
        ("- {experiment: queue_depth}", r'mine.yml\[0\]: "experiment" is not a known key'),
        ("- {suite: cpu, case: syscall, vary: {kernel_thp: [nevr]}}", 'Did you mean "never"'),
    ],
)
def test_a_mistake_in_the_file_is_named(tmp_path, text, message):
    (tmp_path / "mine.yml").write_text(text)
    with pytest.raises(LabError, match=message):
        select(benchmark_plan=[{"experiment": f"{tmp_path}/mine.yml"}])
