from pathlib import Path

import pytest

from plugins.plugin_utils.core.errors import LabError
from plugins.plugin_utils.suites.sysbench.own_script import script_options
from plugins.plugin_utils.suites.sysbench.sizing import Sizing
from plugins.plugin_utils.suites.sysbench.suite import SUITE
from tests.fixtures.services import contexts

ORDERS = Path(__file__).parents[2] / "fixtures/mysql/orders"


def context(script=ORDERS / "orders.lua", **params):
    return contexts.context("sysbench", "oltp_read_write", {"script": str(script), **params})


def load(point):
    return SUITE.workload(point).loads["load1"]


@pytest.fixture
def folder(tmp_path):
    def fill(**files):
        for name, text in files.items():
            path = tmp_path / f"{name.replace('__', '/')}.lua"
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(text.encode())
        return tmp_path

    return fill


def test_a_script_brings_what_it_requires_and_what_the_plan_names():
    point = context(script_files=f"{ORDERS}/cities.txt")
    assert set(load(point).files) == {"orders.lua", "lib/schema.lua", "cities.txt", "benchlab.lua"}
    assert len(SUITE.user_files(point.point)) == 3


def test_files_are_followed_through_every_way_of_naming_them(folder):
    root = folder(
        a__main='require "one"\ndofile(pathtest .. "two.lua")\nrequire("oltp_common")\n--[[\nrequire("gone")\n]]',
        a__one="print('--') require('pack') require('main') require('outside')",
        a__two="",
        a__pack__init="",
        a__unused="",
        outside="",
    )
    files = load(context(root / "a/main.lua", script_files=[f"{root}/a/../outside.lua"])).files
    assert set(files) == {"main.lua", "one.lua", "two.lua", "pack/init.lua", "outside.lua", "benchlab.lua"}


def test_a_missing_module_is_refused_before_anything_runs(folder):
    with pytest.raises(LabError, match=r'main\.lua requires "helpers", and there is no .*helpers\.lua'):
        SUITE.validate(context(folder(main='require("helpers")') / "main.lua").point, None)


def test_the_data_follows_the_scripts_text_and_options_but_not_its_line_ends_or_the_load(folder):
    root = folder(a__s="x = 1\n", b__s="\ufeffx = 1\r\n", c__s="x = 2\n")
    points = [context(root / "a/s.lua"), context(root / "b/s.lua", threads=99, rate=500)]
    points += [context(root / "c/s.lua"), context(root / "a/s.lua", script_options={"rows": 1})]
    first, *others = (Sizing.of(it).schema for it in points)
    assert [it == first for it in others] == [True, False, False]


@pytest.mark.parametrize(
    ("params", "told"),
    [
        ({}, []),
        ({"tables": 3}, ["--tables=3"]),
        ({"table_size": 500}, ["--table-size=500"]),
        ({"data_size": "15M"}, ["--tables=8", "--table-size=8192"]),
    ],
)
def test_a_script_keeps_its_own_sizes_unless_the_plan_sets_them(params, told):
    point = context(ORDERS / "lookups.lua", **params)
    for argv in (load(point).commands[0].argv, SUITE.preparation(point).call.arguments["argv"]):
        assert [it for it in argv if it.startswith("--table")] == told
    assert SUITE.fit(point) == [point.point]
    assert all(cost.seconds >= 0 for cost in SUITE.costs(point))


@pytest.mark.parametrize(
    "typed",
    [
        {"skip-trx": True, "--note": "a b", "mysql_ignore_errors": [1213, 1062]},
        "--skip-trx --note='a b' \\\n --mysql-ignore-errors=1213,1062",
        "--skip_trx=on --note=\u201ca b\u201d --mysql-ignore-errors=1213,1062",
    ],
)
def test_options_are_a_mapping_or_a_pasted_line(typed):
    expected = {"mysql_ignore_errors": "1213,1062", "note": "a b", "skip_trx": "on"}
    assert script_options(typed) == script_options(expected) == expected


@pytest.mark.parametrize(
    ("typed", "message"),
    [
        ("--mysql-host=db.example.com", "the suite sets mysql_host"),
        ("--mysql-password=hunter2", "the suite sets mysql_password"),
        ({"num-threads": 4}, "set by the parameter threads"),
        ("--range-size 10", "written --name=value"),
    ],
)
def test_options_that_are_the_suites_are_refused_without_their_values(typed, message):
    with pytest.raises(ValueError, match=message) as refused:
        script_options(typed)
    assert "hunter2" not in str(refused.value)


def test_a_shipped_script_takes_no_options_since_its_data_is_reset_by_rule():
    with pytest.raises(LabError, match="script_options is for a script of your own"):
        SUITE.validate(context("oltp_read_only", script_options="--skip-trx").point, None)
