import pytest

from plugins.plugin_utils.core import roledata
from plugins.plugin_utils.core.errors import LabError
from plugins.plugin_utils.core.other_variables import misspelt
from plugins.plugin_utils.core.variables import Variables, overlaid

OTHER_ROLES = [
    *(f"nginx_{name}" for name in ("enable", "user", "vhosts", "worker_processes", "keepalive_timeout", "config")),
    *(f"mysql_{name}" for name in ("port", "users", "databases", "datadir", "root_password", "packages", "socket")),
]


@pytest.mark.parametrize("typed", ["benchmark_repeat", "benchmark_repaets", "benchmark_repeatss", "Benchmark_Repeats"])
def test_one_slip_is_refused_with_the_right_name(typed):
    (problem,) = misspelt([typed])
    assert problem.startswith(f"{typed}:")
    assert '"benchmark_repeats"' in problem


def test_our_variables_and_other_roles_pass():
    assert misspelt([*roledata.defaults(), *OTHER_ROLES, "benchmark_run", "report_result"]) == []


def test_only_what_differs_from_its_default_is_declared():
    assert Variables({"lab_name": "lab", "lab_address": "a"}).declared("lab") == ["lab_address"]


def test_a_variant_reaches_into_mappings_and_named_items_without_changing_them():
    pools = [{"name": "a", "layout": "raid0"}, {"name": "b", "layout": "raid0"}]
    values = {"kernel_sysctl": {"vm.a": 1}, "storage_pools": pools}
    changed = overlaid(values, {"kernel_sysctl.vm.b": 2, "storage_pools.b.layout": "raid6", "storage_pools.b.chunk": 4})
    assert changed == {
        "kernel_sysctl": {"vm.a": 1, "vm.b": 2},
        "storage_pools": [pools[0], {"name": "b", "layout": "raid6", "chunk": 4}],
    }
    assert values == {"kernel_sysctl": {"vm.a": 1}, "storage_pools": [{"name": n, "layout": "raid0"} for n in "ab"]}


@pytest.mark.parametrize(
    ("key", "complaint"),
    [("storage_pool", 'Did you mean "storage_pools"'), ("storage_pools.x.layout", "declared NAME")],
)
def test_a_variant_of_nothing_is_refused(key, complaint):
    with pytest.raises(LabError, match=complaint):
        overlaid({"storage_pools": [{"name": "a"}]}, {key: 1})


@pytest.mark.parametrize("role", sorted(path.parents[1].name for path in roledata.ROLES.glob("*/defaults/main.yml")))
def test_every_variable_is_described_with_its_default(role):
    options = roledata.load(role, "meta/argument_specs.yml")["argument_specs"]["main"]["options"]
    assert {name: option.get("default") for name, option in options.items()} == roledata.load(role, "defaults/main.yml")


def test_a_variable_that_a_released_inventory_could_have_is_no_slip():
    assert misspelt({"benchmark_case": "randread_4k"}) == misspelt({"benchmark_case": {"suite": "fio"}}) == []
    assert 'Did you mean "benchmark_cases"' in misspelt({"benchmark_case": {"fio": {"own": {}}}})[0]
