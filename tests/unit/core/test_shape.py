"""What keeps the code in shape beside `make lint`: names, and the data between planners and task files."""

import ast
import re
import typing
from collections import Counter
from pathlib import Path

import pytest
from typing_extensions import NotRequired

from plugins.plugin_utils.benchmark import catalogue
from plugins.plugin_utils.core.roledata import COLLECTION
from plugins.plugin_utils.core.services import declared_services
from plugins.plugin_utils.lab import SERVER_ROLES

FOREIGN = COLLECTION / "tests/fixtures/collections/ansible_collections/acme/bench/plugins/plugin_utils/suites/iperf"


def test_no_two_classes_share_a_name():
    trees = (ast.parse(path.read_text()) for path in COLLECTION.glob("plugins/*_utils/**/*.py"))
    names = Counter(node.name for tree in trees for node in tree.body if isinstance(node, ast.ClassDef))
    assert [name for name, count in names.items() if count > 1] == []


def has_path(kind, keys):
    if not keys:
        return True
    if typing.is_typeddict(kind):
        hints = typing.get_type_hints(kind, localns={"NotRequired": NotRequired})
        return keys[0] in hints and has_path(hints[keys[0]], keys[1:])
    return any(has_path(choice, keys) for choice in typing.get_args(kind))


@pytest.mark.parametrize("role", SERVER_ROLES, ids=lambda role: role.role)
def test_a_roles_tasks_read_only_what_its_plan_is_typed_to_hold(role):
    (work,) = typing.get_args(typing.get_type_hints(role.plan)["return"])
    text = "".join(path.read_text() for path in COLLECTION.glob(f"roles/{role.role}/tasks/*.yml"))
    for shared in set(re.findall(r"tasks_from: (access|reach)", text)):
        text += (COLLECTION / f"roles/lab/tasks/{shared}.yml").read_text()
    paths = set(re.findall(r"__lab_plan\.apply\.([\w.]+)", re.sub(r"\['(\w+)'\]", r".\1", text)))

    assert paths
    assert [path for path in paths if not has_path(work, path.split("."))] == []


@pytest.mark.parametrize("name", catalogue.suite_names())
def test_a_suites_load_parameters_and_module_exist(name):
    suite = catalogue.suite(name)
    assert set(suite.LOAD_PARAMS) <= set(suite.PARAMS)
    assert (COLLECTION / f"plugins/modules/{suite.MODULE.removeprefix('benchlab.poc.')}.py").exists()


def test_the_marks_on_firewall_rules_stay_those_that_hosts_have():
    assert {it.name: it.firewalld_priority for it in declared_services().values()} == {"nginx": -18080, "mysql": -13306}


def test_the_manual_shows_the_tested_suite_which_has_under_40_lines():
    files = [(FOREIGN / name).read_text() for name in ("suite.py", "suite.yml")]
    assert all(text in Path(COLLECTION, "docs/extending.md").read_text() for text in files)
    assert sum(len(text.splitlines()) for text in files) < 40
