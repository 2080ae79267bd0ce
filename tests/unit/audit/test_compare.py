import json

import pytest

from plugins.plugin_utils.core.variables import Variables
from plugins.plugin_utils.report import publish
from tests.fixtures.report.schemas import violations
from tests.fixtures.report.synthetic import host_record, repeats

REASON = "Vendor B ships <its own> kernel."


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    root = tmp_path_factory.mktemp("runs")
    for name, kernel, cores, governor in (("a", "6.1", 32, "performance"), ("b", "6.12", 64, "powersave")):
        server = host_record(f"{name}1", cores, governor=governor) | {"software": {"kernel": kernel}}
        client = host_record(f"{name}-load", fio=f"3.{cores}") | {"group": "client"}
        (root / name / "hosts").mkdir(parents=True)
        (root / name / "samples.jsonl").write_text("".join(json.dumps(it) + "\n" for it in repeats(9, host=f"{name}1")))
        for record in (server, client):
            (root / name / "hosts" / f"{record['host']}.json").write_text(json.dumps({"format": 1, **record}))
    folders = {"compare_baseline": str(root / "a"), "compare_candidate": str(root / "b")}
    made = publish.compare(Variables({**folders, "lock_accepted": {"software.kernel": REASON}}))
    return {name: content.decode() for name, content in made.files.items()}


def test_differences_are_sorted_with_those_of_the_clients(files):
    document = json.loads(files["comparison.json"])
    assert violations("comparison", document) == []
    assert [(it["kind"], it["name"], it["reason"]) for it in document["differences"]][:4] == [
        ("accidental", "client.software.packages.fio", ""),
        ("accidental", "kernel.governor", ""),
        ("accepted", "software.kernel", REASON),
        ("hardware", "hardware.cpu.cores", ""),
    ]


@pytest.mark.parametrize("name", ["report.html", "summary.md"])
def test_accidents_come_before_the_points_verdicts_and_the_reason_is_printed_as_text(files, name):
    text = files[name]
    assert text.index("kernel.governor is performance on a1, but powersave on b1.") < text.rindex("b1 against a1")
    assert "Accepted (software.kernel): Vendor B ships &lt;its own&gt; kernel." in text
