from pathlib import Path

import pytest

from plugins.plugin_utils.run.ending import command, ending

TYPED = ["/usr/bin/ansible-playbook", "site.yml", "-i", "lab", "--limit", "sut1"]
FOLDER = Path(__file__).parent / "results/monday"
AGAIN = "ansible-playbook site.yml -i lab --limit sut1 -e"
REPORT = "To write the report: ansible-playbook benchlab.poc.report -i lab -e report_run=results/monday"


@pytest.fixture(autouse=True)
def _beside_the_results(monkeypatch):
    monkeypatch.chdir(FOLDER.parents[1])


@pytest.mark.parametrize(
    ("state", "statuses", "reported", "held", "rest"),
    [
        ("running", [], False, "0 of 2 samples", [f"To carry on: {AGAIN} benchmark_resume=results/monday"]),
        (
            "failed",
            ["valid"],
            False,
            "1 of 2 samples: 1 valid",
            [f"To carry on: {AGAIN} benchmark_resume=results/monday", REPORT],
        ),
        ("complete", ["suspect", "valid"], False, "2 samples: 1 valid, 1 suspect", [REPORT]),
        (
            "complete",
            ["valid"] * 2,
            True,
            "2 samples: 2 valid",
            [f"To add points or repeats: {AGAIN} benchmark_extend=results/monday"],
        ),
    ],
)
def test_every_ending_has_the_folder_and_a_command(state, statuses, reported, held, rest):
    text = ending({"state": state, "expected": 2}, statuses, FOLDER, TYPED, reported)
    assert text.splitlines() == [f"Run folder: {FOLDER} ({held})", *rest]


@pytest.mark.parametrize(
    ("typed", "kept"),
    [
        (["-e", "benchmark_extend=old"], "benchmark_resume=results/monday"),
        (["-ebenchmark_run_name=monday benchmark_repeats=3"], "benchmark_repeats=3 -e benchmark_resume=results/monday"),
        (
            ["--extra-vars={benchmark_extend: old}"],
            "'{benchmark_extend: old}' -e 'benchmark_resume=results/monday benchmark_extend='",
        ),
        (["-e", "ansible_become_password=hunter2"], "ansible_become_password=... -e benchmark_resume=results/monday"),
    ],
)
def test_the_command_drops_what_would_contradict_it_and_shows_no_password(typed, kept):
    assert command([*TYPED, *typed], "benchmark_resume", FOLDER) == f"{AGAIN} {kept}"


def test_a_folder_with_a_space_is_quoted_for_the_shell_and_for_ansible():
    assert command(TYPED, "benchmark_resume", Path("/my runs/a")).endswith("""-e 'benchmark_resume="/my runs/a"'""")
