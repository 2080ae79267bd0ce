"""Labels, from a plan through run.json to what a report calls things."""

import json
from dataclasses import replace

import pytest

from plugins.plugin_utils.benchmark import catalogue, labels
from plugins.plugin_utils.core.errors import LabError
from plugins.plugin_utils.lock.entry import plan_of
from plugins.plugin_utils.report.labels import WorkloadLabels
from tests.fixtures.plans import select
from tests.fixtures.report.points import run_of
from tests.fixtures.report.synthetic import sample

READS = {"suite": "fio", "case": "randread_4k"}
PAGE = {"fio": {"page": {"label": "Database pages", "params": {"rw": "randread", "bs": "16k"}}}}


def stored(*plan, earlier=(), **variables):
    """A run of the plan, with a sample for each point."""
    points = select(benchmark_plan=list(plan), **variables).points
    samples = [sample(suite=it.suite, case=it.case, params=it.params, variant=it.variant) for it in points]
    samples, listed = json.loads(json.dumps([samples, labels.listed(earlier, points)]))
    return run_of(samples, info={"labels": listed})


def entries(run):
    return [WorkloadLabels([run]).entry(it.workload) for it in run.samples]


def test_shipped_labels_tell_suites_and_cases_apart():
    folders = [catalogue.folder(name) for name in catalogue.suite_names()]
    for named in ([it.label for it in folders], [case["label"] for it in folders for case in it.cases.values()]):
        assert all(named)
        assert len(set(named)) == len(named)


def test_every_point_of_an_entry_has_its_label_and_so_has_the_case():
    run = stored(
        {**READS, "label": " Order  lookups ", "sweep": {"iodepth": [1, 8]}, "vary": {"kernel_thp": ["never"]}}
    )

    assert entries(run) == ["Order lookups"] * 2
    assert (WorkloadLabels([run]).suite("fio"), WorkloadLabels([run]).case("fio", "randread_4k")) == (
        "Storage",
        "Order lookups",
    )


@pytest.mark.parametrize("other", ["Busy", None])
def test_a_case_keeps_its_own_label_when_its_entries_disagree(other):
    run = stored({**READS, "label": "Idle", "params": {"iodepth": 1}}, {**READS, "label": other})

    assert entries(run) == ["Idle", other]
    assert WorkloadLabels([run]).case("fio", "randread_4k") == "Random reads, 4 KiB"


def test_added_cases_and_experiments_need_no_inventory_later(tmp_path):
    (tmp_path / "ours.yml").write_text("- {suite: cpu, case: syscall, label: Kernel entry}")
    own = {**PAGE, "command": {"nap": {"label": "A nap", "argv": ["sleep", "1"]}}}
    plan = [{"suite": "fio", "case": "page"}, {"suite": "command", "case": "nap"}, {"suite": "cpu", "case": "syscall"}]
    shared = {**plan[2], "params": {"duration": "5s"}}  # as the experiment measures it

    run = stored(*plan[:2], shared, {"experiment": str(tmp_path / "ours.yml")}, benchmark_cases=own)

    assert [WorkloadLabels([run]).case(**it) for it in plan] == ["Database pages", "A nap", "Kernel entry"]
    assert entries(run) == [None, None, "Kernel entry"]


def test_a_label_is_no_part_of_a_point_or_a_lock():
    def points(label):
        own = {"fio": {"page": {**PAGE["fio"]["page"], "label": label}}}
        return select(benchmark_cases=own, benchmark_plan=[{"suite": "fio", "case": "page", "label": label}]).points

    assert [(it.key, it.options) for it in points("One")] == [(it.key, it.options) for it in points(None)]
    assert plan_of(points("One"), 1) == plan_of(points(None), 1)


@pytest.mark.parametrize("now", ["Reworded", None])
def test_a_run_that_carries_on_takes_the_new_labels_and_keeps_those_of_other_points(now):
    first = stored({**READS, "label": "First"}, {"suite": "cpu", "case": "syscall", "label": "Kept"})

    later = stored({**READS, "label": now}, earlier=first.info["labels"])

    assert entries(replace(first, info=later.info)) == [now, "Kept"]


@pytest.mark.parametrize("info", [{}, {"labels": "x"}, {"labels": [3, {"suite": "fio", "label": 4}, {"label": "x"}]}])
def test_a_run_without_labels_gets_the_shipped_ones_and_then_the_names(info):
    found = WorkloadLabels(
        [run_of([sample(), sample(case="own"), sample(suite="acme.bench.redis", case="get")], info=info)]
    )

    assert [found.suite(it) for it in ("fio", "acme.bench.redis")] == ["Storage", "acme.bench.redis"]
    assert [found.case("fio", it) for it in ("randread_4k", "own")] == ["Random reads, 4 KiB", "own"]
    assert found.case("acme.bench.redis", "get") == "get"


def test_the_first_run_that_has_a_label_gives_it():
    runs = [run_of([sample()]), stored({**READS, "label": "Ours"}), stored({**READS, "label": "Theirs"})]
    assert WorkloadLabels(runs).case("fio", "randread_4k") == "Ours"


def test_what_would_share_a_label_is_told_apart_by_name():
    foreign = run_of(
        [sample(suite="acme.bench.ior")], info={"labels": [{"suite": "acme.bench.ior", "label": "Storage"}]}
    )
    found = WorkloadLabels(
        [stored({**READS, "label": "Disk"}, {"suite": "fio", "case": "read_1m", "label": "Disk"}), foreign]
    )

    assert [found.suite(it) for it in ("fio", "acme.bench.ior")] == ["Storage (fio)", "Storage (acme.bench.ior)"]
    assert found.case("fio", "read_1m") == "Disk (read_1m)"


@pytest.mark.parametrize(
    ("typed", "message"),
    [
        ("label: Random reads, 4 KiB", 'cut it at the comma before "4 KiB". Put quotes'),
        ("label: [a, b]", "is not text"),
        (f"label: {'long ' * 20}", "Shorten it to 80"),
        ("lable: Reads", 'Did you mean "label"'),
    ],
)
def test_a_mistyped_label_is_named(typed, message):
    with pytest.raises(LabError, match=rf"benchmark_plan\[0\].*{message}"):
        select(benchmark_plan=f"[{{suite: fio, case: randread_4k, {typed}}}]")
