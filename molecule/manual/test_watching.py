"""Tags, the progress bar and a run's endings, under the collection's callback."""

import os
import pty
import re
import select
import signal
import subprocess
from dataclasses import replace

import pytest
import yaml

from testlab.play import PROGRAMS, check_inventory, environment

LAB = {
    "storage_pools": [{"name": "data", "layout": "directory", "mount": "/data"}],
    "nginx_profile": "tuned",
    "benchmark_length": "quick",
    "benchmark_repeats": 4,
    "benchmark_plan": [{"suite": "fio", "case": "randread_4k"}],
}


@pytest.fixture(scope="module")
def lab(new_lab):
    return new_lab(clients=0)


def test_tags_take_one_role_or_stage_at_a_time(lab, playbook):
    def after(*tags):
        run = replace(playbook, callback="benchlab.poc.progress")("site", LAB, args=tags)
        assert run.rc == 0, run.output
        present = [
            lab.run(it, check=False).returncode == 0 for it in ("test -d /data", "systemctl is-active benchlab-nginx")
        ]
        return [
            *present,
            *(len(list(playbook.cwd.glob(f"results/*/{it}"))) for it in ("run.json", "report.html")),
        ], run.output

    assert after("--tags", "storage")[0] == [True, False, 0, 0]
    assert 'the tag "mysql" selects nothing' in after("--tags", "mysql")[1]
    assert after("--skip-tags", "nginx,benchmark")[0] == [True, False, 0, 0]
    assert after("--tags", "provision")[0] == [True, True, 0, 0]
    assert "sut1: nothing to change." in after("--check", "--diff")[1]
    assert after("--tags", "benchmark")[0] == [True, True, 1, 0]
    assert after("--tags", "report")[0] == [True, True, 1, 1]


def on_a_terminal(command, folder, interrupt_at=None):
    ours, theirs = pty.openpty()
    settings = {**environment(), "TERM": "xterm", "ANSIBLE_NOCOLOR": "1", "PATH": f"{PROGRAMS}:{os.environ['PATH']}"}
    process = subprocess.Popen(
        f"exec {command}", shell=True, cwd=folder, env=settings, stdin=theirs, stdout=theirs, stderr=theirs
    )
    shown = b""
    while process.poll() is None or select.select([ours], [], [], 0)[0]:
        shown += os.read(ours, 65536) if select.select([ours], [], [], 0.2)[0] else b""
        if interrupt_at and interrupt_at.encode() in shown:
            process.send_signal(signal.SIGINT)
            interrupt_at = None
    os.close(ours)
    os.close(theirs)
    return process.returncode, shown.decode()


def left_on_the_screen(shown):
    return [line.rpartition("\r\x1b[K")[2] for line in shown.split("\r\n")]


def test_after_ctrl_c_the_printed_command_finishes_the_run(lab, tmp_path):
    inventory = lab.inventory()
    inventory["all"]["vars"].update(LAB)
    (tmp_path / "hosts.yml").write_text(yaml.safe_dump(inventory))
    check_inventory(lab, tmp_path / "hosts.yml")

    rc, shown = on_a_terminal("ansible-playbook benchlab.poc.site -i hosts.yml", tmp_path, "[1/4]")

    assert rc != 0
    assert re.search(r"\[#+-+\]  25%  \d+ s left", shown), shown
    screen = left_on_the_screen(shown)
    assert [line for line in screen if "left, until" in line] == []
    assert any(line.startswith(f"Run folder: {tmp_path}/results/") for line in screen)
    (carry_on,) = (line.removeprefix("To carry on: ") for line in screen if line.startswith("To carry on: "))

    rc, shown = on_a_terminal(carry_on, tmp_path)

    assert rc == 0, shown
    *_, report, folder, _command, _prompt = left_on_the_screen(shown)
    assert (report.startswith("Report: "), "(4 samples: " in folder) == (True, True), shown
