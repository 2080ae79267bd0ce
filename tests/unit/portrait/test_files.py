import ast
import json
import re
import subprocess
import sys

import pytest

from plugins.plugin_utils.portrait.reader import READER, reader_text
from plugins.plugin_utils.portrait.reading import portrait

WRITES = re.compile(r"write(_bytes|_atomically)?|unlink|rmtree|mkdir|rmdir|chmod|chown|rename|symlink_to|kill|connect")


def read(tmp_path, content):
    path = tmp_path / "sut1.portrait.json"
    path.write_bytes(content if isinstance(content, bytes) else json.dumps(content).encode())
    return portrait(str(path))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be", "cp1252"])
def test_a_file_that_went_through_windows_reads_the_same(tmp_path, captured, encoding):
    assert read(tmp_path, captured.replace("\n", "\r\n").encode(encoding)).seen == json.loads(captured)


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda seen: b"", "line 1 is not JSON"),
        (lambda seen: json.dumps(seen, indent=1).encode()[:3000], r"damaged or no portrait: line \d+"),
        (lambda seen: b"PK\x03\x04\xff\xfe\x80", "not JSON in UTF-8 or UTF-16"),
        (lambda seen: [seen], "is not a portrait"),
        (lambda seen: {"format": 1, "host": "sut1", "hardware": {}}, "is not a portrait"),
        (lambda seen: {"format": 2}, "format 2, from a newer benchlab.poc"),
        (lambda seen: seen.__delitem__("kernel"), "kernel is missing"),
        (lambda seen: seen["system"].update(memory="1T"), "system.memory is not a whole number"),
        (lambda seen: seen.update(call_seconds=float("nan")), "call_seconds is not a number"),
        (lambda seen: seen["system"].update(cores=[]), "system.cores is empty"),
        (lambda seen: seen["network"].__delitem__("nics"), "network.nics is missing"),
        (lambda seen: seen["storage"]["devices"][1].update(size=None), r"storage.devices\[1\].size is not"),
        (lambda seen: seen["storage"]["devices"][0]["hardware"].__delitem__("identity"), "identity is missing"),
    ],
)
def test_a_damaged_file_is_refused_with_the_cause(tmp_path, captured, damage, message):
    seen = json.loads(captured)
    damaged = damage(seen)
    with pytest.raises(ValueError, match=message):
        read(tmp_path, seen if damaged is None else damaged)


def test_a_missing_file_is_named():
    with pytest.raises(ValueError, match=r"nowhere\.json cannot be read: No such file"):
        portrait("nowhere.json")


@pytest.fixture(scope="module")
def reader(tmp_path_factory):
    path = tmp_path_factory.mktemp("reader") / READER
    path.write_text(reader_text(), encoding="ascii", newline="\r\n")
    return path


def test_the_reader_loads_with_python_alone(reader):
    done = subprocess.run([sys.executable, "-IS", reader, "--help"], capture_output=True, text=True, check=True)
    assert "--mask" in done.stdout


def test_the_reader_is_whole_for_python_3_9_and_holds_no_code_that_changes_a_host(reader, tmp_path):
    statements = ast.parse(reader.read_text(), feature_version=(3, 9)).body
    sources = [it.value.value for it in statements if isinstance(it, ast.Assign) and isinstance(it.value, ast.Constant)]
    trees = [ast.parse(source, feature_version=(3, 9)) for source in sources]
    calls = [it.func for tree in trees for it in ast.walk(tree) if isinstance(it, ast.Call)]
    called = [getattr(it, "attr", None) or getattr(it, "id", "") for it in calls]
    assert (list(filter(WRITES.fullmatch, called)), called.count("write_text")) == ([], 1)

    for number, source in enumerate(sources):
        (tmp_path / f"m{number}.py").write_text(source)
    undefined = [sys.executable, "-m", "ruff", "check", "--isolated", "--no-cache", "--select=F821", tmp_path]
    done = subprocess.run(undefined, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout
