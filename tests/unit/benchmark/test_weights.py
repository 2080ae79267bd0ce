"""Weights as they are typed, locked, and recorded in a run."""

import pytest
import yaml

from plugins.plugin_utils.benchmark.weights import check_weights
from plugins.plugin_utils.core.errors import LabError
from plugins.plugin_utils.core.fields import Fields
from plugins.plugin_utils.core.variables import Variables
from plugins.plugin_utils.lock.entry import LockEntry
from plugins.plugin_utils.lock.file import render
from plugins.plugin_utils.lock.weights import agreed_weights, departure, locked_weights, read_weights
from plugins.plugin_utils.run import run_file
from plugins.plugin_utils.run.folder import RunFolder
from plugins.plugin_utils.run.forecast import RunLimits, ServerPlan, forecast
from plugins.plugin_utils.run.state import Run
from tests.fixtures.plans import select
from tests.fixtures.report.schemas import violations

ENTRIES = {"server": LockEntry(software={"distribution": "debian 12"})}
LOCKED = {"fio": 3.0, "fio.commit_4k": 0.5, "wrk": 0.0}


def typed(text):
    return read_weights(Variables({"report_weights": text}), "report_weights")


@pytest.fixture
def lock(tmp_path):
    def write(weights):
        (tmp_path / "lab.lock.yml").write_text(render(ENTRIES, weights))
        return tmp_path / "lab.lock.yml"

    return write


@pytest.mark.parametrize(
    ("text", "weight"),
    [("3", 3), ('"3"', 3), ('" 1.5 "', 1.5), ('"1,5"', 1.5), ('"0,125"', 0.125), (".5", 0.5), ("0", 0)],
)
def test_a_weight_as_typed(text, weight):
    assert typed(f"{{benchlab.poc.fio: {text}, acme.bench.redis.get: 2}}") == {"fio": weight, "acme.bench.redis.get": 2}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("{fio: 50%}", "report_weights.fio: 50% could be a share"),
        ("{fio: 1,5}", "decimal comma"),
        ('{fio: "1,500"}', "could mean 1.500 or 1500"),
        ("{fio:2}", "a colon and a space"),
        ("{fio: }", "has no weight"),
        ("{fio: -1}", "out of range"),
        ("{fio: 1e300}", "out of range"),
        ("{fio: .nan}", "not a number"),
        ("{fio: yes}", "not a number"),
        ("{fio: {commit_4k: 2}}", "fio.commit_4k: 4"),
        ("{fio: 1, benchlab.poc.fio: 2}", "has a weight already"),
        ("[fio, wrk]", "not a mapping"),
    ],
)
def test_a_weight_that_could_be_misread_is_refused(text, message):
    with pytest.raises(LabError, match=message):
        typed(text)


def check(name):
    check_weights(Variables({"compare_weights": {name: 2}}), lambda: [Fields({}), Fields({"fio": {"page.16k": {}}})])


@pytest.mark.parametrize(
    ("name", "message", "meant"),
    [
        ("sysbnech", "not a known suite or case", "sysbench"),
        ("FIO", "not a known suite or case", "fio"),
        ("Database", "not a known suite or case", "sysbench"),
        ("commit_4k", "not a known suite or case", "fio.commit_4k"),
        ("fio.comit_4k", "not a case of fio", "fio.commit_4k"),
        ("fio.page.16", "not a case of fio", "fio.page.16k"),
    ],
)
def test_an_unknown_name_is_refused_with_one_that_passes(name, message, meant):
    with pytest.raises(LabError, match=f'compare_weights: "{name}" is {message}. Did you mean "{meant}"'):
        check(name)
    check(meant)


@pytest.mark.parametrize("weights", [LOCKED, None])
def test_a_lock_gives_back_its_weights(lock, weights):
    path = lock(weights)

    assert locked_weights(Variables({"lock_file": str(path)})) == weights
    assert violations("lock", yaml.safe_load(path.read_text())) == []
    assert ("weights" in path.read_text()) is bool(weights)


def test_the_same_weights_give_the_same_lock():
    assert render(ENTRIES, typed("{wrk: 0, fio.commit_4k: '0,5', fio: '3'}")) == render(ENTRIES, LOCKED)


def test_a_damaged_weight_names_the_lock(lock):
    path = lock(LOCKED)
    path.write_text(path.read_text().replace("fio: 3", "fio: much"))
    with pytest.raises(LabError, match=r'lab.lock.yml: the file.weights.fio: "much" is not a number'):
        locked_weights(Variables({"lock_file": str(path)}))


def test_servers_must_agree_on_the_weights():
    assert agreed_weights({"a": LOCKED, "b": dict(LOCKED)}) == LOCKED
    with pytest.raises(LabError, match="fio=2 on a, but none on b"):
        agreed_weights({"b": {}, "a": {"fio": 2.0}})


def test_only_other_weights_depart_from_the_lock():
    assert departure(Variables({}), LOCKED) is None
    assert departure(Variables({"compare_weights": LOCKED, "report_weights": {"fio": 9}}), LOCKED) is None
    assert "fio=9 here, but fio=3 fio.commit_4k=0.5 wrk=0 in" in departure(
        Variables({"report_weights": {"fio": 9}}), LOCKED
    )
    assert "but none in the lock" in departure(Variables({"report_weights": {"fio": 9}}), None)


def opened(folder, stored, **given):
    plan = [{"suite": "cpu", "case": "syscall", "label": "Kernel entry"}]
    expected = forecast({"sut1": ServerPlan(select(benchmark_plan=plan), [])}, RunLimits(), 0)
    run, variables = Run("run", RunFolder(folder), 0, bool(stored), 600), Variables({"benchmark_plan": plan, **given})
    return run_file.opened(stored, run, ["sut1"], {}, expected, variables)


def test_a_run_records_the_inventorys_weights_or_else_the_locks(tmp_path, lock):
    named = {"lock_file": str(lock(LOCKED))}
    record = opened(tmp_path, {}, **named)

    assert record["weights"] == LOCKED
    assert [it["label"] for it in record["labels"]] == ["Processor", "System calls", "Kernel entry"]
    assert violations("run", {"format": 1, **record}) == []
    assert opened(tmp_path, {}, report_weights={"cpu": 2}, **named)["weights"] == {"cpu": 2}
    assert "weights" not in opened(tmp_path, {})


@pytest.mark.parametrize("first", [{"cpu": 2}, {}])
def test_a_run_that_carries_on_takes_no_new_weights(tmp_path, first):
    began = opened(tmp_path, {}, report_weights=first)
    assert opened(tmp_path, began, report_weights={"cpu": 7}).get("weights", {}) == first
