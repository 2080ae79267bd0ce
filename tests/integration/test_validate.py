"""`validate` as users run it. The hosts' connection is a program that records that it was called."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.fixtures.report.synthetic import repeats, write_run

ROOT = Path(__file__).parents[2]
FIO = 'benchmark_plan=[{"suite": "fio", "case": "randread_4k"}]'
POOLS = 'storage_pools=[{"name": "data", "layout": "directory", "mount": "/data"}]'


@pytest.fixture
def run(tmp_path):
    witness = tmp_path / "ssh"
    witness.write_text(f"#!/bin/sh\ntouch {tmp_path}/contacted\nexit 255\n")
    witness.chmod(0o755)

    def playbook(inventory, *args, name="validate", **env):
        if isinstance(inventory, str):
            (tmp_path / "inventory").mkdir(exist_ok=True)
            (tmp_path / "inventory/hosts").write_text(inventory)
            inventory = tmp_path / "inventory"
        target = name if isinstance(name, Path) else f"benchlab.poc.{name}"
        done = subprocess.run(
            [Path(sys.executable).parent / "ansible-playbook", target, "-i", inventory, *args],
            env={
                **os.environ,
                "ANSIBLE_CONFIG": str(ROOT / "ansible.cfg"),
                "ANSIBLE_SSH_EXECUTABLE": str(witness),
                **env,
            },
            cwd=tmp_path,
            input="",
            capture_output=True,
            errors="replace",
            check=False,
        )
        assert not (tmp_path / "contacted").exists()
        return done.returncode, " ".join((done.stdout + done.stderr).split())

    return playbook


def ini(*lines):
    return "\n".join(["[lab_servers]", "sut1.invalid", "[lab_servers:vars]", POOLS, *lines, ""])


@pytest.mark.parametrize("example", sorted((ROOT / "inventories/examples").iterdir()), ids=lambda path: path.name)
def test_every_example_is_valid(run, example):
    rc, output = run(example)
    assert rc == 0, output
    assert " samples on " in output
    assert "WARNING" not in output


def test_text_from_ini_and_the_command_line_gives_the_schedule(run):
    plan = '[{"suite": "fio", "case": "randread_4k", "params": {"runtime": "5m"}, "sweep": {"bs": ["4KiB", "8k"]}}]'
    inventory = ini(f"benchmark_plan={plan}", "mysql_series=8.0", "nginx_sendfile=off")
    rc, output = run(inventory, "-e", "benchmark_repeats=3 kernel_reboot=no")
    assert rc == 0, output
    assert "6 samples on 1 server, about 3" in output


@pytest.mark.parametrize(
    ("inventory", "words"),
    [
        ("[web]\nweb1.invalid\n", "no host in the group lab_servers"),
        (ini("kernel_profle=latency"), 'kernel_profle: there is no such variable. Did you mean "kernel_profile"'),
        (ini("benchmark_results_dir=inventory/results"), "inside the inventory"),
        (ini("lab_load_clients=load9"), '"load9" is not in the group lab_clients'),
        (ini("benchmark_resume=yesterday"), 'there is no run "yesterday"'),
        (ini("lab_name={{ nowhere }}"), "lab_name: "),
        ("[lab_servers]\nlocalhost ansible_connection=local\n", "lab_allow_control_node"),
    ],
)
def test_refusals(run, inventory, words):
    rc, output = run(inventory)
    assert rc != 0
    assert words in output


AS_YAML = """lab_servers:
  hosts: {sut1.invalid: }
  vars:
    storage_pools: [{name: data, layout: directory, mount: /data}]
    benchmark_plan: [{suite: fio, case: randread_4k}]
"""


@pytest.mark.parametrize(
    ("name", "encoding", "words"),
    [
        ("hosts.ini", "utf-8", "10 samples on 1 server"),
        ("hosts.ini", "utf-8-sig", "hosts.ini starts with a byte order mark"),
        ("hosts.yml", "utf-8-sig", "10 samples on 1 server"),
        ("hosts.yml", "utf-16", "hosts.yml starts with a byte order mark"),
    ],
)
def test_an_inventory_as_windows_saves_it(run, tmp_path, name, encoding, words):
    (tmp_path / name).write_text(AS_YAML if name.endswith("yml") else ini(FIO), encoding, newline="\r\n")
    rc, output = run(tmp_path / name)
    assert (rc == 0, words in output) == ("samples" in words, True), output


def test_site_stops_for_all_hosts_when_one_is_wrong(run):
    rc, output = run("[lab_servers]\ngood.invalid\nbad.invalid nginx_profile=fast\n", name="site")
    assert rc != 0
    assert 'bad.invalid: nginx_profile: "fast"' in output


def test_a_missing_library_is_named_with_the_command(run, tmp_path):
    (tmp_path / "sitecustomize.py").write_text("import sys\nsys.modules['scipy'] = None\n")
    rc, output = run(ini(), PYTHONPATH=str(tmp_path))
    assert rc != 0
    assert "lacks scipy" in output
    assert "pip install -r" in output


def test_a_suite_of_another_collection_that_cannot_be_used_is_named(run, tmp_path):
    suites = tmp_path / "ansible_collections/acme/bench/plugins/plugin_utils/suites"
    shutil.copytree(ROOT / "tests/fixtures/collections", tmp_path, dirs_exist_ok=True)
    for name, code in {
        "broken": "import absent_library",
        "empty": "",
        "bare": (suites / "iperf/suite.py").read_text(),
    }.items():
        (suites / name).mkdir()
        (suites / name / "suite.py").write_text(code)
    problems = {
        "acme.absent.iperf": "The collection acme.absent is not installed",
        "acme.bench.redis": "acme.bench has no plugins/plugin_utils/suites/redis/suite.py",
        "acme.bench.broken": "cannot be loaded: ModuleNotFoundError: No module named 'absent_library'",
        "acme.bench.empty": "must set SUITE to an instance of a Suite",
        "acme.bench.bare": "needs a readable suite.yml",
    }
    plan = json.dumps({"benchmark_plan": [{"suite": name, "case": "upload"} for name in problems]})

    rc, output = run(
        "[lab_servers]\nsut1\n", "-e", plan, ANSIBLE_COLLECTIONS_PATH=f"{tmp_path}:{ROOT}/.venv/collections"
    )

    assert rc != 0
    assert [words for words in problems.values() if words not in " ".join(output.split())] == []


def test_a_weight_may_name_another_collections_case_or_another_servers(run):
    names = ["acme.bench.iperf", "acme.bench.iperf.upload", "cpu.own", "acme.bench.iperf.uplod"]
    own = {"cpu": {"own": {"params": {"program": "syscall"}}}}
    hosts = f"[lab_servers]\nsut1\nsut2 benchmark_cases='{json.dumps(own)}'\n[lab_clients]\nload1\n"
    collections = f"{ROOT}/tests/fixtures/collections:{ROOT}/.venv/collections"
    weights = json.dumps({"compare_weights": dict.fromkeys(names, 2)})

    rc, output = run(hosts, "-e", weights, ANSIBLE_COLLECTIONS_PATH=collections)

    assert rc != 0
    assert [name for name in names if f'"{name}" is not' in output] == ["acme.bench.iperf.uplod"]
    assert 'Did you mean "acme.bench.iperf.upload"' in output


def test_a_plugin_still_answers_to_its_released_name(tmp_path):
    plan = {"settings": [], "refusals": [], "pending": ["nginx: start it"]}
    play = {"hosts": "localhost", "gather_facts": False, "tasks": [{"benchlab.poc.verdict": {"plan": plan}}]}
    (tmp_path / "own.yml").write_text(json.dumps([play]))
    command = [Path(sys.executable).parent / "ansible-playbook", tmp_path / "own.yml"]

    done = subprocess.run(command, cwd=ROOT, input="", capture_output=True, text=True, check=False)

    assert "Still to do: nginx: start it" in done.stdout


def test_a_bundle_takes_the_packages_of_another_collections_suite(run):
    plan = 'benchmark_plan=[{"suite": "acme.bench.iperf", "case": "upload"}]'
    order = ["--check", "-e", "bundle_distribution=debian bundle_release=12"]
    collections = f"{ROOT}/tests/fixtures/collections:{ROOT}/.venv/collections"

    rc, output = run(ini(plan), *order, name="bundle", ANSIBLE_COLLECTIONS_PATH=collections)

    assert (rc, ", iperf3, " in output) == (0, True), output


def test_the_mistakes_of_all_hosts_come_in_one_pass_each_once(run):
    hosts = "[lab_servers]\na\nb\nc nginx_workers=many\n[lab_servers:vars]\nkernel_thp=often\nkernel_swap=maybe\n"
    rc, output = run(hosts, "-e", "report_margin=wide")
    assert rc != 0
    said = ['"often" is not', '"maybe" is neither', '"wide" is not', 'c: nginx_workers: "many"']
    assert [output.count(words) for words in said] == [1] * 4
    assert "TASK [" not in output


def test_one_vendor_of_the_three_gets_notes(run):
    rc, output = run(ROOT / "inventories/examples/three-vendors", "--limit", "vendor_b,load_b")
    assert rc == 0, output
    assert "report_prices names vendor_a, vendor_c, which this run does not measure." in output


@pytest.mark.parametrize(("playbook", "refuses"), [("validate", True), ("site", True), ("rehearse", False)])
def test_a_threshold_that_cannot_pass_stops_what_would_report_on_it(run, playbook, refuses):
    inventory = ini(FIO, 'report_thresholds=[{"case": "randread_4kk", "min": 1}]', 'lab_portrait={"cores": 4}')
    rc, output = run(inventory, name=playbook)
    assert (rc != 0, 'the plan has no case "randread_4kk"' in output) == (refuses, refuses), output


def test_other_roles_variables_are_listed_once_or_exempt_and_deploy_nothing(run, tmp_path):
    theirs = ["mysql_conf=my.cnf", "network_services=[]", "nginx_sendfile=sometimes", 'lab_portrait={"cores": 4}']
    rc, output = run(ini(*theirs, "lab_other_variables=network_services,nginx_sendfile"), name="rehearse")
    assert rc == 0, output
    assert (output.count("mysql_conf "), "network_services" in output) == (1, False)
    assert "nginx" not in next(tmp_path.rglob("rehearsal.json")).read_text()


@pytest.mark.parametrize(
    ("playbook", "arguments", "words"),
    [
        ("site", ["--tags", "storge"], 'Did you mean "storage"?'),
        ("teardown", ["--skip-tags", "storage"], "runs as a whole"),
        ("pack", ["--tags", "report"], 'The tag "report" selects nothing'),
        ("site", ["--tags", "report"], "holds no run to report on"),
        ("site", ["--start-at-task", "Name the run"], "--start-at-task passed over it"),
    ],
)
def test_an_option_that_would_do_nothing_says_so(run, playbook, arguments, words):
    rc, output = run(ini(FIO), *arguments, name=playbook)
    assert rc != 0
    assert words in output


def test_the_tag_report_takes_the_latest_run(run, tmp_path):
    for name in ("tuesday", "monday"):
        os.utime(write_run(tmp_path / "results" / name, repeats(9)) / "samples.jsonl", (0, len(name)))
    rc, output = run(ini(FIO), "--tags", "report", name="site")
    assert rc == 0, output
    assert [path.parent.name for path in tmp_path.rglob("report.html")] == ["tuesday"]


def test_a_users_own_tags_and_tasks_work_beside_the_collections(run, tmp_path):
    own = {"hosts": "localhost", "gather_facts": False, "tasks": [{"debug": {"msg": "mine ran"}, "tags": "web"}]}
    (tmp_path / "own.yml").write_text(json.dumps([{"import_playbook": "benchlab.poc.site"}, own]))
    rc, output = run(ini("kernel_thp=often"), "--tags", "web", name=tmp_path / "own.yml")
    assert rc == 0, output
    assert [
        it for it in ("TASK [debug]", "mine ran", '"web" selects nothing of benchlab.poc') if it not in output
    ] == []
