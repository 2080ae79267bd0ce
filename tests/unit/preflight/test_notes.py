import pytest

from plugins.plugin_utils.core import roledata
from plugins.plugin_utils.core.other_variables import misspelt, unread
from plugins.plugin_utils.core.variables import Variables
from plugins.plugin_utils.preflight import folders, notes
from plugins.plugin_utils.preflight.by_host import merged
from plugins.plugin_utils.run.options import RunOptions
from tests.fixtures.plans import POOL, select

PLAN = [{"suite": "fio", "case": "randread_4k"}]


def overruled(**given):
    return notes.overruled(Variables({"storage_pools": [POOL], **given}), select(**given))


@pytest.mark.parametrize(
    ("given", "words"),
    [
        ({"benchmark_experiment": "scheduler"}, "benchmark_experiment is set, so benchmark_plan is not used"),
        ({"benchmark_resume": "a", "benchmark_run_name": "b"}, "benchmark_run_name is not used"),
        ({"benchmark_extend": "a", "benchmark_seed": 0}, "benchmark_seed is not used"),
        ({"benchmark_pool": "data"}, "benchmark_pool is for experiments"),
        ({"benchmark_repeats": 3, "benchmark_plan": [{**PLAN[0], "repeats": 4}]}, "benchmark_repeats is not used"),
        ({"benchmark_length": "quick"}, "at most 2 repeats, and cuts its ramp_time, runtime, size"),
        ({"nginx_enabled": "no", "nginx_profile": "tuned"}, "nothing uses nginx_profile"),
        (
            {"mysql_source": "distribution", "mysql_repository_url": "file:///mirror"},
            "mysql_repository_url is not used",
        ),
    ],
)
def test_a_setting_that_another_overrules_is_named_once(given, words):
    (note,) = overruled(**{"benchmark_plan": PLAN, **given})
    assert words in note


def test_nothing_is_said_of_what_is_used():
    assert overruled(benchmark_plan=PLAN, benchmark_experiment="", benchmark_repeats=3, nginx_profile="tuned") == []
    assert overruled(benchmark_experiment="scheduler", benchmark_pool="data", benchmark_length="quick") == []
    assert unread([*roledata.defaults(), "benchmark_run", "ansible_host", "__lab_plan", "webserver_port"], []) == []


def test_variables_that_only_look_like_ours_are_listed_in_one_line():
    (line,) = unread(["mysql_conf", "report_power", "mysql_users"], [])
    assert "mysql_conf (mysql_config_file?), mysql_users, report_power." in line


def test_other_roles_variables_are_exempt_and_a_pattern_that_hides_ours_is_named():
    names, listed = ["network_services", "mysql_users_extra", "nginx_sendfile"], ["network_services", "mysql_users*"]
    assert "lab_other_variables" in misspelt(names)[0]
    assert misspelt(names, listed=listed) == unread(names, [*listed, "nginx_sendfile"]) == []
    assert "matches them: nginx_sendfile." in unread(names, [*listed, "nginx_*"])[0]


def test_an_absent_archive_or_lock_is_named(tmp_path):
    archives = {"8.0": {"x86_64": {"path": __file__}, "aarch64": {"path": f"{tmp_path}/arm.tar"}}}
    found = notes.absent_files(Variables({"mysql_archives": archives, "lock_file": f"{tmp_path}/lock"}))
    assert [it.partition(":")[0] for it in found] == ["mysql_archives", "lock_file"]


def test_a_secret_that_cannot_be_hidden_is_named_by_its_variable():
    (note,) = notes.exposed([("report_prices", "18400"), ("report_title", "Project Falcon")])
    assert (note.startswith("report_prices: "), "18400" in note) == (True, False)


def test_a_folder_that_cannot_take_the_run_or_the_report_is_refused(tmp_path):
    (tmp_path / "old").mkdir()
    (tmp_path / "old/samples.jsonl").touch()

    def problems(**given):
        variables = Variables({"benchmark_results_dir": str(tmp_path), **given})
        options = RunOptions.read(variables, [])
        return " ".join(folders.run_problems(options) + folders.report_problems(variables, options))

    assert problems(benchmark_run_name="new", report_output=f"{tmp_path}/a/b") == ""
    assert "exists. Choose another benchmark_run_name" in problems(benchmark_run_name="old")
    assert "is not a folder" in problems(benchmark_results_dir=f"{tmp_path}/old/samples.jsonl/results")
    assert "is a run folder" in problems(report_output=f"{tmp_path}/old")


def test_what_holds_for_several_hosts_is_said_once():
    assert merged({"a": ["x", "y"], "b": ["x", "y"], "c": ["x"]}, unnamed=3) == ["x", "a, b: y"]
