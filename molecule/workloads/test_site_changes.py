"""A customer's site on a server without clients: large documents, drift, a bad file, and scripts that go wrong.

The tests run in order, on a lab of their own.
"""

import json
import random

import pytest

from plugins.module_utils.system.files import sha256
from plugins.plugin_utils.nginx.parcels import PARCEL

HOME = "/var/lib/benchlab/nginx"  # on no pool, so that only the role itself can remove it
SITE = f"{HOME}/site/srv/shop"
SMALL_FILES = 2000
NGINX_CONF = """\
user shop;
events { worker_connections 16; }
http {
    sendfile off;
    ssl_protocols TLSv1.2;
    ssl_ciphers ECDHE-RSA-AES256-GCM-SHA384;
    server {
        listen 443 ssl;
        root /srv/shop;
        location = /upload { if ($content_length != 70000) { return 400; } return 204; }
        location /private/ { auth_basic shop; auth_basic_user_file /etc/nginx/users; alias /srv/shop/items/; }
    }
}
"""
VARIABLES = {
    "nginx_site_file": "nginx.conf",
    "nginx_site_documents": {"/srv/shop": "public", "/etc/nginx/users": "users"},
    "benchmark_repeats": 1,
}
SCRIPTS = {
    "broken.lua": "wrk.path = '/items/1' +",
    "elsewhere.lua": "function setup(thread) thread.addr = wrk.lookup('127.0.0.1', '18081')[1] end",
    "wrong.lua": "wrk.path = '/absent'",
    "thinks.lua": "wrk.path = '/items/1'\nfunction delay() return 20 end",
    "turns.lua": """
        local sent = 0
        function request() sent = sent + 1; return wrk.format(nil, sent < 50 and "/items/1" or "/items") end
        function response() end
    """,
}
POINTS = {
    **{name: ("keepalive", {"script": name}) for name in SCRIPTS},
    "missing": ("keepalive", {"path": "/absent", "status": 404}),
    "upload": ("keepalive", {"path": "/upload", "method": "PUT", "body_file": "photo", "status": 204, "warmup": 1}),
    "login": ("keepalive", {"path": "/private/1", "headers": {"Authorization": "Basic YW5uOmh1bnRlcjI="}}),
    "ecdsa": ("https_keepalive", {"path": "/items/1"}),
    "rsa": ("https_keepalive", {"path": "/items/1", "certificate": "rsa"}),
    "built_in": ("keepalive", {}),
}


@pytest.fixture(scope="module")
def lab(new_lab):
    return new_lab()


@pytest.fixture(scope="module")
def play(playbook):
    folder, chance = playbook.cwd, random.Random(1)
    (folder / "public/items").mkdir(parents=True)
    for number in range(SMALL_FILES):
        (folder / f"public/items/{number}").write_text(f"item {number}\n")
    (folder / "public/film").write_bytes(chance.randbytes(PARCEL + 1000))
    (folder / "photo").write_bytes(chance.randbytes(70_000))
    for name, text in {"nginx.conf": NGINX_CONF, "users": "ann:{PLAIN}hunter2\n", **SCRIPTS}.items():
        (folder / name).write_text(text)
    return lambda name, **more: playbook(name, {**VARIABLES, **more}, clients=False)


@pytest.fixture(scope="module")
def samples(play):
    plan = [
        {"suite": "wrk", "case": case, "params": {"duration": 1, "warmup": 0, **params, "connections": number}}
        for number, (case, params) in enumerate(POINTS.values(), 1)
    ]
    plan[-2]["vary"] = {"nginx_sendfile": [True]}
    result = play("site", benchmark_plan=plan, benchmark_run_name="shop")
    path = result.cwd / "results/shop/samples.jsonl"
    assert path.exists(), result.output
    return {list(POINTS)[it["params"]["connections"] - 1]: it for it in map(json.loads, path.read_text().splitlines())}


@pytest.mark.parametrize("name", ["thinks.lua", "missing", "upload", "login", "rsa", "built_in"])
def test_these_are_measured(samples, name):
    found = {it["name"]: it["status"] for it in samples[name].get("checks", ())}
    assert samples[name]["status"] in ("valid", "suspect"), samples[name]["reason"]
    assert [found[it] for it in ("error_answers", "server_count")] == ["passed", "passed"]


@pytest.mark.parametrize(
    ("name", "status", "reason"),
    [
        ("broken.lua", "failed", "The script failed: script.lua:1:"),
        ("elsewhere.lua", "failed", "The script sets thread.addr"),
        ("wrong.lua", "failed", "was answered 404, not 200"),
        ("turns.lua", "invalid", "nginx answered with 301, not only 200"),
        ("ecdsa", "failed", "failed in TLS"),
    ],
)
def test_these_are_caught(samples, name, status, reason):
    assert (samples[name]["status"], reason in samples[name]["reason"]) == (status, True), samples[name]["reason"]


def test_the_documents_arrived_and_the_passwords_are_not_in_the_run(samples, lab, playbook):
    assert lab.run(f"sha256sum {SITE}/film").stdout.split()[0] == sha256(playbook.cwd / "public/film")
    assert int(lab.run(f"ls {SITE}/items | wc -l").stdout) == SMALL_FILES
    stored = [it.read_bytes() for it in (playbook.cwd / "results/shop").rglob("*") if it.is_file()]
    assert not any(b"hunter2" in it or b"YW5uOmh1bnRlcjI" in it for it in stored)
    assert "nginx_site_file=" in samples["rsa"]["work"]["files"]


def test_a_changed_document_is_mended_and_the_others_are_not_sent_again(samples, play, lab):
    assert play("provision").changed == 0
    film = lab.run(f"echo changed > {SITE}/items/7; stat -c %y {SITE}/film").stdout
    assert play("provision").rc == 0
    assert lab.run(f"cat {SITE}/items/7; stat -c %y {SITE}/film").stdout == f"item 7\n{film}"


def test_the_lock_notices_other_documents(samples, play, playbook):
    assert play("lock", lock_file="shop.lock.yml").rc == 0
    assert "hunter2" not in (playbook.cwd / "shop.lock.yml").read_text()
    assert play("verify", lock_file="shop.lock.yml").rc == 0
    (playbook.cwd / "public/items/7").write_text("another\n")
    assert play("provision").rc == 0
    verified = play("verify", lock_file="shop.lock.yml")
    assert (verified.rc != 0, "nginx.site_documents" in verified.output) == (True, True), verified.output


def test_a_file_that_nginx_rejects_is_not_installed(samples, play, lab, playbook):
    state = "cat /run/benchlab-nginx/pid; sha256sum /etc/benchlab/nginx/*"
    before = lab.run(state).stdout
    (playbook.cwd / "nginx.conf").write_text(NGINX_CONF.replace("root /srv/shop;", "root /srv/shop; brotli on;"))
    result = play("provision")
    assert result.rc != 0
    assert "unknown directive" in result.output
    assert "in nginx.conf:9" in result.output
    assert lab.run(state).stdout == before


def test_teardown_leaves_nothing_of_the_site(samples, play, lab):
    assert play("teardown").rc == 0
    assert lab.run(f"ls -d {HOME} /etc/benchlab/nginx", check=False).stdout == ""
