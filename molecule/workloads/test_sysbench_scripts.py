"""A user's Lua scripts and fixed rates against a real MySQL, with the suite's hooks and commands called directly."""

import base64
import io
import json
import shlex
import tarfile
from dataclasses import dataclass, replace

import pytest

from plugins.module_utils.mysql.layout import PASSWORD_FILE
from plugins.plugin_utils.core.errors import LabError
from plugins.plugin_utils.suites.sysbench import output
from plugins.plugin_utils.suites.sysbench.suite import SUITE
from testlab.system import ROOT
from tests.fixtures.services import contexts, hooked

ORDERS = ROOT / "tests/fixtures/mysql/orders"
SHOP = {"script": f"{ORDERS}/orders.lua", "script_files": f"{ORDERS}/cities.txt"}
CONNECTED = "function thread_init() con = sysbench.sql.driver():connect() end\n"


@dataclass
class Bench:
    lab: object
    mysql: hooked.HookedMysql

    def context(self, **params):
        found = contexts.context("sysbench", "oltp_point_select", {"time": 1, "warmup": 0, "threads": 2, **params}, 1)
        return replace(found, server=replace(found.server, address=self.lab.hosts["sut1"]["address"]))

    def call(self, call):
        here = {"client": self.mysql.client, "instances": [self.mysql.place]}
        return self.mysql.call(call.hook, **{**call.arguments, **here})

    def sample(self, context):
        """The outcome, and whether the data was loaded for it."""
        prepared = self.call(SUITE.preparation(context).call)
        context = replace(context, prepared=prepared)
        workload = SUITE.workload(context)
        (load,), packed = workload.loads.values(), io.BytesIO()
        with tarfile.open(fileobj=packed, mode="w") as archive:
            for name, text in {**load.files, "login.cnf": self.lab.run(f"cat {PASSWORD_FILE}").stdout}.items():
                member = tarfile.TarInfo(name)
                member.size = len(text.encode())
                archive.addfile(member, io.BytesIO(text.encode()))
        before = self.mysql.call("gauge", counters=output.COUNTERS)["counters"]
        command = f"cd $(mktemp -d) && base64 -d | tar x && {shlex.join(load.commands[0].argv)}"
        self.printed = self.lab.run(command, "load1", stdin=base64.b64encode(packed.getvalue()).decode()).stdout
        after = self.mysql.call("gauge", counters=output.COUNTERS)["counters"]
        self.call(SUITE.settling(context))
        raw = contexts.raw("sysbench", {"load1": self.printed}, {it: after[it] - before[it] for it in after})
        return SUITE.parse(context, workload, raw), prepared["start"][self.mysql.name]["restored"]


@pytest.fixture(scope="module")
def lab(new_lab):
    """Its own, since a variable is set by hand."""
    return new_lab()


@pytest.fixture(scope="module")
def bench(playbook, lab):
    result = playbook("provision", {"mysql_profile": "stock"})
    assert result.rc == 0, result.output
    return Bench(lab, hooked.HookedMysql(lab, "benchlab-mysql"))


@pytest.fixture
def script(tmp_path):
    def write(text):
        (tmp_path / "workload.lua").write_text(text)
        return str(tmp_path / "workload.lua")

    return write


def test_data_that_a_sample_wrote_is_loaded_again(bench):
    context = bench.context(**SHOP)
    for _repeat in range(2):
        outcome, loaded = bench.sample(context)
        schema = SUITE.cleanup(context).arguments["schema"]
        orders = int(*bench.mysql.sql(f"SELECT COUNT(*) FROM {schema}.orders"))
        assert (loaded, orders, contexts.statuses(outcome)) == (True, *outcome.details["transactions"].values(), {})
    bench.call(SUITE.cleanup(context))
    assert schema not in bench.mysql.sql("SHOW DATABASES; SELECT REPLACE(db, '\\\\', '') FROM mysql.db")


@pytest.mark.parametrize("params", [{"script": f"{ORDERS}/lookups.lua"}, {**SHOP, "keep_data": True}])
def test_data_that_was_only_read_or_is_to_be_kept_is_loaded_once(bench, params):
    context = bench.context(**params)
    assert [bench.sample(context)[1] for _repeat in range(2)] == [True, False]
    bench.call(SUITE.cleanup(context))
    schema = SUITE.cleanup(context).arguments["schema"]
    assert (schema in bench.mysql.sql(f"SHOW DATABASES; DROP DATABASE IF EXISTS {schema}")) == ("keep_data" in params)


def test_tables_of_another_character_set_are_loaded_again(bench):
    found = []
    for charset in ("latin1", "utf8mb4"):
        bench.mysql.sql(f"SET GLOBAL character_set_server = {charset}")
        bench.mysql.prepare(1, 100, "none")
        found += bench.mysql.sql("SELECT DISTINCT CHARSET(c) FROM benchlab_1x100_roomy.sbtest1")
    assert found == ["latin1", "utf8mb4"]


def test_a_script_for_the_old_interface_gets_its_options_as_globals(bench, script):
    text = 'function event() db_query("SELECT " .. oltp_answer) end'
    outcome, _loaded = bench.sample(bench.context(script=script(text), script_options="--oltp-answer=42"))
    assert contexts.statuses(outcome) == {}


def test_a_script_that_ends_early_is_invalid(bench, script):
    text = f'{CONNECTED}n = 0 function event() con:query("DO 1") n = n + 1 return n > 5 end'
    outcome, _loaded = bench.sample(bench.context(script=script(text), time=20))
    assert contexts.statuses(outcome)["full_time"] == "invalid"


def test_an_error_at_a_fixed_rate_fails_the_sample(bench, script):
    with pytest.raises(LabError, match=r"stopped: .*nowhere' doesn't exist"):
        bench.sample(
            bench.context(script=script(f'{CONNECTED}function event() con:query("TABLE nowhere") end'), rate=9)
        )


def test_a_pilot_whose_queue_overflows_tells_what_was_served(bench, script):
    slow = script(f'{CONNECTED}function event() con:query("DO SLEEP(0.02)") end')
    context = bench.context(script=slow, rate=50_000, time=30)
    outcome, _loaded = bench.sample(replace(context, point=replace(context.point, peak="rate")))
    assert "The event queue is full" in bench.printed
    assert contexts.statuses(outcome)["offered_rate"] == "suspect"
    assert 0 < outcome.operations <= 100


def test_a_prepare_that_would_fill_the_pool_is_stopped(bench, script):
    """The pool is not really filled: all of it is declared to be the room that must stay free."""
    text = 'function prepare() sysbench.sql.driver():connect():query("DO SLEEP(600)") os.exit(0) end'
    arguments = SUITE.preparation(bench.context(script=script(text))).call.arguments
    request = json.dumps({**arguments, "client": bench.mysql.client, "instances": [bench.mysql.place]})
    strict = "from module_utils.mysql import scripted; scripted.SPARE_SHARE, scripted.MOST_SPARE = 1, 2**60\nwith "
    call = f"python3 -c '{hooked.CALL.replace('with ', strict)}' prepare_script"
    answers = [bench.lab.run(call, stdin=request, check=False) for _step in ("announce", "load")]
    assert "nearly filled" in answers[1].stderr
    assert arguments["schema"] not in bench.mysql.sql("SHOW DATABASES")
