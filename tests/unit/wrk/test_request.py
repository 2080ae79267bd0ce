"""A user's own request and script. molecule/default/tests/test_site.py sends them with the real wrk."""

import json
import pickle
from dataclasses import replace
from pathlib import Path

import pytest

from plugins.plugin_utils.core.errors import LabError
from plugins.plugin_utils.core.plan import Lab
from plugins.plugin_utils.suites.wrk import answers, request, script
from plugins.plugin_utils.suites.wrk.suite import SUITE
from tests.fixtures.services import contexts

SHOP = Path(__file__).parents[2] / "fixtures/site"
POST = {"path": "/orders", "method": "post"}


def context(params, case="keepalive", **variables):
    made = contexts.context("wrk", case, params, **variables)
    SUITE.validate(made.point, Lab("lab"))
    return made


def sent(params, **variables):
    made = context(params, **variables)
    return request.request_of(made.point, made.server.services["nginx"])


@pytest.mark.parametrize(
    "typed",
    [
        {"accept": "a/b, c/d", "X-N": 1},
        ["Accept: a/b, c/d", "x-n:1"],
        [{"Accept": "a/b, c/d"}, {"X-N": "1"}],
        "X-N: 1\r\nAccept:  a/b, c/d\n",
        '{"Accept": "a/b, c/d", "X-N": 1}',
    ],
)
def test_headers_as_people_write_them(typed):
    assert request.headers(typed) == {"Accept": "a/b, c/d", "X-N": "1"}


@pytest.mark.parametrize(
    "typed", [{"Cookie": "hunter2\r\nX: 1"}, "Cookie hunter2", "{Cookie: [hunter2", {"Cookie hunter2": "1"}]
)
def test_a_bad_header_is_refused_without_its_value(typed):
    with pytest.raises(ValueError, match=r"header|value|YAML") as error:
        request.headers(typed)
    assert "hunter2" not in str(error.value).lower()


def test_a_path_is_encoded_once_and_is_never_a_url():
    assert request.path("a b/é?q=%20#top") == "/a%20b/%C3%A9?q=%20"
    with pytest.raises(ValueError, match=r"/cart, .*Host: shop\.example"):
        request.path("https://shop.example/cart?id=1")


@pytest.mark.parametrize(
    ("params", "problem"),
    [
        ({"body": "1kk"}, "neither memory nor a size"),
        ({"method": "POST"}, "Set path too"),
        ({"path": "/", "body": "4k"}, "names one of the role's answers"),
        ({"path": "/", "body": "a=1"}, "no method"),
        ({**POST, "body": "a=1", "body_file": "a"}, "both set"),
        ({**POST, "body_file": "/absent"}, "cannot be read"),
        ({**POST, "body": "1G"}, "more than the 16 MiB"),
        ({"path": "/", "method": "HEAD"}, "wrk waits for a body"),
        ({"headers": {"Connection": "close"}}, "contradicts keepalive"),
        ({"script_args": "1"}, "Set script too"),
        ({"script": "/absent.lua"}, "script: /absent.lua cannot be read"),
        ({"script": str(SHOP / "browse.lua"), "script_files": "a/script.lua"}, "script.lua is taken"),
    ],
)
def test_what_contradicts_itself_is_refused(params, problem):
    with pytest.raises(LabError, match=problem):
        context(params)


def test_the_body_is_text_json_a_size_or_a_file(tmp_path):
    (tmp_path / "body").write_bytes(b"\0\xff\r\n")
    assert sent(POST).body == b""
    assert sent({**POST, "body": "a=1"}).body == b"a=1"
    assert len(sent({**POST, "body": "4k"}).body) == 4096
    assert sent({**POST, "body_file": str(tmp_path / "body")}).body == b"\0\xff\r\n"
    order = sent({**POST, "body": {"id": 1}})
    assert (order.body, order.headers) == (b'{"id": 1}', {"Content-Type": "application/json"})


def test_the_host_header_chooses_between_the_site_and_the_roles_answers():
    site = {"nginx_site_file": str(SHOP / "shop.conf")}
    assert sent({}).headers == {}
    assert sent({}, **site).headers == {"Host": "benchlab"}
    assert sent({"path": "/"}, **site).headers == {"Host": "shop.example"}
    assert sent({"path": "/", "headers": {"host": "old.shop.example"}}, **site).headers == {"Host": "old.shop.example"}


def test_secrets_travel_only_in_secret_files():
    secrets = ["hunter2", "swordfish", "opensesame", "letmein"]
    headers = {"Authorization": "hunter2", "X-Api-Key": "swordfish"}
    made = context({**POST, "path": "/a?token=opensesame&b=1", "body": {"password": "letmein"}, "headers": headers})
    made = replace(made, point=pickle.loads(pickle.dumps(made.point)))  # as between the tasks of a run
    workload = SUITE.workload(made)
    load = workload.loads["load1"]
    shown = repr([load.commands, load.warmup, load.before, load.files, workload.resolved]) + json.dumps(made.options)
    assert [it for it in secrets if it in shown] == []
    assert all(it in load.secret_files[script.PLAN] for it in secrets)
    assert SUITE.secrets(made.point) == sorted(secrets)
    assert request.headers(made.options["headers"])["Authorization"].clear == "hunter2"


@pytest.mark.parametrize(
    "line",
    [
        'wrk.headers["Authorization"] = "Bearer hunter2"',
        "local token = 'hunter2'",
        "wrk.body = 'user=a&password=hunter2&b=1'",
        'wrk.body = "{\\"password\\": \\"hunter2\\"}"',
        'return "GET / HTTP/1.1\\r\\nCookie: id=hunter2\\r\\n\\r\\n"',
    ],
)
def test_a_scripts_secret_is_not_stored(tmp_path, line):
    (tmp_path / "a.lua").write_text(line)
    (file,) = SUITE.user_files(context({"script": str(tmp_path / "a.lua")}).point)
    assert "hunter2" not in file.masked


def test_text_stays_text_in_lua():
    assert script.lua({"a": ['"]\\\n1', b"\xff", None, True]}) == r'{["a"] = {"\034]\092\0101", "\255", nil, true}}'


def test_a_plain_request_needs_no_lua_of_its_own():
    load = SUITE.workload(context({"path": "/a", "headers": {"Accept": "a/b"}})).loads["load1"]
    argv = load.commands[0].argv
    assert {"--header=Accept: a/b", "--script=wrk_report.lua", "http://192.0.2.1:18080/a"} <= set(argv)
    assert load.secret_files == {}


@pytest.mark.parametrize(
    ("expected", "from_400", "statuses", "wrong"),
    [
        ([200], 0, None, 0),
        ([201], 3, None, 3),
        ([404], 10, None, 0),
        ([404], 8, None, 2),
        ([200], 0, {200: 6, 302: 4}, 4),
        ([200, 404], 5, {200: 5, 404: 4, 503: 1}, 1),
    ],
)
def test_each_answer_is_held_against_the_expected_status(expected, from_400, statuses, wrong):
    check = answers.status_check(expected, 10, from_400, statuses)
    assert (check.observed, check.status) == (wrong, "invalid" if wrong else "passed")


def test_answers_that_shrank_under_load_are_suspect():
    assert [answers.length_check(5000, 10, it).status for it in (52_000, 3000)] == ["passed", "suspect"]
