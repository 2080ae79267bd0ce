"""A customer's site file, documents, requests and Lua scripts, from an inventory to the samples."""

import hashlib
import json
import random
import shutil
from types import SimpleNamespace

import pytest

from testlab.system import ROOT

HOME = "/data/benchlab/nginx"
TOKEN, COOKIE = "7f3a9c41d2", "51c0ffee77"
SITE = {
    "storage_pools": [{"name": "data", "layout": "directory", "mount": "/data"}],
    "nginx_site_file": "shop.conf",
    "nginx_site_documents": "public",
    "benchmark_repeats": 1,
    "benchmark_run_name": "shop",
}
ORDER = {"path": "/orders", "method": "POST", "body": {"note": '{x} é"\\'}, "status": 201}
POINTS = {
    "items": ("https_keepalive", {"path": "/api/items", "headers": {"Accept": "application/json"}}),
    "order": ("keepalive", {**ORDER, "headers": {"Authorization": f"Bearer {TOKEN}"}}),
    "browse": (
        "new_connection",
        {"script": "browse.lua", "script_args": "paths.txt", "script_files": "paths.txt", "status": [200, 404]},
    ),
    "pipeline": ("keepalive", {"script": "pipeline.lua"}),
    "proxied": ("keepalive", {"path": "/catalogue/7"}),
    "signed_out": ("keepalive", ORDER),
}


@pytest.fixture(scope="module")
def lab(new_lab):
    return new_lab()


@pytest.fixture(scope="module")
def run(lab, playbook):
    shutil.copytree(ROOT / "tests/fixtures/site", playbook.cwd, dirs_exist_ok=True)
    (playbook.cwd / "public/a {{ film }} é.bin").write_bytes(random.Random(1).randbytes(3_000_000))
    plan = [
        {"suite": "wrk", "case": case, "params": {**params, "duration": 1, "warmup": 0, "connections": number}}
        for number, (case, params) in enumerate(POINTS.values(), 2)
    ]
    result = playbook("site", {**SITE, "benchmark_plan": plan}, args=["-vvv"])
    folder = result.cwd / "results/shop"
    assert (folder / "samples.jsonl").exists(), result.output[-5000:]
    samples = [json.loads(line) for line in (folder / "samples.jsonl").read_text().splitlines()]
    samples = {list(POINTS)[it["params"]["connections"] - 2]: it for it in samples}
    return SimpleNamespace(output=result.output, folder=folder, samples=samples)


def checks(sample):
    return {it["name"]: it["status"] for it in sample["checks"]}


@pytest.mark.parametrize("name", [it for it in POINTS if it != "signed_out"])
def test_the_server_confirms_each_sample(run, name):
    sample = run.samples[name]
    assert sample["status"] in ("valid", "suspect"), sample["reason"]
    assert checks(sample)["error_answers"] == "passed"
    assert checks(sample)["server_count"] in ("passed", "unknown")
    assert sample["details"]["server_requests"] > 0


def test_a_wrong_status_fails_the_sample_before_any_load(run):
    assert run.samples["signed_out"]["status"] == "failed"
    assert "answered 401 Unauthorized, not 201" in run.samples["signed_out"]["reason"]


def test_a_script_keeps_its_hooks_and_its_answers_are_counted(run):
    sample = run.samples["browse"]
    requests, statuses = sum(sample["details"]["requests"].values()), sample["details"]["statuses"]
    assert (set(statuses), sum(statuses.values())) == ({"200", "404"}, requests)
    assert (run.folder / "raw" / sample["id"] / "load1/wrk.stdout").read_text().endswith(f"answered: {requests}")
    assert run.samples["pipeline"]["details"]["pipeline"] == 3


def test_what_was_mapped_or_set_aside_is_named(run):
    assert "set aside ssl_certificate, ssl_certificate_key" in run.output
    assert "pay.shop.invalid:9000 gets no load" in run.output
    assert "/var/www/shop/public is " in run.output


def test_no_secret_is_in_the_log_or_the_run_folder(run):
    texts = {str(it): it.read_bytes() for it in run.folder.rglob("*") if it.is_file()} | {"log": run.output.encode()}
    assert [name for name, text in texts.items() if TOKEN.encode() in text or COOKIE.encode() in text] == []


def test_the_site_answers_beside_the_roles_own_files_and_writes_only_on_the_pool(run, lab, host, playbook):
    def get(path, name="shop.example"):
        url = f"http://{lab.hosts['sut1']['address']}:18080{path}"
        code = (
            "import hashlib, sys, urllib.request as it; it.HTTPErrorProcessor.http_response = lambda *all: all[2];"
            "answer = it.urlopen(it.Request(sys.argv[1], headers={'Host': sys.argv[2]}));"
            "print(answer.status, hashlib.sha256(answer.read()).hexdigest())"
        )
        return host.check_output("python3 -c %s %s %s", code, url, name).split()

    film = hashlib.sha256((playbook.cwd / "public/a {{ film }} é.bin").read_bytes()).hexdigest()
    assert get("/a%20%7B%7B%20film%20%7D%7D%20%C3%A9.bin") == ["200", film]
    answers = [get("/cached/1"), get("/pay"), get("/", "old.shop.example"), get("/small/1024", "benchlab")]
    assert [status for status, _checksum in answers] == ["200", "502", "301", "200"]
    written = lab.run(
        f"find {HOME}/cache {HOME}/logs -type f -size +0; ls -d /var/log/nginx/shop* /var/cache/shop; true"
    )
    assert sorted(it.split("/")[4] for it in written.stdout.split()) == ["cache", "logs"]


def test_teardown_removes_the_site(run, host, playbook):
    result = playbook("teardown", SITE, extra_vars={"storage_confirm": "data"})
    assert result.rc == 0, result.output
    assert not host.file(HOME).exists
    assert not host.file("/etc/benchlab/nginx").exists
