"""What is expected here was read off mysqld 8.0.33, with --print-defaults and --verbose --help."""

from dataclasses import replace
from pathlib import Path

import pytest

from plugins.plugin_utils.core.errors import DoesNotFit, LabError
from plugins.plugin_utils.core.plan import Lab
from plugins.plugin_utils.core.variables import Variables
from plugins.plugin_utils.mysql import options
from plugins.plugin_utils.mysql.config_file import ConfigFile, kinds, why_set_aside
from plugins.plugin_utils.mysql.desired import Mysql
from plugins.plugin_utils.mysql.option_file import assignment
from tests.fixtures.services.captured import as_captured, captured_host
from tests.fixtures.services.synthetic import GIB, host, resolved

PRODUCTION = Path(__file__).parents[2] / "fixtures/mysql/production/my.cnf"
MIB = 1024**2


@pytest.fixture
def saved(tmp_path):
    def save(text, name="my.cnf"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return str(tmp_path / name)

    return save


@pytest.fixture
def read(saved):
    return lambda lines, series="8.0": ConfigFile.read(saved(f"[mysqld]\n{lines}"), series)


@pytest.fixture
def instances(saved):
    def plan(lines, **variables):
        planned = resolved(Mysql, mysql_config_file=saved(f"[mysqld]\n{lines}"), **variables).plan(host())
        return planned.services["mysql"].details["instances"]

    return plan


@pytest.mark.parametrize(
    ("line", "value"),
    [
        ("a", None),
        ("a # = 1", None),
        ("a =", ""),
        ("a=b=c # d", "b=c"),
        ('a = "b # c" # d', "b # c"),
        ("a = 'b' ; c", "'b' ; c"),
        ("""a = "b\\" # c" """, 'b" # c'),
        ("a = \"b'", "\"b'"),
        (r"a = b\sc\td\\e\x", "b c\td\\e\\x"),
    ],
)
def test_values_lose_their_quotes_escapes_and_comments(line, value):
    assert assignment(line) == ("a", value)


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        ("max-connections=1\nmax_connections\t=\t2", {"max_connections": 2}),
        ("tmp_table_size=16MB ; or more", {"tmp_table_size": 16 * MIB}),
        ("long_query_time=.5", {"long_query_time": ".5"}),
        ("skip-name-resolve", {"skip_name_resolve": "ON"}),
        ("skip-skip-name-resolve", {"skip_name_resolve": "OFF"}),
        ("loose-skip-innodb-doublewrite", {"innodb_doublewrite": "OFF"}),
        ("disable-general-log=0\nenable-big-tables=0", {"general_log": "ON", "big_tables": "OFF"}),
        ("log-bin=/srv/binlog\nskip-log-bin", {"log_bin": "OFF"}),
        ("disable_log_bin\nlog_bin=OFF", {"log_bin": "ON"}),
        ("skip-host-cache", {"host_cache_size": 0}),
        ("autocommit=1\nautocommit=0", {}),
        ("optimizer_switch=a=on,b=on\noptimizer_switch=a=off", {"optimizer_switch": "a=off,b=on"}),
        ("sql_mode=\u201cANSI\u201d", {"sql_mode": "ANSI"}),
        ("innodb_log_file_size=1G", {"innodb_log_file_size": GIB, "innodb_redo_log_capacity": 2 * GIB}),
        ("back_log=1\n[ mysqld]\nback_log=2\n[mysqld-8]\nback_log=3\n[mysqld-8.4]\nback_log=4", {"back_log": 1}),
        ("back_log=1\n[Server ] # all\nback_log=2", {"back_log": 2}),
    ],
)
def test_options_mean_what_they_mean_to_mysqld(read, lines, expected):
    assert read(lines).options == expected


@pytest.mark.parametrize(("series", "threads"), [("8.0", 80), ("8.4", 84)])
def test_includes_count_where_they_stand_and_are_found_beside_the_file(series, threads):
    found = ConfigFile.read(str(PRODUCTION), series)
    names = ("thread_cache_size", "table_open_cache", "tmp_table_size")
    assert [found.options[name] for name in names] == [threads, 1500, 24 * MIB]
    assert [Path(it.path).name for it in found.files] == ["my.cnf", "10-base.cnf", "20-shop.cnf"]


def test_an_include_reads_neither_itself_nor_the_control_nodes_own_files(read):
    found = read("back_log=1\n!include /etc/mysql/my.cnf\n!include /etc/passwd")
    assert [it.name for it in found.set_aside] == ["!include /etc/mysql/my.cnf", "!include /etc/passwd"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows_is_the_same_work(saved, encoding):
    text = "[mysqld]\nback_log = 7"
    texts = {"a.cnf": text, "b.cnf": text.replace("\n", "\r\n").encode(encoding)}
    clean, windows = (ConfigFile.read(saved(it, name), "8.0") for name, it in texts.items())
    assert (windows.options, windows.files[0].content) == (clean.options, clean.files[0].content)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("back_log=1", "line 1: this stands before any group"),
        ("[mysqld\n", "line 1: the name of the group lacks"),
        ("[client]\nport=1", "has no option in"),
        ("[mysqld]\nmax_conections=1", 'line 2: "max_conections" is not an option .* Did you mean "max_connections"'),
        ("[mysqld]\nMax_Connections=1", 'Did you mean "max_connections"'),
        ("[mysqld]\nmax_connections 100", "line 2: this is no option"),
        ("[mysqld]\ntmp_table_size=1.5G", "cannot read the value of tmp_table_size"),
        ("[mysqld]\ninnodb_page_size=12k", "not a page size"),
        ("[mysqld]\nsql_mode=a\\ndatadir=/srv", "control character"),
        ("[mysqld]\n!includedir /etc/my.cnf.d", r"Copy that folder from its server to .*/my\.cnf\.d, or remove"),
    ],
)
def test_what_mysqld_would_refuse_is_refused_with_its_line(saved, text, message):
    with pytest.raises(LabError, match=message):
        ConfigFile.read(saved(text), "8.0")


def test_no_option_that_passes_is_one_that_the_role_reserves_or_sets_aside():
    passing = set(kinds()) - {"log_bin", "innodb_page_size"}
    assert options.read_settings(Variables({"mysql_settings": dict.fromkeys(passing, 1)}).child("mysql_settings"))
    assert [it for it in kinds() if all(why_set_aside(it, series) for series in ("8.0", "8.4"))] == []


def test_no_path_or_password_reaches_the_plan():
    plan = resolved(Mysql, mysql_config_file=str(PRODUCTION)).plan(host())
    assert "Planted" not in repr(plan)
    assert "precious" not in repr(plan.apply)
    assert {"config_file.datadir", "config_file.report_password"} < {it.name for it in plan.settings}


@pytest.mark.parametrize(
    "line",
    ["loose-wsrep_sst_auth=sst:hunter2", "#password hunter2", "loose_ldap_root_pwd='hunter2'", "# x://me:hunter2@db"],
)
def test_a_secret_is_masked_and_no_part_of_the_work(read, line):
    (one,), (other,) = (read(f"back_log=1\n{it}").files for it in (line, line.replace("hunter2", "other")))
    assert "hunter2" not in one.masked
    assert one.content == other.content


def test_the_file_overrules_the_profile_and_the_variables_overrule_the_file(instances):
    lines = "max_connections=300\ninnodb_flush_method=fsync\nback_log=9\ninnodb_io_capacity=90000"
    more = {"mysql_profile": "tuned", "mysql_flush_method": "O_DSYNC", "mysql_settings": {"loose_back_log": 5}}
    (stock,), (tuned,) = ([it["variables"] for it in instances(lines, **given)] for given in ({}, more))
    assert (stock["innodb_buffer_pool_size"], "innodb_use_fdatasync" in stock) == (128 * MIB, False)
    assert (tuned["max_connections"], tuned["innodb_flush_method"], tuned["loose_back_log"]) == (300, "O_DSYNC", 5)
    assert not tuned.keys() & {"back_log", "innodb_io_capacity_max"}


def test_the_buffer_pool_is_divided_among_instances_and_must_fit(instances):
    halves = instances("innodb_buffer_pool_size=32G", mysql_instances="per_node")
    assert [it["variables"]["innodb_buffer_pool_size"] for it in halves] == [16 * GIB] * 2
    with pytest.raises(DoesNotFit, match="overrules the size in mysql_config_file"):
        instances("innodb_buffer_pool_size=9T")
    (smaller,) = instances("innodb_buffer_pool_size=9T", mysql_buffer_pool="8G")
    assert smaller["variables"]["innodb_buffer_pool_size"] == 8 * GIB


def test_a_dedicated_server_is_expected_to_take_most_of_the_memory(instances):
    (alone,) = instances("innodb_dedicated_server")
    assert alone["variables"]["innodb_buffer_pool_size"] == host().memory * 3 // 4
    with pytest.raises(DoesNotFit, match="each instance would take most"):
        instances("innodb_dedicated_server", mysql_instances="per_node")
    halves = instances("innodb_dedicated_server", mysql_instances="per_node", mysql_buffer_pool="8G")
    assert [it["variables"]["innodb_buffer_pool_size"] for it in halves] == [4 * GIB] * 2


@pytest.mark.parametrize(
    ("line", "shown", "by_hand", "status"),
    [
        ("back_log=9", "9", False, "applied"),
        ("back_log=99999", "65535", False, "unsupported"),
        ("back_log=9", "10", True, "drifted"),
        ("collation_server=utf8_bin", "utf8mb3_bin", False, "applied"),
        ("concurrent_insert=2", "ALWAYS", False, "applied"),
        ("optimizer_switch=mrr=off", "index_merge=on,mrr=off", False, "applied"),
        ("optimizer_switch=mrr=off", "index_merge=on,mrr=on", True, "drifted"),
        ("sql_mode=", "ANSI_QUOTES", True, "drifted"),
    ],
)
def test_each_value_is_read_back(saved, line, shown, by_hand, status):
    wanted, server = as_captured(Mysql, mysql_config_file=saved(f"[mysqld]\n{line}")), captured_host("converged")
    name, live = line.partition("=")[0], server.observed["mysql"]["instances"]["benchlab-mysql"]
    live["variables"][name], live["set_by_hand"] = shown, [name] if by_hand else []
    live["loaded"] = wanted.plan(server).apply["deploy"]["instances"][0]["config"]
    assert name in wanted.request().sections["mysql"]["variables"]
    assert [it.status for it in wanted.plan(server).settings if it.name == name] == [status]


def test_teardown_does_not_need_the_file():
    variables, lab = Variables({"mysql_config_file": "gone.cnf"}), Lab("lab")
    assert Mysql.resolve(variables, replace(lab, undoing=True)).wanted
    with pytest.raises(LabError, match=r"mysql_config_file: .*gone\.cnf cannot be read"):
        Mysql.resolve(variables, lab)
