"""The report and compare playbooks, run by ansible-playbook from another folder."""

import json
import shlex
from pathlib import Path

import pytest

from tests.fixtures.report import purchase
from tests.fixtures.report.schemas import violations
from tests.fixtures.report.synthetic import repeats, write_run


def test_report_needs_no_inventory_and_only_samples(play, tmp_path):
    folder = write_run(
        tmp_path / "my run", repeats(98576, noise=0, params={"x": "{{ 7 * 7 }}"}) + repeats(5, params={"x": 1})
    )
    arguments = "report", "-e", 'report_run="my run"'

    code, output = play(*arguments, "--check")
    assert (code, [file.name for file in folder.iterdir()]) == (0, ["samples.jsonl"]), output

    code, output = play(*arguments)
    assert code == 0, output
    for expected in ("98.6k/s", "x={{ 7 * 7 }}", f"Report: {folder}/report.html", "changed=1"):
        assert expected in output
    assert {file.name for file in folder.iterdir()} == {
        "samples.jsonl",
        "report.html",
        "summary.json",
        "summary.md",
        "samples.csv",
    }
    assert "changed=0" in play(*arguments)[1]


def test_the_gate_holds_under_a_limit_with_the_inventorys_variables_and_no_connection(play, tmp_path):
    folder = write_run(tmp_path / "run", repeats(1000))
    servers = {"hosts": {"sut1": None, "sut2": None}, "vars": {"report_thresholds": [{"min": "2k"}]}}
    never = {"ansible_host": "127.0.0.1", "ansible_ssh_executable": "/bin/false"}
    inventory = {"all": {"vars": never}, "lab_clients": {"hosts": {"load1": None}}, "lab_servers": servers}
    (tmp_path / "lab.json").write_text(json.dumps(inventory))
    for limit in ([], ["--limit", "sut2"]):
        code, output = play("report", "-i", "lab.json", "-e", "report_run=run", *limit)
        assert code == 2, output
        assert "must be at least 2.00k/s" in output
        assert output.count("Report: ") == 1
        assert "unreachable=1" not in output
    assert "Gate failed" in (folder / "report.html").read_text()


def test_compare_several_vendors(play, tmp_path):
    for name, centre in (("old", 1000), ("fast", 1300), ("slow", 800)):
        write_run(tmp_path / name, repeats(centre))
    arguments = "compare", "-e", "compare_baseline=old compare_output=out compare_gate=true", "-e"

    code, output = play(*arguments, "compare_candidate=fast,slow")
    document = json.loads((tmp_path / "out" / "comparison.json").read_text())
    assert code == 2, output
    assert violations("comparison", document) == []
    assert [(item["candidate_host"], round(item["ratio"], 1), item["verdict"]) for item in document["comparisons"]] == [
        ("fast", 1.3, "better"),
        ("slow", 0.8, "worse"),
    ]
    assert "day-to-day variation" in (tmp_path / "out" / "report.html").read_text()

    code, output = play(*arguments, "compare_candidate=fast")
    assert (code, "Gate passed" in output) == (0, True), output


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["report"], "report_run: this is required"),
        (["report", "-e", "report_run=run"], "samples.jsonl, line 11: format 2 is newer"),
        (["compare", "-e", "compare_gat=true"], 'Did you mean "compare_gate"'),
    ],
)
def test_bad_input_fails_with_its_cause(play, tmp_path, arguments, message):
    write_run(tmp_path / "run", [*repeats(1000), {"format": 2}])
    code, output = play(*arguments)
    assert (code, message in output, "Traceback" in output) == (2, True, False), output


def test_the_manuals_purchase_gives_a_decision(play, tmp_path):
    manual = (Path(__file__).parents[2] / "docs/decision.md").read_text()
    (tmp_path / "purchase.yml").write_text(manual.split("```yaml\n")[1].split("```")[0])
    runs = {"dell-mon": "alder", "dell-tue": "alder", "dell-wed": "alder", "hpe": "cedar", "lenovo": "elm"}
    for day, (folder, server) in enumerate(runs.items(), start=1):
        write_run(tmp_path / "results" / folder, purchase.samples(server, day))

    code, output = play("compare", "-e", "@purchase.yml")

    document = json.loads((tmp_path / "results/comparison/comparison.json").read_text())
    assert (code, violations("comparison", document)) == (0, []), output
    assert [it["name"] for it in document["decision"]["ranking"]] == ["hpe", "dell", "lenovo"]
    assert "Buy hpe: it performs best" in output


def test_the_confirming_command_is_a_valid_plan(play, tmp_path):
    levels = {"stock": 90, "bfq": 100, "kyber": 120, "none": 150}
    points = [(name, depth) for name in levels for depth in (1, 32)]
    samples = (repeats(levels[it], params={"iodepth": n}, variant={"kernel_io_scheduler": it}) for it, n in points)
    write_run(tmp_path / "run", [sample for point in samples for sample in point])
    pools = [{"name": "data", "drives": {"transport": "nvme"}, "layout": "raid0", "mount": "/data"}]
    lab = {"storage_pools": pools, "benchmark_experiment": "scheduler", "ansible_ssh_executable": "/bin/false"}
    (tmp_path / "lab.json").write_text(json.dumps({"lab_servers": {"hosts": {"sut1": None}, "vars": lab}}))
    assert play("report", "-e", "report_run=run")[0] == 0
    (ranking,) = json.loads((tmp_path / "run/summary.json").read_text())["variant_rankings"]

    code, output = play("validate", *shlex.split(ranking["confirming_command"].replace("INVENTORY", "lab.json"))[2:])

    assert (code, "60 samples" in output) == (0, True), output
    assert ranking["confirming_command"].count("'") == 2
