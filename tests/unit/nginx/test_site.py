"""A user's site file: how it is read, and what becomes of it. molecule/default/tests/test_site.py runs one."""

import re
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from plugins.plugin_utils.core.errors import LabError
from plugins.plugin_utils.core.user_files import checksum
from plugins.plugin_utils.nginx import config, syntax
from plugins.plugin_utils.nginx.desired import Nginx
from plugins.plugin_utils.nginx.syntax import Directive
from plugins.plugin_utils.nginx.user_site import adapted
from tests.fixtures.services.synthetic import host, resolved

SHOP = Path(__file__).parents[2] / "fixtures/site"
ENDPOINTS = {"http": "192.0.2.1:1", "rsa": "192.0.2.1:2", "ecdsa": "192.0.2.1:3"}


@pytest.fixture
def adapt(tmp_path):
    def run(text, others=None, name="site.conf", backends=None, declared=(), **directives):
        for file, content in {name: text, **(others or {})}.items():
            (tmp_path / file).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / file).write_bytes(content if isinstance(content, bytes) else content.encode())
        options = {"file": str(tmp_path / name), "home": "/h", "endpoints": ENDPOINTS, "declared": list(declared)}
        directives = {context: directives.get(context, []) for context in config.CONTEXTS}
        return adapted({**options, "backends": backends or {}, "directives": directives})

    return run


def lines(site, port=1):
    """The words of each directive in the servers on a port, or with None of those outside any server."""
    top = syntax.parse(site.text, "")
    servers = [it for it in top if it.name == "server" and it.inner("listen")[0].first == f"192.0.2.1:{port}"]
    chosen = servers if port else [it for it in top if it.name != "server"]
    return [" ".join((it.name, *it.args)) for it in syntax.walk(chosen)]


@given(st.lists(st.text(), min_size=1, max_size=4))
def test_any_word_stays_one_word(words):
    directive = Directive("return", tuple(words))
    assert syntax.parse(syntax.render([directive]), "") == [directive]


def test_words_end_where_nginx_ends_them():
    (found,) = syntax.parse('if ($a ~ "x;{\\"") { return 200 ${b}c#d\\.e; } # f;', "")
    assert (found.args, found.block[0].args) == (("($a", "~", 'x;{"', ")"), ("200", "${b}c#d\\.e"))


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("server {\n root /a\n}", "site.conf:2: a semicolon is missing"),
        ("\nserver {\n root /a;", "site.conf:2: this server block is not closed"),
        ("root /a;\n}", "site.conf:2: this } belongs to no directive"),
        ("root /a;\nreturn 200 'a;", "site.conf:2: a quote is not closed"),
        ("root /a;\ninclude absent.conf;", "site.conf:2: the included file absent.conf is missing"),
        ("include site.conf;", "includes itself"),
        ("location / {\n content_by_lua_block { ngx.say('}') } }", "site.conf:2: content_by_lua_block runs code"),
        ("location / { js_content a.b; }", "js_content runs code"),
        ("", "no server and no location"),
        ("http { include conf.d/*.conf; }", "no server and no location"),
    ],
)
def test_a_mistake_is_named_with_its_line(adapt, text, problem):
    with pytest.raises(LabError, match=re.escape(problem)):
        adapt(text)


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
        lambda text: text.replace("    ", "\t").rstrip().encode(),
        lambda text: text.replace("    ", "\u00a0 ").replace('"a b"', "\u201ca b\u201d").encode(),
    ],
)
def test_the_way_it_was_saved_does_not_matter(adapt, saved):
    text = 'location / {\n    return 200 "a b";\n}\n'
    assert adapt(saved(text)).text == adapt(text).text


def test_bare_locations_become_a_server_on_every_port(adapt):
    site = adapt("upstream app { server 127.0.0.1:3000; }\nlocation /a { proxy_pass http://app; }")
    assert "server 127.0.0.1:3000" in lines(site, None)
    assert all({"location /a", "root /h/site/html"} <= set(lines(site, port)) for port in (1, 2, 3))
    assert "ssl_certificate /etc/benchlab/nginx/ecdsa.pem" in lines(site, 3)


WHOLE = """
user shop; worker_processes 4; pid /run/shop.pid; load_module modules/a.so; pcre_jit on;
events { worker_connections 64; multi_accept on; }
stream { server { listen 53; } }
http {
    sendfile off; gzip on; deny 198.51.100.1; root /srv/shop;
    include /etc/nginx/conf.d/*.conf;
}
"""
SERVERS = "server { server_name a; location / {} }\nserver { server_name b; allow all; sendfile on; }"


def test_a_whole_nginx_conf_rules_its_own_servers_and_no_others(adapt):
    site = adapt(WHOLE, {"conf.d/shop.conf": SERVERS})
    assert site.outer == {"main": ["pcre_jit on;"], "events": ["multi_accept on;"]}
    assert lines(site, None)[2:] == ["gzip on"]
    first, second = " ".join(lines(site)).split("server_name b")
    assert ("deny" in first, "sendfile off" in first) == (True, True)
    assert ("deny" in second, "sendfile off" in second) == (False, False)
    assert (site.overruled, site.roots) == (["sendfile"], ["/srv/shop"])
    assert [it.name for it in site.files] == ["nginx_site_file", "nginx_site_file/conf.d/shop.conf"]
    assert any(it.startswith("set aside user, pid, load_module, stream: ") for it in site.notes)


def test_the_output_of_nginx_T_is_the_same_site(adapt):
    dump = (
        "nginx: configuration file /etc/nginx/nginx.conf test is successful\n"
        f"# configuration file /etc/nginx/nginx.conf:{WHOLE}\n"
        f"# configuration file /etc/nginx/conf.d/shop.conf:\n{SERVERS}"
    )
    assert lines(adapt(dump)) == lines(adapt(WHOLE, {"conf.d/shop.conf": SERVERS}))


def test_includes_are_found_from_a_file_in_sites_available(adapt):
    site = adapt("server { include snippets/a.conf; }", {"snippets/a.conf": "etag off;"}, "sites-available/shop")
    assert "etag off" in lines(site)


def test_the_inventory_overrules_the_site(adapt):
    text = "upstream a { server 127.0.0.1; keepalive_timeout 9; }\nroot /a; keepalive_timeout 5; gzip on;"
    site = adapt(text, declared=["nginx_idle_timeout"], http=["gzip off;"])
    assert not {"keepalive_timeout 5", "gzip on"} & set(lines(site))
    assert ("keepalive_timeout 9" in lines(site, None), site.overruled) == (True, [])


def test_every_path_is_in_the_collections_folders(adapt):
    site = adapt(
        """
        proxy_cache_path /x/1 keys_zone=a:1m; fastcgi_cache_path ../../x/2 keys_zone=b:1m; proxy_temp_path /x/3;
        "access_log" /x/4; error_log /x/5; upstream u { state /x/6; }
        server {
            listen unix:/x/7; root ../../../x/8; client_body_temp_path /x/9; ssl_key_log /x/10;
            location / { alias /x/../../11/; dav_methods PUT; proxy_store /x/12; access_log syslog:server=192.0.2.9; }
            location /a { if (-f /x/13) { access_log /x/$host; } auth_basic_user_file /x/14; }
        }
        """
    )
    words = {word for it in syntax.walk(syntax.parse(site.text, "")) if it.name != "location" for word in it.args}
    paths = {it for it in words if "/" in it} - {"/etc/nginx/mime.types", "application/octet-stream"}
    assert [it for it in paths if not it.startswith(("/h/", "/etc/benchlab/")) or ".." in it] == []
    assert {"/h/site/x/8", "/h/site/11/", "/h/cache/2", "/h/logs/site-3.log"} <= paths
    assert not re.search("dav_methods|syslog", site.text)


@pytest.mark.parametrize(
    ("typed", "backends", "passed"),
    [
        ("http://10.1.2.3:8080/a", {}, "http://benchlab_absent/a"),
        ("https://api.example$request_uri", {}, "https://benchlab_absent$request_uri"),
        ("http://localhost$suffix", {}, "http://benchlab_absent"),
        ("$target", {}, "http://benchlab_absent"),
        ("http://$pool/a", {}, "http://$pool/a"),
        ("http://10.1.2.3:8080/a", {"10.1.2.3:8080": "192.0.2.7:80"}, "http://192.0.2.7:80/a"),
        ("http://127.0.0.1:3000", {}, "http://127.0.0.1:3000"),
        ("http://127.0.0.1:$port/", {}, "http://127.0.0.1:$port/"),
        ("http://unix:/run/app.sock:/a", {}, "http://unix:/run/app.sock:/a"),
        ("http://[::1]:81/a", {}, "http://unix:/run/benchlab-nginx/site-1.sock:/a"),
    ],
)
def test_load_reaches_another_host_only_if_the_inventory_names_it(adapt, typed, backends, passed):
    text = "upstream a { server 10.0.0.1 weight=2; } map $uri $pool { default a; } server { listen 81; }"
    site = adapt(f"{text} server {{ location / {{ proxy_pass {typed}; }} }}", backends=backends)
    assert f"proxy_pass {passed}" in lines(site)
    assert "10.0.0.1" not in site.text


def test_a_backend_on_loopback_is_not_the_server_with_that_port_on_another_address(adapt):
    site = adapt("server { listen 10.0.0.5:8080; location / { proxy_pass http://127.0.0.1:8080; } }")
    assert "proxy_pass http://127.0.0.1:8080" in lines(site)


def test_a_backend_that_the_site_lacks_is_refused(adapt):
    with pytest.raises(LabError, match=r'no backend "app:80".*app:8080'):
        adapt("location / { proxy_pass http://app:8080; }", backends={"app:80": "app:80"})


def test_each_protocol_gets_its_own_servers_and_other_ports_get_a_name(adapt):
    site = adapt(
        """
        server { listen 80; server_name shop.example; return 301 https://$host; }
        server { listen 443 ssl default_server; server_name _; ssl_reject_handshake on; }
        server { listen 443 ssl; server_name *.shop.example shop.example; root /a; }
        server { listen 8080; server_name shop.example; root /admin; }
        """
    )
    assert site.hosts == {"http": "shop.example", "https": "shop.example"}
    assert [it for it in lines(site) if it.startswith("server_name")] == [
        "server_name shop.example",
        "server_name port-8080",
    ]
    assert [it for it in lines(site, 2) if it.startswith("listen")] == [
        "listen 192.0.2.1:2 ssl",
        "listen 192.0.2.1:2 ssl default_server",
    ]
    assert site.roots == ["/a", "/admin"]


def test_secrets_are_sent_but_are_no_part_of_the_work(adapt):
    text = """# password: {0}
    location / {{ proxy_set_header Authorization "Basic {0}"; proxy_set_header Cookie $http_cookie;
    if ($http_x_api_key != {0}) {{ return 403; }} secure_link_secret {0}; }}"""
    first, second = adapt(text.format("hunter2")), adapt(text.format("swordfish"))
    assert "Basic hunter2" in first.text
    assert ("hunter2" in first.files[0].masked, "$http_cookie" in first.files[0].masked) == (False, True)
    assert first.files[0].content == second.files[0].content


def shop(**seen):
    variables = {"nginx_site_file": str(SHOP / "shop.conf"), "nginx_site_documents": str(SHOP / "public")}
    return resolved(Nginx, **variables), host(nginx=seen)


def test_the_plan_holds_no_text_of_the_site():
    desired, server = shop()
    plan = desired.plan(server)
    assert "7f3a9c41d2" in (SHOP / "shop.conf").read_text()
    assert "7f3a9c41d2" not in repr(plan)
    assert plan.apply["site"]["documents"] == {"/var/www/shop/public": str(SHOP / "public")}


@pytest.mark.parametrize(
    ("fault", "drifted"),
    [
        (None, []),
        ("edited", ["site_file", "site_backends", "site_overrules"]),
        ("not loaded", ["site_file", "site_backends", "site_overrules"]),
        ("documents", ["site_documents"]),
    ],
)
def test_the_site_counts_once_it_is_read_back(fault, drifted):
    desired, server = shop()
    first = desired.plan(server).apply
    options = first["site"]["options"]
    planned = desired.users_site.on(options["home"], options["endpoints"])
    found = {
        "files": {planned.site.path: checksum(planned.site.text + ("#" if fault == "edited" else ""))},
        "documents": {options["home"]: None if fault == "documents" else planned.documents.content},
    }
    plan = desired.plan(shop(site=found, loaded="" if fault == "not loaded" else first["instance"]["config"])[1])
    assert [it.name for it in plan.settings if it.name.startswith("site_") and it.status != "applied"] == drifted
    assert ("documents" in plan.apply.get("site", {})) == (fault == "documents")


@pytest.mark.parametrize(
    ("variables", "problem"),
    [
        ({"nginx_site_file": "/absent/shop.conf"}, "nginx_site_file: /absent/shop.conf cannot be read"),
        ({"nginx_site_file": str(SHOP / "shop.conf"), "nginx_site_documents": "/absent"}, "/absent is not a folder"),
        ({"nginx_site_documents": str(SHOP)}, "Set nginx_site_file too"),
    ],
)
def test_a_wrong_path_is_refused_without_a_host(variables, problem):
    with pytest.raises(LabError, match=problem):
        resolved(Nginx, **variables)
