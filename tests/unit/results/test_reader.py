import codecs
import json
import re

import pytest

from plugins.plugin_utils.core.errors import LabError
from plugins.plugin_utils.results.reader import full_records, read_run
from tests.fixtures.report.schemas import violations
from tests.fixtures.report.synthetic import metric, sample, write_run

LINES = [
    json.dumps(sample(100.0 * n, repeat=n, host="sût", note=[None, True, -1.5e-3]), ensure_ascii=False)
    for n in (1, 2, 3)
]
TEXT = "\n".join(LINES) + "\n"


def read(tmp_path, data):
    (tmp_path / "samples.jsonl").write_bytes(data)
    return read_run(tmp_path)


@pytest.mark.parametrize(
    "data",
    [
        pytest.param(TEXT.encode(), id="plain"),
        pytest.param(TEXT.replace("\n", "\r\n").encode("utf-8-sig"), id="crlf-and-mark"),
        pytest.param(TEXT.replace("\n", "\r\n").encode("utf-16"), id="powershell"),
        pytest.param(b"".join(codecs.BOM_UTF8 + line.encode() + b"\r\n" for line in LINES), id="joined-files"),
        pytest.param(re.sub(r'(format|repeat)": (\d)', r'\1": \2.0', TEXT).encode(), id="whole-floats"),
        pytest.param(TEXT.rstrip().encode(), id="no-final-newline"),
        pytest.param(TEXT.replace("\n", "\n \n").encode(), id="blank-lines"),
        pytest.param(TEXT.encode() + b"\0" * 512, id="power-cut"),
    ],
)
def test_harmless_changes_read_the_same(tmp_path, data):
    run = read(tmp_path, data)
    assert [(item.host, item.value) for item in run.samples] == [("sût", 100), ("sût", 200), ("sût", 300)]
    assert run.warnings == []
    with full_records(run) as fetch:
        assert [fetch(item) for item in run.samples] == [json.loads(line) for line in LINES]


@pytest.mark.parametrize("ending", [b"", b"\r\n"])
def test_a_last_line_cut_at_any_byte_is_left_out_with_a_warning(tmp_path, ending):
    whole = "\n".join(LINES[:2]).encode() + b"\n"
    for last in (LINES[2].encode(), json.dumps(json.loads(LINES[2])).encode()):
        for length in range(1, len(last)):
            run = read(tmp_path, whole + last[:length] + ending)
            assert len(run.samples) == 2
            assert run.warnings == ["samples.jsonl ends in a half-written line (3), which was left out."]


def test_a_half_written_line_in_the_middle_is_damage(tmp_path):
    with pytest.raises(LabError, match=r"samples\.jsonl, line 2: not valid JSON"):
        read(tmp_path, f"{LINES[0]}\n{LINES[1][:50]}\n{LINES[2]}\n".encode())


@pytest.mark.parametrize("last", ["oops", LINES[2].replace(":", "=", 1), LINES[2] + LINES[2], "[1, 2]", "[" * 100_000])
def test_other_damage_to_the_last_line_is_not_taken_for_a_cut(tmp_path, last):
    with pytest.raises(LabError, match="line 2: "):
        read(tmp_path, f"{LINES[0]}\n{last}\n".encode())


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"format": 2}, "format 2 is newer than this benchlab.poc reads"),
        ({"format": "1"}, '"format" must be 1, found "1"'),
        ({"status": "ok"}, '"status" must be one of valid, suspect, invalid, failed, found "ok"'),
        ({"params": None}, '"params" must be an object, found null'),
        ({"repeat": True}, '"repeat" must be a whole number'),
        ({"metrics": {"iops": 5}}, 'metric "iops" must be an object'),
        ({"metrics": {"iops": metric("1,000")}}, 'must be a finite number or null, found "1,000"'),
        ({"metrics": {"iops": metric(True)}}, "must be a finite number or null, found true"),
        ({"metrics": {"iops": metric(1, None)}}, 'the unit of "iops" must be text'),
        ({"metrics": {"iops": metric(1, better="more")}}, 'must be "higher" or "lower", found "more"'),
    ],
)
def test_the_reader_names_what_the_schema_refuses(tmp_path, change, cause):
    damaged = sample(repeat=2) | change
    with pytest.raises(LabError, match=r"samples\.jsonl, line 2: ") as caught:
        read_run(write_run(tmp_path, [sample(), damaged]))
    assert cause in str(caught.value)
    assert violations("sample", damaged)


@pytest.mark.parametrize("field", list(sample()))
def test_every_required_field_is_required(tmp_path, field):
    damaged = {name: value for name, value in sample().items() if name != field}
    with pytest.raises(LabError, match=f'line 1: .*"{field}"'):
        read_run(write_run(tmp_path, [damaged]))
    assert violations("sample", damaged)


@pytest.mark.parametrize(
    ("damaged", "cause"),
    [
        (sample(float("nan")), "found NaN"),
        (sample(float("inf")), "found Infinity"),
        (sample(primary="bw"), 'the primary metric "bw" is not among'),
    ],
)
def test_a_usable_sample_needs_a_real_primary_value(tmp_path, damaged, cause):
    with pytest.raises(LabError, match=cause):
        read_run(write_run(tmp_path, [damaged]))


def test_another_encoding_is_named(tmp_path):
    with pytest.raises(LabError, match="line 1: not UTF-8"):
        read(tmp_path, TEXT.encode("cp1252"))


def test_failed_samples_and_unknown_values_are_kept_but_not_usable(tmp_path):
    unknown = sample(metrics={"iops": {**metric(None), "reason": "no output"}})
    run = read_run(write_run(tmp_path, [sample(status="failed", primary=None, metrics={}, reason="exit 1"), unknown]))
    assert [(item.usable, item.reason) for item in run.samples] == [
        (False, "exit 1"),
        (False, "iops is unknown: no output"),
    ]


def test_a_file_appended_to_itself_does_not_double_the_evidence(tmp_path):
    run = read(tmp_path, (TEXT * 2).encode())
    assert len(run.samples) == 3
    assert "line 4 is a copy of line 1" in run.warnings[0]


def test_run_json_and_host_records_survive_windows_and_macos(tmp_path):
    write_run(tmp_path, [sample()], hosts=[{"host": "sut1"}])
    (tmp_path / "run.json").write_bytes('{\r\n"format": 1,\r\n"run": "größe"\r\n}'.encode("utf-8-sig"))
    (tmp_path / "hosts" / "._sut1.json").write_bytes(b"\0\5\26\7")
    run = read_run(tmp_path / "samples.jsonl")
    assert (run.name, list(run.records)) == ("größe", ["sut1"])


@pytest.mark.parametrize("name", ["run.json", "hosts/sut1.json"])
@pytest.mark.parametrize(
    ("text", "cause"), [('{\n"format": 1,\n}', ", line 3: not valid"), ('{"format": 2}', ": format 2 is newer")]
)
def test_damage_to_the_other_files_is_named(tmp_path, name, text, cause):
    write_run(tmp_path, [sample()], hosts=[{"host": "sut1"}])
    (tmp_path / name).write_text(text)
    with pytest.raises(LabError, match=name + cause):
        read_run(tmp_path)


def test_the_folder_above_the_runs_lists_them(tmp_path):
    write_run(tmp_path / "monday", [sample()])
    with pytest.raises(LabError, match=r"not a run folder.*monday"):
        read_run(tmp_path)
    with pytest.raises(LabError, match="does not exist"):
        read_run(tmp_path / "tuesday")


def test_a_space_beside_a_name_makes_no_second_host_and_another_name_is_said(tmp_path):
    samples = [
        sample(host=name, repeat=number) for number, name in enumerate(["sut1", "sut1 ", "\u00a0sut1", "Sut1"], 1)
    ]
    run = read_run(write_run(tmp_path, samples, {"hosts": ["sut1"]}))
    assert [it.host for it in run.samples] == ["sut1", "sut1", "sut1", "Sut1"]
    assert ['"Sut1"' in it for it in run.warnings] == [True]
