"""A key that is renamed on one side of the wire fails the type check of `make lint`. Each test runs mypy on a copy."""

import ast
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
# These stay on the target, or are a tool's own options.
NOT_RECORDS = {
    ("dataset.py", "loaded"),
    ("scripted.py", "stage"),
    ("probe.py", "LC_ALL"),
    ("fio_command.py", "ioengine"),
}


@pytest.fixture
def copy(tmp_path):
    shutil.copytree(ROOT / "plugins", tmp_path / "plugins", ignore=shutil.ignore_patterns("__pycache__"))
    shutil.copy(ROOT / "pyproject.toml", tmp_path)
    return tmp_path


def errors(copy, *paths):
    """Each error's file and line."""
    done = subprocess.run([sys.executable, "-m", "mypy", *paths], cwd=copy, capture_output=True, text=True, check=False)
    return {(path, int(line)) for path, line in re.findall(r"^(\S+):(\d+): error", done.stdout, re.MULTILINE)}


def records(value, depth):
    """The dictionaries with written-out keys that an expression gives, inside so many others."""
    if isinstance(value, ast.Dict) and any(isinstance(key, ast.Constant) for key in value.keys):
        yield from [] if depth else [value]
        depth -= 1
    parts = {ast.Dict: "values", ast.DictComp: "value", ast.ListComp: "elt", ast.IfExp: "body", ast.BoolOp: "values"}
    inner = getattr(value, parts.get(type(value), ""), [])
    for part in inner if isinstance(inner, list) else [inner]:
        yield from records(part, depth)


@pytest.mark.parametrize(("depth", "least"), [(0, 60), (1, 5)])  # mypy does not look inside a record that is wrong
def test_every_record_that_a_target_returns_is_typed(copy, depth, least):
    renamed = []
    for path in copy.glob("plugins/module_utils/**/*.py"):
        lines = path.read_bytes().splitlines(keepends=True)
        returned = [node.value for node in ast.walk(ast.parse(path.read_text())) if isinstance(node, ast.Return)]
        for value, record in ((whole, part) for whole in returned for part in records(whole, depth)):
            key = next(key for key in record.keys if isinstance(key, ast.Constant))
            line, start = lines[key.lineno - 1], key.col_offset + 1
            lines[key.lineno - 1] = line[:start] + b"Z" + line[start + 1 :]
            renamed.append((str(path.relative_to(copy)), range(value.lineno, value.end_lineno + 1), key.value))
        path.write_bytes(b"".join(lines))

    found = errors(copy, "plugins/module_utils")

    missed = [(Path(path).name, key) for path, span, key in renamed if not any((path, it) in found for it in span)]
    assert len(renamed) > least
    assert set(missed) - NOT_RECORDS == set()


def test_a_key_that_a_reader_and_its_type_rename_together_fails_its_planner(copy):
    keys = {"nginx": "most_open_files", "mysql": "system_free", "kernel": "honours_elevator"}
    for role, key in keys.items():
        for path in copy.glob(f"plugins/module_utils/{role}/*.py"):
            path.write_text(path.read_text().replace(key, "renamed"))
    planners = {f"plugins/plugin_utils/{role}/desired.py" for role in keys}

    assert {path for path, _line in errors(copy, *planners)} == planners
