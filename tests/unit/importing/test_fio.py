"""fio's reports as other people send them."""

import json
import re
from pathlib import Path

import pytest

from tests.fixtures.reported import sent
from tests.fixtures.reported.other_versions import FIO_2, FIO_2_JSON
from tests.fixtures.reported.sent import as_json, as_text, captured, collected, findings, only, value, without_command

BOTH = ("randread", "mixed", "commit", "stages", "untimed", "merged", "status", "verify", "3.41_drives")


def test_json_gives_fios_own_figures_and_options():
    sample = only(as_json("fio_randread"))
    assert (sample["suite"], sample["case"], sample["tool"]["version"]) == ("fio", "randread_4k", "3.33")
    assert [value(sample, it) for it in ("iops", "bandwidth", "latency_p99")] == [124377.866401, 509451740, 0.003260416]
    asked = {"rw": "randread", "bs": "4k", "iodepth": 32, "numjobs": 2, "ioengine": "libaio", "direct": True}
    assert sample["params"] == {"job": "randread", **asked, "size": "16M"}
    assert (sample["reported"], findings(sample)) == (True, {})


@pytest.mark.parametrize("name", BOTH)
def test_the_text_agrees_with_the_json_of_the_same_run_and_both_together_count_once(name):
    name = f"fio_{name}"
    exact, texts, both = (collected(it).samples for it in (as_json(name), as_text(name), captured(name)))
    assert len(exact) == len(texts) == len(both) > 0
    for one, text, together in zip(exact, texts, both):
        assert together["metrics"] == one["metrics"]
        assert text["case"] == one["case"] == together["case"]
        for key in ("rw", "bs", "iodepth", "numjobs", "ioengine"):
            assert text["params"][key] == one["params"][key] == together["params"][key]
        for metric in ("iops", "bandwidth"):
            assert value(text, metric) == pytest.approx(value(one, metric), rel=0.005)


def test_jobs_that_ran_together_add_up_but_their_percentiles_do_not():
    jobs = json.loads(as_json("fio_mixed"))["jobs"]
    sample = only(as_json("fio_mixed"))
    assert value(sample) == pytest.approx(sum(job[way]["iops"] for job in jobs for way in ("read", "write")))
    assert (sample["params"]["rwmixread"], sample["params"]["numjobs"]) == (70, 2)
    assert value(sample, "latency_p99") is None
    assert "json+" in sample["metrics"]["latency_p99"]["reason"]


def test_histograms_give_the_percentile_of_all_jobs():
    own = [job["read"]["clat_ns"]["percentile"]["50.000000"] / 1e9 for job in json.loads(as_json("fio_plus"))["jobs"]]
    assert 0.98 * min(own) <= value(only(captured("fio_plus")), "latency_p50") <= 1.02 * max(own)


def test_stages_are_results_of_their_own():
    found = [(it["case"], it["primary"], it["params"]["iodepth"]) for it in collected(as_text("fio_stages")).samples]
    assert found == [("randwrite_4k", "iops", 16), ("read_1m", "bandwidth", 4)]


def test_reads_that_verify_are_not_counted():
    (job,) = json.loads(as_json("fio_verify"))["jobs"]
    sample = only(as_json("fio_verify"))
    assert job["read"]["iops"] > 0
    assert (value(sample), sample["params"]["numjobs"]) == (job["write"]["iops"], 1)


def test_a_servers_job_without_options_is_not_given_the_defaults():
    _small, large, everyone = collected(captured("fio_3.41_client")).samples
    assert (large["params"]["bs"], large["params"]["iodepth"], findings(large)) == ("1M", 4, {})
    assert "one_host" in findings(everyone)


@pytest.mark.parametrize("form", [as_json, as_text])
def test_only_the_last_of_the_interim_reports_counts(form):
    found = collected(form("fio_status"))
    assert [it["seconds"] for it in found.samples] == [3.001]
    assert "3 interim reports" in found.remarks[0]


def test_the_same_job_run_again_is_a_repeat():
    again = json.loads(as_json("fio_randread"))
    again["timestamp_ms"] += 1400
    again["jobs"][0]["read"]["iops"] += 9
    assert [it["repeat"] for it in collected(as_json("fio_randread") + json.dumps(again, sort_keys=True)).samples] == [
        1,
        2,
    ]


@pytest.mark.parametrize("text", [FIO_2, FIO_2_JSON])
def test_version_2_has_other_units(text):
    sample = only(text)
    figures = [value(sample, it) for it in ("iops", "bandwidth", "latency_mean", "latency_p99")]
    assert figures == pytest.approx([20000, 160000 * 1024, 795e-6, 1.5e-3])
    assert (sample["params"]["bs"], sample["params"]["iodepth"], sample["status"]) == ("8k", 16, "valid")


def test_direct_is_known_only_from_a_command_or_a_job_file_that_fits_the_output():
    output, job_file = as_text("fio_3.41_drives"), Path(sent.__file__).with_name("drives.fio").read_text()
    bare = without_command(output)
    assert "direct" not in only(bare)["params"]
    assert only(f"We ran fio with this:\n\n{job_file}\n{bare}")["params"]["direct"] is True
    assert "direct" not in only(job_file.replace("iodepth=8", "iodepth=64") + bare)["params"]
    attached = collected(output, **{"drives.fio": job_file.replace("filename=", "filename=/dev/sd")})
    assert (attached.samples[0]["params"]["drives"], attached.remarks, len(attached.raw)) == (2, [], 2)


def test_two_commands_that_both_fit_tell_nothing():
    command, output = as_text("fio_randread").split("\n", 1)
    assert "direct" not in only(f"{command}\n{command.replace('direct=1', 'direct=0')}\n{output}")["params"]


def test_a_job_file_that_was_not_sent_is_not_opened(tmp_path):
    (tmp_path / "own.fio").write_text("[randread]\nrw=randread\niodepth=32\ndirect=1\n")
    assert "direct" not in only(f"fio {tmp_path}/own.fio\n{without_command(as_text('fio_randread'))}")["params"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (captured("fio_psync_depth"), {"queue_depth": "suspect", "littles_law": "suspect"}),
        (without_command(captured("fio_psync_depth")), {"queue_depth": "suspect", "littles_law": "suspect"}),
        (captured("fio_buffered"), {"cache": "suspect"}),
        (without_command(captured("fio_buffered")), {"cache": "suspect"}),
        (as_text("fio_randread").replace("--direct=1", ""), {"queue_depth": "suspect", "cache": "suspect"}),
        (as_text("fio_randread").replace("IOPS=124k", "IOPS=174k"), {"arithmetic": "invalid"}),
        (as_json("fio_randread").replace("124377.866401", "174377.8"), {"arithmetic": "invalid"}),
        (as_text("fio_randread").replace("avg=510.99", "avg=110.99"), {"littles_law": "suspect"}),
        (as_text("fio_randread").replace("sys=23.63", "sys=93.63"), {"tool_cpu": "suspect"}),
        (as_text("fio_merged"), {"one_workload": "suspect"}),
        (captured("fio_commit"), {}),
    ],
    ids=lambda it: "-".join(it) if isinstance(it, dict) else "",
)
def test_checks(text, expected):
    assert findings(only(text)) == expected


def test_a_short_run_is_suspect():
    assert only(captured("fio_3.41_long"))["status"] == "valid"
    assert only(captured("fio_randread"))["reason"].startswith("run_length: It ran for only 1 s.")


def test_a_job_that_failed_has_no_figures():
    sample = only(as_text("fio_failed"))
    assert (sample["status"], sample["metrics"]) == ("failed", {})
    assert "error 22 (Invalid argument)" in sample["reason"]


@pytest.mark.parametrize("form", [as_text, as_json])
def test_wherever_an_output_is_cut_no_part_passes_for_the_whole(form):
    text = form("fio_mixed")
    whole = value(only(text))
    for end in range(text.index("Starting" if form is as_text else "timestamp") + 25, len(text), 97):
        found = collected(text[:end])
        assert found.samples or found.losses, end
        for sample in found.samples:
            assert value(sample) == pytest.approx(whole, rel=0.005) or "complete" in findings(sample), end


def test_a_job_that_was_snipped_from_the_middle_is_missed():
    snipped = re.sub(r"(?s)mixed: \(groupid.*?(?=mixed: \(groupid)", "[...]\n", as_text("fio_mixed"), count=1)
    assert findings(only(snipped)) == {"complete": "invalid"}


def test_an_output_that_is_cut_short_takes_nothing_from_the_next():
    cut = captured("fio_psync_depth").partition("deep: (groupid")[0]
    found = collected(cut + without_command(as_text("fio_randread")))
    assert found.losses == ["sent.txt, line 4: fio's output is cut short before its report."]
    assert [it["params"]["ioengine"] for it in found.samples] == ["libaio"]


def test_a_lone_line_is_named_and_not_imported():
    found = collected("We got\n  read: IOPS=124k, BW=486MiB/s (509MB/s)(487MiB/1003msec)\n")
    assert not found.samples
    assert found.losses[0].startswith("sent.txt, line 2: these lines of fio lack")
