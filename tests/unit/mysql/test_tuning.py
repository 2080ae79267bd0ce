import pytest
from hypothesis import given
from hypothesis import strategies as st

from plugins.plugin_utils.core.variables import Variables
from plugins.plugin_utils.mysql import options
from plugins.plugin_utils.mysql.tuning import CHUNK, GIB, MIB, Share, Tuning


def tuning(**variables):
    return Tuning.read(Variables(variables))


def test_stock_sets_nothing():
    assert tuning(mysql_profile="stock").options(Share(64, 512 * GIB)) == {}


@given(st.integers(1, 512), st.integers(512 * MIB, 4096 * GIB), st.integers(2 * GIB, 2**44))
def test_tuned_fits_any_host_and_needs_no_rounding_by_innodb(cpus, memory, space):
    values = tuning().options(Share(cpus, memory, space=space))
    pool, parts = values["innodb_buffer_pool_size"], values["innodb_buffer_pool_instances"]
    assert CHUNK <= pool <= 0.7 * memory
    assert pool >= 0.6 * memory or memory < 8 * GIB
    assert pool % (CHUNK * parts) == 0
    assert parts == 1 or pool >= GIB
    assert 100 * MIB <= values["innodb_redo_log_capacity"] <= space / 10


@given(st.integers(1, 511), st.integers(4 * GIB, 6144 * GIB), st.integers(0, 4 * GIB))
def test_more_hardware_never_gives_the_buffer_pool_fewer_parts(cpus, memory, more):
    small, large = (tuning().options(it) for it in (Share(cpus, memory), Share(cpus + 1, memory + more)))
    assert 0 <= large["innodb_buffer_pool_instances"] - small["innodb_buffer_pool_instances"] <= 3
    assert large["innodb_buffer_pool_size"] >= 7 / 8 * small["innodb_buffer_pool_size"]


@pytest.mark.parametrize(("cpus", "gibibytes", "parts"), [(2, 8, 2), (64, 100, 16), (192, 1536, 48), (512, 6144, 64)])
def test_the_buffer_pools_parts_follow_the_cpus(cpus, gibibytes, parts):
    assert tuning().options(Share(cpus, gibibytes * GIB))["innodb_buffer_pool_instances"] == parts


@given(st.integers(1, 512))
def test_limits_carry_sixteen_threads_a_cpu_on_sixteen_tables(cpus):
    values, threads = tuning().options(Share(cpus, 512 * GIB)), 16 * cpus
    assert values["max_connections"] >= threads + 2
    assert threads * (9 * 16 + 2) <= values["max_prepared_stmt_count"] <= 4194304  # the most that MySQL takes
    assert values.get("table_open_cache", 4000) >= 1.9 * threads


def test_limits_are_constants_up_to_128_cpus_and_derived_beyond():
    limits = {"max_connections", "max_prepared_stmt_count", "table_open_cache"}
    values = tuning().options(Share(128, 512 * GIB))
    assert [values.get(name) for name in sorted(limits)] == [4096, 1048576, None]
    assert (limits & tuning().derived(128), limits & tuning().derived(129)) == (set(), limits)


@pytest.mark.parametrize(("typed", "size"), [("25%", 16 * GIB), ("10G", 10 * GIB), ("200M", CHUNK), ("16M", 16 * MIB)])
def test_the_buffer_pool_is_a_size_or_a_share(typed, size):
    assert tuning(mysql_buffer_pool=typed).options(Share(24, 64 * GIB))["innodb_buffer_pool_size"] == size


def test_a_server_variable_overrules_the_roles_variable_which_overrules_the_profile():
    chosen = tuning(mysql_io_capacity=900, mysql_binlog="off", mysql_settings={"innodb_io_capacity_max": "5000"})
    lines = options.lines(chosen.options(Share(4, 8 * GIB)))
    assert {"innodb_io_capacity = 900", "innodb_io_capacity_max = 5000", "skip_log_bin"} <= set(lines)
    assert "innodb_io_capacity" not in chosen.derived()
    assert {"innodb_io_capacity", "innodb_buffer_pool_size"} <= tuning().derived()


def test_text_stays_text_in_the_configuration():
    assert options.lines({"init_connect": 'SET @a="#\\"'}) == ['init_connect = "SET @a=\\"#\\\\\\""']


@pytest.mark.parametrize(
    ("wanted", "shown", "same"),
    [(1, "ON", True), (0.5, "0.500000", True), ("b,a", "A,B", True), (2, "1", False), (2**63, str(2**63 + 1), False)],
)
def test_values_are_compared_as_the_server_shows_them(wanted, shown, same):
    assert options.same(wanted, shown) is same
