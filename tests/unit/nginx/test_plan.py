import pytest
from hypothesis import given
from hypothesis import strategies as st

from plugins.plugin_utils.core.errors import LabError
from plugins.plugin_utils.core.plan import Lab
from plugins.plugin_utils.core.variables import Variables
from plugins.plugin_utils.nginx import config
from plugins.plugin_utils.nginx.desired import Nginx
from tests.fixtures.services.captured import as_captured, captured_host
from tests.fixtures.services.synthetic import host, resolved


def drifted(plan):
    return [setting.name for setting in plan.settings if setting.status == "drifted"]


@pytest.mark.parametrize(
    ("variables", "wanted"),
    [({}, False), ({"nginx_sendfile": "off"}, True), ({"nginx_profile": "tuned", "nginx_enabled": "no"}, False)],
)
def test_it_is_deployed_only_when_asked_for(variables, wanted):
    assert bool(Nginx.resolve(Variables(variables), Lab("lab")).plan(host()).actions) is wanted


def test_workers_follow_the_placement():
    text = resolved(Nginx, nginx_cpus={"cores": 2, "node": 1}).plan(host()).apply["instance"]["config"]
    assert "worker_processes 2;\nworker_cpu_affinity\n    100000000\n    1000000000;" in text


@pytest.mark.parametrize(
    ("system", "connections", "user"), [("debian-12", 768, "www-data"), ("rocky-9", 1024, "nginx")]
)
def test_stock_is_the_distributions_own(system, connections, user):
    text = resolved(Nginx, nginx_profile="stock").plan(host(system=system)).apply["instance"]["config"]
    for line in (f"worker_connections {connections};", f"user {user};", "sendfile on;", "logs/access.log"):
        assert line in text
    assert "reuseport" not in text


@given(
    st.fixed_dictionaries(
        {
            **dict.fromkeys(("reuseport", "file_cache", "log_requests", "tcp_nopush"), st.booleans()),
            **dict.fromkeys(("backlog", "connections_per_worker", "requests_per_connection"), st.integers(16, 10**6)),
            "idle_timeout": st.integers(0, 1000),
            "sendfile": st.sampled_from([True, False, "auto"]),
        }
    )
)
def test_every_value_reads_back_from_the_configuration(values):
    plan = resolved(Nginx, **{f"nginx_{name}": value for name, value in values.items()}).plan(host())
    assert config.read_back(plan.apply["instance"]["config"]) == values


def test_a_converged_host_has_no_work():
    plan = as_captured(Nginx).plan(captured_host("converged"))
    assert (plan.actions, plan.apply, drifted(plan)) == ([], {}, [])


def test_what_is_planned_for_a_fresh_host_is_what_it_then_runs():
    planned, found = as_captured(Nginx).plan(captured_host("fresh")).apply["instance"], captured_host("converged")
    assert (planned["config"], planned["unit"]) == (found.observed["nginx"]["loaded"], found.observed["nginx"]["unit"])


def test_an_installed_configuration_that_is_not_loaded_is_not_applied():
    nginx, server = as_captured(Nginx, nginx_sendfile=False), captured_host("converged")
    server.observed["nginx"]["config"] = nginx.plan(server).apply["instance"]["config"]
    plan = nginx.plan(server)
    assert plan.actions == ["start benchlab-nginx.service anew"]
    assert drifted(plan) == ["sendfile", "configuration"]


def test_a_backlog_that_the_kernel_caps_is_not_applied():
    plan = as_captured(Nginx, nginx_backlog=65535).plan(captured_host("converged"))
    (backlog,) = (setting for setting in plan.settings if setting.name == "backlog")
    assert (backlog.observed, backlog.status, plan.actions) == (4096, "unsupported", [])


def test_raw_directives_land_in_their_context_and_may_replace_the_tls_settings():
    directives = {"events": "multi_accept on", "server": "ssl_protocols TLSv1.2;\nadd_header X-Lab a,b;"}
    text = resolved(Nginx, nginx_directives=directives).plan(host()).apply["instance"]["config"]
    assert "    multi_accept on;\n}" in text
    assert (text.count("add_header X-Lab a,b;"), text.count("TLSv1.3")) == (3, 0)


@pytest.mark.parametrize(
    ("variables", "message"),
    [
        ({"nginx_sendfile": "maybe"}, "nginx_sendfile: .* none of true, false and auto"),
        ({"nginx_profile": "tunned"}, 'Did you mean "tuned"'),
        ({"nginx_pool": "dta"}, 'nginx_pool: "dta" is not a pool'),
        ({"nginx_pool": "data/logs"}, 'has no volume "logs"'),
        ({"nginx_directives": {"location": []}}, '"location" is not a known key'),
        ({"nginx_directives": {"server": ["location /x { sendfile off; }"]}}, "through nginx_sendfile"),
    ],
)
def test_bad_input_is_named(variables, message):
    with pytest.raises(LabError, match=message):
        resolved(Nginx, **variables)


@pytest.mark.parametrize(
    ("seen", "message"),
    [
        ({"addresses": {"sut1": {"ip": "192.0.2.1", "local": False}}}, "Set lab_address"),
        ({"nginx": {"listeners": [{"ip": "0.0.0.0", "port": 18081, "ours": False}]}}, "nginx_first_port"),
    ],
)
def test_an_address_that_cannot_be_had_is_refused(seen, message):
    (refusal,) = resolved(Nginx).plan(host(**seen)).refusals
    assert message in refusal


@pytest.mark.parametrize(
    ("profile", "cpus", "limit"), [("stock", 384, 1024), ("stock", 512, 2048), ("tuned", 512, 16384)]
)
def test_a_profiles_limit_on_files_grows_only_where_the_workers_could_not_start(profile, cpus, limit):
    plan = resolved(Nginx, nginx_profile=profile).plan(host(cores=cpus // 4))
    assert f"LimitNOFILE={limit}\n" in plan.apply["instance"]["unit"]


def test_a_declared_limit_on_files_that_cannot_start_the_workers_is_refused():
    (refusal,) = resolved(Nginx, nginx_open_files=1024).plan(host(cores=64)).refusals
    assert "1285 open files to start 256 workers" in refusal
